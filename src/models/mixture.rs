//! A mixture of diagonal Gaussians, for any matrix.

use super::components::{Components, Smoothing};
use crate::Result;
use crate::error::check_range;
use crate::selection::{Fit, Likelihood, Prediction, best};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const SMOOTHING: Smoothing = Smoothing { points: 1e-6, least_variance: 1e-4 };
const STARTS: usize = 4;
/// Expectation-maximisation runs in rounds of this many steps, until one gains less than this for each point.
const STEPS: usize = 10;
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 50;

/// Gaussians with diagonal covariances, fitted by expectation-maximisation from the best of four seeded starts.
///
/// No component gets narrower than a hundredth of its column's standard deviation, so the likelihood stays finite.
///
/// ```
/// use whospoke::models::Mixture;
/// use whospoke::ndarray::Array2;
/// use whospoke::selection::{Criterion, best};
///
/// // Three heaps on a line.
/// let bell = |i: usize| (1..=6).map(|k| ((i * i) as f64 * f64::from(k).sqrt()).sin()).sum::<f64>();
/// let points = Array2::from_shape_fn((300, 1), |(i, _)| 20.0 * (i % 3) as f64 + bell(i));
/// let scores = [1, 2, 3, 4].map(|components| Criterion::Bic.score(&Mixture::fit(points.view(), components, 0).ok()));
/// assert_eq!(best(&scores), Some(2));
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Mixture {
    /// Each component's share, summing to 1.
    pub weights: Array1<f64>,
    /// A row for each component.
    pub means: Array2<f64>,
    /// A row for each component.
    pub variances: Array2<f64>,
    likelihood: Likelihood,
}

impl Mixture {
    /// # Errors
    /// If a number is not finite, or there are no components or more than points.
    pub fn fit(points: ArrayView2<f64>, components: usize, seed: u64) -> Result<Self> {
        super::check_data(points)?;
        check_range("the number of components", components, 1..=points.nrows())?;
        let centre = points.sum_axis(Axis(0)) / points.nrows() as f64;
        let scale = points.std_axis(Axis(0), 0.0).mapv(|deviation| if deviation > 0.0 { deviation } else { 1.0 });
        let standard: Vec<f32> = ((&points - &centre) / &scale).iter().map(|&x| x as f32).collect();
        let restored = |inner: &Components| {
            let table = |values: &[f32]| {
                Array2::from_shape_fn((components, scale.len()), |(c, k)| f64::from(values[k * components + c]))
            };
            let weights: Array1<f64> = inner.weights.iter().map(|&weight| f64::from(weight)).collect();
            Self::new(
                &weights / weights.sum(),
                table(&inner.means) * &scale + &centre,
                table(&inner.variances) * scale.pow2(),
                points,
            )
        };

        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let attempt = |_| {
            let mut inner = Components::around(&spread_out(&standard, scale.len(), components, &mut rng), 0.1);
            let mut fit = restored(&inner);
            for _ in 0..MOST_ROUNDS {
                inner = (0..STEPS).fold(inner, |inner, _| inner.refitted(&standard, SMOOTHING));
                let before = std::mem::replace(&mut fit, restored(&inner)).likelihood;
                if fit.likelihood.log_likelihood < before.log_likelihood + TOLERANCE * before.observations {
                    break;
                }
            }
            fit
        };
        let mut fits: Vec<Self> = (0..STARTS).map(attempt).collect();
        let scores: Vec<Option<f64>> = fits.iter().map(|fit| Some(fit.likelihood.log_likelihood)).collect();
        Ok(fits.swap_remove(best(&scores).unwrap_or(0)))
    }

    fn new(weights: Array1<f64>, means: Array2<f64>, variances: Array2<f64>, points: ArrayView2<f64>) -> Self {
        let likelihood = Likelihood::new(0.0, weights.len() - 1 + 2 * means.len(), points.nrows() as f64);
        let mut mixture = Self { weights, means, variances, likelihood };
        mixture.likelihood.log_likelihood = points.rows().into_iter().map(|point| mixture.log_density(point)).sum();
        mixture
    }

    /// The log density at a point.
    pub fn log_density(&self, point: ArrayView1<f64>) -> f64 {
        let terms = self.log_terms(point);
        let top = terms.fold(f64::MIN, |top, &term| top.max(term));
        top + (terms - top).exp().sum().ln()
    }

    /// The probability that a point came from each component.
    pub fn responsibilities(&self, point: ArrayView1<f64>) -> Array1<f64> {
        (self.log_terms(point) - self.log_density(point)).exp()
    }

    fn log_terms(&self, point: ArrayView1<f64>) -> Array1<f64> {
        let term =
            |c: usize, k: usize| Prediction::new(self.means[(c, k)], self.variances[(c, k)]).log_density(point[k]);
        Array1::from_shape_fn(self.weights.len(), |c| {
            self.weights[c].ln() + (0..self.means.ncols()).map(|k| term(c, k)).sum::<f64>()
        })
    }
}

impl Fit for Mixture {
    fn likelihood(&self) -> Option<Likelihood> {
        Some(self.likelihood)
    }
}

/// k-means++: each centre is a point drawn in proportion to its squared distance from the nearest so far.
fn spread_out<'a>(points: &'a [f32], dimensions: usize, count: usize, rng: &mut ChaCha8Rng) -> Vec<&'a [f32]> {
    let rows: Vec<&[f32]> = points.chunks(dimensions).collect();
    let mut nearest = vec![1e30; rows.len()];
    let draw = |_| {
        let mut left = rng.random::<f64>() * nearest.iter().sum::<f64>();
        let reached = |distance: &f64| {
            left -= distance;
            left < 0.0
        };
        let centre = rows[nearest.iter().position(reached).unwrap_or(0)];
        for (nearest, row) in nearest.iter_mut().zip(&rows) {
            *nearest = nearest.min(row.iter().zip(centre).map(|(a, b)| f64::from(a - b).powi(2)).sum());
        }
        centre
    };
    (0..count).map(draw).collect()
}
