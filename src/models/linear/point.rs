//! Fits that give one weight vector: least squares, ridge, and the norm-constrained form.

use super::spectrum::Spectrum;
use super::{LinearModel, check_precision};
use crate::Result;
use crate::models::Regulariser;
use crate::selection::{EmpiricalRisk, Fit, Likelihood};
use ndarray::ArrayView1;
use std::f64::consts::{E, TAU};

/// The weights that minimise ‖y − Φw‖² + λ‖w‖².
///
/// Only least squares maximises the likelihood, so only for λ = 0 are AIC and BIC defined. They are not for a perfect
/// fit with unknown noise, nor where the data leave the weights a choice.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PointFit {
    /// One for each column. For a polynomial, the constant comes first.
    pub weights: Vec<f64>,
    /// λ. For a radius, this is the penalty that has the same solution.
    pub penalty: f64,
    /// ‖w‖. For a penalty, this is the radius that has the same solution.
    pub norm: f64,
    /// The mean squared error on the training data.
    pub training_risk: f64,
    observations: usize,
    determined: bool,
    /// The noise precision, where it is known.
    beta: Option<f64>,
}

impl Spectrum {
    pub(super) fn point_fit(&self, penalty: f64) -> PointFit {
        PointFit {
            weights: self.weights(penalty),
            penalty,
            norm: self.squared_norm(penalty).sqrt(),
            training_risk: self.squared_error(penalty) / self.observations as f64,
            observations: self.observations,
            determined: self.free() == 0,
            beta: None,
        }
    }

    pub(super) fn ridge(&self, regulariser: Regulariser) -> Result<PointFit> {
        // ‖w‖ is at most ‖Φᵀy‖/λ.
        let enough = |radius: f64| (&self.values * &self.projections).pow2().sum().sqrt() / radius;
        Ok(self.point_fit(regulariser.penalty(0.0, enough, |penalty| self.squared_norm(penalty).sqrt())?))
    }
}

impl LinearModel {
    /// The weights of least squared error, and the shortest of them where the data leave a choice.
    pub fn least_squares(&self) -> PointFit {
        self.spectrum.point_fit(0.0)
    }

    /// Ridge regression, under a penalty or within a radius. The result holds both, which is the map between them.
    ///
    /// # Errors
    /// If the penalty is negative or the radius is not positive.
    pub fn ridge(&self, regulariser: Regulariser) -> Result<PointFit> {
        self.spectrum.ridge(regulariser)
    }

    /// The training risk of least squares for structural risk minimisation, with each squared error cut off at `loss_bound`.
    ///
    /// With d columns, the points whose error passes any level are a union of two sets, each from a family of VC
    /// dimension d. Sauer's and Massart's lemmas then give ℜ = B·√(d·ln(eN/d) / N), whatever the distribution.
    pub fn empirical_risk(&self, loss_bound: f64) -> EmpiricalRisk {
        let errors = &self.targets - self.design.dot(&ArrayView1::from(&self.least_squares().weights));
        let (n, d) = (errors.len() as f64, self.spectrum.parameters().min(errors.len()) as f64);
        let risk = errors.mapv(|error| (error * error).min(loss_bound)).sum() / n;
        EmpiricalRisk::new(risk, loss_bound, loss_bound * (d * (E * n / d).ln() / n).sqrt(), errors.len())
    }
}

impl PointFit {
    /// The fitted value for one row of the design.
    pub fn predict(&self, row: &[f64]) -> f64 {
        self.weights.iter().zip(row).map(|(weight, value)| weight * value).sum()
    }

    /// Takes the noise precision β as known. Otherwise it is estimated, and counts as one more parameter.
    ///
    /// # Errors
    /// If it is not positive.
    pub fn with_known_noise(self, beta: f64) -> Result<Self> {
        Ok(Self { beta: Some(check_precision("beta", beta)?), ..self })
    }
}

impl Fit for PointFit {
    fn likelihood(&self) -> Option<Likelihood> {
        let (n, precision) = (self.observations as f64, self.beta.unwrap_or(1.0 / self.training_risk));
        let log_likelihood = n / 2.0 * ((precision / TAU).ln() - precision * self.training_risk);
        let parameters = self.weights.len() + usize::from(self.beta.is_none());
        (self.penalty == 0.0 && self.determined && precision.is_finite())
            .then(|| Likelihood::new(log_likelihood, parameters, n))
    }
}
