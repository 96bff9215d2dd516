//! The fast inside of a mixture of diagonal Gaussians: single precision, on standardised points stored by rows.

use crate::numeric::simd::{Matrix, softmax, vectorised};
use rayon::prelude::*;
use std::f32::consts::TAU;

const BATCH: usize = 512;

/// What keeps a component with little data defined.
#[derive(Debug, Clone, Copy)]
pub struct Smoothing {
    /// Imagined points from N(0, I) in each component.
    pub points: f32,
    pub least_variance: f32,
}

/// Means and variances are stored as [dimensions, components], so that the components fill vector lanes.
pub struct Components {
    pub weights: Vec<f32>,
    pub means: Vec<f32>,
    pub variances: Vec<f32>,
    /// From (x, x²) to the log of each component's weighted density.
    log_densities: Matrix,
}

impl Components {
    fn new(weights: Vec<f32>, means: Vec<f32>, variances: Vec<f32>) -> Self {
        let (count, size) = (weights.len(), means.len());
        let slope = |j: usize| if j < size { means[j] / variances[j] } else { -0.5 / variances[j - size] };
        let spread = |c: usize| {
            (c..size).step_by(count).map(|j| (TAU * variances[j]).ln() + means[j].powi(2) / variances[j]).sum::<f32>()
        };
        let log_densities = Matrix::new(2 * size / count, count, |k, c| slope(k * count + c))
            .with_bias(|c| weights[c].ln() - spread(c) / 2.0);
        Self { weights, means, variances, log_densities }
    }

    /// Components of equal weight and this variance, around these points.
    pub fn around(centres: &[&[f32]], variance: f32) -> Self {
        let means: Vec<f32> = (0..centres[0].len()).flat_map(|k| centres.iter().map(move |centre| centre[k])).collect();
        let variances = vec![variance; means.len()];
        Self::new(vec![1.0 / centres.len() as f32; centres.len()], means, variances)
    }

    fn dimensions(&self) -> usize {
        self.means.len() / self.weights.len()
    }

    /// A step of expectation-maximisation.
    pub fn refitted(&self, points: &[f32], smoothing: Smoothing) -> Self {
        let (count, d) = (self.weights.len(), self.dimensions());
        let gather = |points: &[f32]| weighted_sums(&with_squares(points, d), 2 * d, &self.responsibilities(points));
        let parts: Vec<Vec<f32>> = points.par_chunks(BATCH * d).map(gather).collect();
        let total = |j: usize| parts.iter().map(|part| f64::from(part[j])).sum::<f64>() as f32;
        let counts: Vec<f32> = (0..count).map(|c| total(c) + smoothing.points).collect();
        let means: Vec<f32> = (0..d * count).map(|j| total(count + j) / counts[j % count]).collect();
        let square = |j: usize| (total((1 + d) * count + j) + smoothing.points) / counts[j % count];
        let variances = (0..d * count).map(|j| (square(j) - means[j].powi(2)).max(smoothing.least_variance)).collect();
        let all: f32 = counts.iter().sum();
        Self::new(counts.iter().map(|count| count / all).collect(), means, variances)
    }

    /// The posterior over components for each point, [points, components].
    pub fn responsibilities(&self, points: &[f32]) -> Vec<f32> {
        let (count, d) = (self.weights.len(), self.dimensions());
        let mut shares = vec![0.0; points.len() / d * count];
        self.log_densities.apply(&with_squares(points, d), 2 * d, &mut shares);
        vectorised!(for shares in shares.chunks_exact_mut(count) {
            softmax(shares);
        });
        shares
    }
}

/// (x, x²) for each point.
fn with_squares(points: &[f32], dimensions: usize) -> Vec<f32> {
    let mut both = Vec::with_capacity(2 * points.len());
    for point in points.chunks_exact(dimensions) {
        both.extend_from_slice(point);
        both.extend(point.iter().map(|x| x * x));
    }
    both
}

/// Σ (1, row)ᵀ·shares over the rows, [1 + width, components].
fn weighted_sums(rows: &[f32], width: usize, shares: &[f32]) -> Vec<f32> {
    let points = rows.len() / width;
    let (count, mut transposed) = (shares.len() / points, vec![1.0; (1 + width) * points]);
    for (t, row) in rows.chunks_exact(width).enumerate() {
        row.iter().zip(transposed[points + t..].iter_mut().step_by(points)).for_each(|(value, place)| *place = *value);
    }
    let mut sums = vec![0.0; (1 + width) * count];
    Matrix::of_rows(shares, count).apply(&transposed, points, &mut sums);
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn responsibilities_and_weighted_sums_match_their_formulas() {
        for count in [3, 32] {
            let variances: Vec<f32> = noise(1, 2 * count, 0.3).iter().map(|x| x.exp()).collect();
            let weights = (1..=count).map(|c| 2.0 * c as f32 / (count * (count + 1)) as f32).collect();
            let (mixture, points) =
                (Components::new(weights, noise(2, 2 * count, 1.0), variances), noise(3, 2 * 9, 1.0));
            let offset = |x: &[f32], k: usize, c: usize| {
                (x[k] - mixture.means[k * count + c]) / mixture.variances[k * count + c].sqrt()
            };
            let factor = |x: &[f32], k: usize, c: usize| {
                (-offset(x, k, c).powi(2) / 2.0).exp() / mixture.variances[k * count + c].sqrt()
            };
            let density = |x: &[f32], c: usize| mixture.weights[c] * factor(x, 0, c) * factor(x, 1, c);
            let share = |x: &[f32], c: usize| density(x, c) / (0..count).map(|c| density(x, c)).sum::<f32>();
            let found = weighted_sums(&points, 2, &mixture.responsibilities(&points));
            for c in 0..count {
                assert_close(found[c], points.chunks(2).map(|x| share(x, c)).sum::<f32>(), 1e-4);
                assert_close(found[2 * count + c], points.chunks(2).map(|x| share(x, c) * x[1]).sum::<f32>(), 1e-4);
            }
        }
    }
}
