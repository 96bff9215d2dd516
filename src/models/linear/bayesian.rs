//! The exact posterior under the prior w ~ N(0, I/α), with noise precision β (Bishop 2006, sections 3.3 and 3.5).

use super::{LinearModel, check_precision};
use crate::Result;
use crate::selection::{Bound, Criterion, Fit, maximise};
use std::f64::consts::TAU;

/// The Gaussian posterior over the weights, for given precisions.
#[derive(Debug, Clone)]
pub struct Bayesian<'a> {
    pub(super) model: &'a LinearModel,
    pub alpha: f64,
    pub beta: f64,
}

impl LinearModel {
    /// Sets each precision that is not given by type-II maximum likelihood. A perfect fit has no best β, and gives `None`.
    pub fn empirical_bayes(&self, alpha: Option<f64>, beta: Option<f64>) -> Result<Option<Bayesian<'_>>> {
        let check = |name, value: Option<f64>| value.map(|value| check_precision(name, value)).transpose();
        let (alpha, beta) = (check("alpha", alpha)?, check("beta", beta)?);
        if beta.is_none() && self.residual == 0.0 && self.observations > self.values.len() {
            return Ok(None);
        }
        // One search over the ratio α/β serves every case, since for a given ratio the best β is known.
        let fit = |ratio: f64| {
            let energy = || self.squared_error(ratio) + ratio * self.coordinates(ratio).pow2().sum();
            let beta = beta.or(alpha.map(|alpha| alpha / ratio)).unwrap_or_else(|| self.observations as f64 / energy());
            Bayesian { model: self, alpha: alpha.unwrap_or(ratio * beta), beta }
        };
        let scale = self.values.first().map_or(1.0, |largest| largest * largest);
        Ok(maximise(1e-36 * scale..=1e16 * scale, |ratio| Criterion::Evidence.score(&fit(ratio))).map(fit))
    }
}

impl Bayesian<'_> {
    /// E‖w‖²
    pub(super) fn expected_norm(&self) -> f64 {
        let (model, free) = (self.model, self.model.parameters() - self.model.values.len());
        let variances = (model.values.pow2() * self.beta + self.alpha).recip();
        model.coordinates(self.alpha / self.beta).pow2().sum() + variances.sum() + free as f64 / self.alpha
    }

    /// E‖y − Φw‖²
    pub(super) fn expected_error(&self) -> f64 {
        let squares = self.model.values.pow2();
        self.model.squared_error(self.alpha / self.beta) + (&squares / (&squares * self.beta + self.alpha)).sum()
    }

    /// log of the prior's volume over the posterior's, squared: the Occam factor's term.
    fn log_contraction(&self) -> f64 {
        self.model.values.iter().map(|value| (self.beta / self.alpha * value * value).ln_1p()).sum()
    }

    fn log_normaliser(&self) -> f64 {
        self.model.observations as f64 / 2.0 * (self.beta / TAU).ln()
    }
}

impl Fit for Bayesian<'_> {
    fn log_evidence(&self) -> Option<f64> {
        let ratio = self.alpha / self.beta;
        let energy =
            self.beta * self.model.squared_error(ratio) + self.alpha * self.model.coordinates(ratio).pow2().sum();
        Some(self.log_normaliser() - (energy + self.log_contraction()) / 2.0)
    }

    fn bound(&self) -> Option<Bound> {
        let divergence =
            (self.alpha * self.expected_norm() - self.model.parameters() as f64 + self.log_contraction()) / 2.0;
        Some(Bound::new(self.log_normaliser() - self.beta / 2.0 * self.expected_error(), divergence))
    }
}
