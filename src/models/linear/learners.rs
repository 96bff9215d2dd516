//! Regression as a [`Learner`], with the closed forms that spare refitting.

use super::spectrum::Spectrum;
use super::{Bayesian, LinearModel};
use crate::Result;
use crate::models::Regulariser;
use crate::selection::{Learner, Measure, Prediction, refit_without_each};
use ndarray::Array2;

/// How a [`LinearModel`] is fitted to each part of its data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Estimator {
    /// Undefined where the rows do not determine the weights.
    LeastSquares,
    /// Under a penalty or within a radius.
    Ridge(Regulariser),
    /// The only one with a predictive density.
    Bayesian {
        /// The precision of the prior on the weights.
        alpha: f64,
        /// The precision of the noise.
        beta: f64,
    },
}

struct Regression<'a> {
    model: &'a LinearModel,
    estimator: Estimator,
}

/// The weights, and the posterior where there is one.
type Fitted = (Vec<f64>, Option<Bayesian>);

impl LinearModel {
    /// For validation and the prequential sum, with the squared error as its loss.
    ///
    /// Leave-one-out takes no refitting, except within a radius.
    ///
    /// # Errors
    /// If a number in `estimator` is out of range.
    pub fn learner(&self, estimator: Estimator) -> Result<impl Learner> {
        match estimator {
            Estimator::LeastSquares => {}
            Estimator::Ridge(regulariser) => drop(self.ridge(regulariser)?),
            Estimator::Bayesian { alpha, beta } => drop(self.bayesian(alpha, beta)?),
        }
        Ok(Regression { model: self, estimator })
    }
}

fn measured(measure: Measure, error: f64, variance: Option<f64>) -> Option<f64> {
    match measure {
        Measure::Loss => Some(error * error),
        Measure::LogDensity => Some(Prediction::new(0.0, variance?).log_density(error)),
    }
}

impl Learner for Regression<'_> {
    type Fitted = Fitted;

    fn observations(&self) -> usize {
        self.model.targets.len()
    }

    fn fit(&self, rows: &[usize]) -> Option<Fitted> {
        let spectrum = Spectrum::of_rows(self.model.design.view(), self.model.targets.view(), rows)?;
        match self.estimator {
            Estimator::LeastSquares => (spectrum.free() == 0).then(|| (spectrum.weights(0.0), None)),
            Estimator::Ridge(regulariser) => Some((spectrum.ridge(regulariser).ok()?.weights, None)),
            Estimator::Bayesian { alpha, beta } => {
                Some((spectrum.weights(alpha / beta), Some(Bayesian { spectrum, alpha, beta })))
            }
        }
    }

    fn measure(&self, (weights, posterior): &Fitted, row: usize, measure: Measure) -> Option<f64> {
        let (features, target) = (self.model.design.row(row).to_vec(), self.model.targets[row]);
        let error = target - weights.iter().zip(&features).map(|(weight, value)| weight * value).sum::<f64>();
        measured(measure, error, posterior.as_ref().map(|posterior| posterior.predict(&features).variance))
    }

    /// Without its row, a residual grows by 1/(1 − h) for the row's leverage h, and so does the noise variance.
    fn left_out(&self, measure: Measure) -> Option<Vec<f64>> {
        let LinearModel { targets, u, spectrum, .. } = self.model;
        let (penalty, noise) = match self.estimator {
            Estimator::LeastSquares => (spectrum.free() == 0).then_some((0.0, None))?,
            Estimator::Ridge(Regulariser::Penalty(penalty)) => (penalty, None),
            Estimator::Ridge(Regulariser::Radius(_)) => return refit_without_each(self, measure),
            Estimator::Bayesian { alpha, beta } => (alpha / beta, Some(1.0 / beta)),
        };
        let kept = spectrum.shrinkage(penalty);
        let (residuals, leverages) = (targets - u.dot(&(&kept * &spectrum.projections)), u.pow2().dot(&kept));
        let row = |(row, (residual, leverage)): (usize, (&f64, &f64))| match 1.0 - leverage {
            free if free > 1e-7 => measured(measure, residual / free, noise.map(|noise| noise / free)),
            // Rounding has eaten the difference. There are at most as many such rows as columns.
            _ => self.measure(
                &self.fit(&(0..targets.len()).filter(|&other| other != row).collect::<Vec<_>>())?,
                row,
                measure,
            ),
        };
        residuals.iter().zip(&leverages).enumerate().map(row).collect()
    }

    /// Each row is rotated into a triangular root of the posterior precision. The rotations' cosines give the
    /// predictive variance, and what is left of the target is the standardised error.
    fn one_step_log_densities(&self) -> Option<Vec<f64>> {
        let Estimator::Bayesian { alpha, beta } = self.estimator else { return None };
        let columns = self.model.design.ncols();
        let mut root = Array2::from_shape_fn((columns, columns + 1), |(i, j)| if i == j { alpha.sqrt() } else { 0.0 });
        let step = |(features, target): (ndarray::ArrayView1<f64>, &f64)| {
            let mut row: Vec<f64> = features.iter().chain([target]).map(|value| value * beta.sqrt()).collect();
            let mut cosines = 1.0;
            for k in 0..columns {
                let length = root[(k, k)].hypot(row[k]);
                let (cos, sin) = (root[(k, k)] / length, row[k] / length);
                for j in k..=columns {
                    (root[(k, j)], row[j]) = (cos * root[(k, j)] + sin * row[j], cos * row[j] - sin * root[(k, j)]);
                }
                cosines *= cos;
            }
            Prediction::new(0.0, 1.0).log_density(row[columns]) + (cosines * beta.sqrt()).ln()
        };
        Some(self.model.design.rows().into_iter().zip(&self.model.targets).map(step).collect())
    }
}
