//! The exact posterior under the prior w ~ N(0, I/α), with noise precision β.

use super::spectrum::Spectrum;
use super::{LinearModel, check_precision};
use crate::Result;
use crate::selection::{Bound, Criterion, Fit, Prediction, maximise};
use ndarray::ArrayView1;
use std::f64::consts::TAU;

/// The Gaussian posterior over the weights, for given precisions. Its ELBO equals its evidence.
#[derive(Debug, Clone)]
pub struct Bayesian {
    pub(super) spectrum: Spectrum,
    pub(super) alpha: f64,
    pub(super) beta: f64,
}

impl LinearModel {
    /// The posterior under the prior w ~ N(0, I/α), with noise of precision β.
    ///
    /// # Errors
    /// If a precision is not positive.
    pub fn bayesian(&self, alpha: f64, beta: f64) -> Result<Bayesian> {
        Ok(Bayesian {
            spectrum: self.spectrum.clone(),
            alpha: check_precision("alpha", alpha)?,
            beta: check_precision("beta", beta)?,
        })
    }

    /// Sets each precision that is not given by type-II maximum likelihood. Data without noise have no best β, and give `None`.
    ///
    /// # Errors
    /// If a given precision is not positive.
    pub fn empirical_bayes(&self, alpha: Option<f64>, beta: Option<f64>) -> Result<Option<Bayesian>> {
        let (given, spectrum) = (self.bayesian(alpha.unwrap_or(1.0), beta.unwrap_or(1.0))?, &self.spectrum);
        if alpha.is_some() && beta.is_some() {
            return Ok(Some(given));
        } else if beta.is_none() && spectrum.residual == 0.0 && spectrum.observations > spectrum.values.len() {
            return Ok(None);
        }
        // One search over the ratio α/β serves every case, since for a given ratio the best β is known.
        let fit = |ratio: f64| {
            let best = || {
                spectrum.observations as f64 / (spectrum.squared_error(ratio) + ratio * spectrum.squared_norm(ratio))
            };
            let beta = beta.or(alpha.map(|alpha| alpha / ratio)).unwrap_or_else(best);
            Bayesian { alpha: alpha.unwrap_or(ratio * beta), beta, ..given.clone() }
        };
        let scale = spectrum.values.first().map_or(1.0, |largest| largest * largest);
        Ok(maximise(1e-36 * scale..=1e16 * scale, |ratio| Criterion::Evidence.score(&fit(ratio))).map(fit))
    }
}

impl Bayesian {
    /// α, the precision of the prior on each weight.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// β, the precision of the noise.
    pub fn beta(&self) -> f64 {
        self.beta
    }

    /// The posterior mean, which is the ridge solution for λ = α/β.
    pub fn weights(&self) -> Vec<f64> {
        self.spectrum.weights(self.ratio())
    }

    /// The Gaussian predictive distribution of the target for one row of the design.
    ///
    /// # Panics
    /// If the row has another length than those of the design.
    pub fn predict(&self, row: &[f64]) -> Prediction {
        let (spectrum, row) = (&self.spectrum, ArrayView1::from(row));
        let along = spectrum.directions.dot(&row);
        let unseen = if spectrum.free() > 0 { (row.dot(&row) - along.dot(&along)).max(0.0) } else { 0.0 };
        let variance = (along.pow2() / (spectrum.values.pow2() * self.beta + self.alpha)).sum() + unseen / self.alpha;
        Prediction::new(row.dot(&ArrayView1::from(&self.weights())), variance + 1.0 / self.beta)
    }

    fn ratio(&self) -> f64 {
        self.alpha / self.beta
    }

    /// E‖w‖²
    pub(super) fn expected_norm(&self) -> f64 {
        let variances = (self.spectrum.values.pow2() * self.beta + self.alpha).recip();
        self.spectrum.squared_norm(self.ratio()) + variances.sum() + self.spectrum.free() as f64 / self.alpha
    }

    /// E‖y − Φw‖²
    pub(super) fn expected_error(&self) -> f64 {
        self.spectrum.squared_error(self.ratio()) + self.spectrum.shrinkage(self.ratio()).sum() / self.beta
    }

    /// log |prior covariance| − log |posterior covariance|, from which the Occam factor comes.
    fn log_contraction(&self) -> f64 {
        self.spectrum.values.iter().map(|value| (value * value / self.ratio()).ln_1p()).sum()
    }

    fn log_normaliser(&self) -> f64 {
        self.spectrum.observations as f64 / 2.0 * (self.beta / TAU).ln()
    }
}

impl Fit for Bayesian {
    fn log_evidence(&self) -> Option<f64> {
        let energy = self.beta * self.spectrum.squared_error(self.ratio())
            + self.alpha * self.spectrum.squared_norm(self.ratio());
        Some(self.log_normaliser() - (energy + self.log_contraction()) / 2.0)
    }

    fn bound(&self) -> Option<Bound> {
        let divergence =
            (self.alpha * self.expected_norm() - self.spectrum.parameters() as f64 + self.log_contraction()) / 2.0;
        Some(Bound::new(self.log_normaliser() - self.beta / 2.0 * self.expected_error(), divergence))
    }
}
