//! The maximum-likelihood fit.

use super::{LinearModel, check_precision};
use crate::Result;
use crate::selection::{Fit, Likelihood};
use std::f64::consts::TAU;

/// The weights of least squared error, and the shortest of them where the data leave a choice.
#[derive(Debug, Clone)]
pub struct LeastSquares {
    pub weights: Vec<f64>,
    likelihood: Option<Likelihood>,
}

impl LinearModel {
    /// With no noise precision `beta`, the noise is one more parameter, and a perfect fit has no likelihood.
    pub fn least_squares(&self, beta: Option<f64>) -> Result<LeastSquares> {
        let n = self.observations as f64;
        let precision = beta.map_or(Ok(n / self.residual), |beta| check_precision("beta", beta))?;
        let log_likelihood = n / 2.0 * (precision / TAU).ln() - precision / 2.0 * self.residual;
        let determined = precision.is_finite() && self.values.len() == self.parameters();
        Ok(LeastSquares {
            weights: self.coordinates(0.0).dot(&self.directions).to_vec(),
            likelihood: determined
                .then(|| Likelihood::new(log_likelihood, self.parameters() + usize::from(beta.is_none()), n)),
        })
    }
}

impl Fit for LeastSquares {
    fn likelihood(&self) -> Option<Likelihood> {
        self.likelihood
    }
}
