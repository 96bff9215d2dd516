//! A stream of evidence about the speaker: statistics for each block that add up, under a Gaussian prior.

mod cepstra;
mod voices;

use super::Run;
use crate::models::shift::Shift;
use crate::simd::vectorised;

/// For each block, [1 + dimensions, components]: each component's count, then its summed observations.
///
/// An observation has unit variance around its speaker's shift, which has variance `spread` around zero.
pub struct Stream {
    components: usize,
    dimensions: usize,
    spread: f32,
    rows: Vec<f32>,
}

impl Stream {
    pub fn new(components: usize, dimensions: usize, spread: f32, rows: Vec<f32>) -> Self {
        Self { components, dimensions, spread, rows }
    }

    /// The numbers in one block's row.
    pub fn width(&self) -> usize {
        (1 + self.dimensions) * self.components
    }

    pub fn rows(&self, run: Run) -> &[f32] {
        &self.rows[run.start * self.width()..run.end * self.width()]
    }

    pub fn sum(&self, turns: &[Run]) -> Vec<f32> {
        self.weighted_sum(turns.iter().flat_map(|turn| turn.clone().map(|block| (block, 1.0))))
    }

    /// The sum of these blocks' rows, each times its share.
    pub fn weighted_sum(&self, shares: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut total = vec![0.0; self.width()];
        vectorised!(for (block, share) in shares {
            total.iter_mut().zip(self.rows(block..block + 1)).for_each(|(total, value)| *total += share * value);
        });
        total
    }

    /// What summed rows say about the speaker's standardised shift, with each observation given this `weight`.
    pub fn shift(&self, sums: &[f32], weight: f32) -> Shift {
        let ((counts, sums), deviation) = (sums.split_at(self.components), self.spread.sqrt());
        let precision: Vec<f32> = counts.iter().map(|count| weight * self.spread * count).collect();
        Shift {
            precision: precision.repeat(self.dimensions),
            pull: sums.iter().map(|sum| weight * deviation * sum).collect(),
        }
    }

    /// Coefficients whose dot product with a row is its expected log likelihood under the posterior of `speaker`.
    pub fn expected_log_likelihood(&self, speaker: &Shift, weight: f32) -> Vec<f32> {
        let mut coefficients = vec![0.0; self.width()];
        let (of_counts, of_sums) = coefficients.split_at_mut(self.components);
        for ((coordinate, of_sum), component) in of_sums.iter_mut().enumerate().zip((0..self.components).cycle()) {
            let (mean, variance) = speaker.posterior(coordinate);
            of_counts[component] -= weight * self.spread * (mean * mean + variance) / 2.0;
            *of_sum = weight * self.spread.sqrt() * mean;
        }
        coefficients
    }
}
