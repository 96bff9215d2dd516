//! A stream of evidence about the speaker: statistics for each block that add up, under a Gaussian prior.

use super::{Grid, Run};
use crate::features::COEFFICIENTS;
use crate::models::mixture::Mixture;
use crate::models::shift::Shift;
use crate::simd::vectorised;
use rayon::prelude::*;

const COMPONENTS: usize = 32;
/// The mixture is fitted to at most this many frames.
const TRAINING_FRAMES: usize = 20_000;
const EM_ITERATIONS: usize = 10;
const BATCH: usize = 32;

/// For each block, [1 + dimensions, components]: each component's count, then its summed observations.
///
/// An observation has unit variance around its speaker's shift, which has variance `spreads[dimension]` around zero.
pub struct Stream {
    components: usize,
    spreads: Vec<f32>,
    rows: Vec<f32>,
}

impl Stream {
    pub fn new(components: usize, spreads: Vec<f32>, rows: Vec<f32>) -> Self {
        Self { components, spreads, rows }
    }

    /// A speaker as a shift of the means of a mixture that is fitted to the recording itself.
    pub fn of_cepstra(grid: &Grid, cepstra: &[[f32; COEFFICIENTS]]) -> Self {
        let sample: Vec<_> = cepstra.iter().copied().step_by(cepstra.len().div_ceil(TRAINING_FRAMES)).collect();
        let mixture = Mixture::<COMPONENTS>::fit(&sample, EM_ITERATIONS);
        let mut rows = vec![0.0; grid.blocks.len() * (1 + COEFFICIENTS) * COMPONENTS];
        let batches =
            rows.as_chunks_mut().0.par_chunks_mut(BATCH * (1 + COEFFICIENTS)).zip(grid.blocks.par_chunks(BATCH));
        batches.for_each(|(rows, blocks)| {
            let first = blocks[0].start;
            let shares = mixture.responsibilities(&cepstra[first..blocks[blocks.len() - 1].end]);
            for (row, block) in rows.chunks_mut(1 + COEFFICIENTS).zip(blocks) {
                mixture.statistics(&cepstra[block.clone()], &shares[block.start - first..block.end - first], row);
            }
        });
        Self::new(COMPONENTS, vec![1.0; COEFFICIENTS], rows)
    }

    /// The numbers in one block's row.
    pub fn width(&self) -> usize {
        (1 + self.spreads.len()) * self.components
    }

    pub fn rows(&self, run: Run) -> &[f32] {
        &self.rows[run.start * self.width()..run.end * self.width()]
    }

    pub fn sum(&self, turns: &[Run]) -> Vec<f32> {
        let mut total = vec![0.0; self.width()];
        vectorised!(for turn in turns {
            for row in self.rows(turn.clone()).chunks_exact(total.len()) {
                total.iter_mut().zip(row).for_each(|(total, value)| *total += value);
            }
        });
        total
    }

    /// What summed rows say about the speaker's standardised shift, with each observation given this `weight`.
    pub fn shift(&self, sums: &[f32], weight: f32) -> Shift {
        let (counts, sums) = sums.split_at(self.components);
        let mut shift = Shift { precision: Vec::with_capacity(sums.len()), pull: Vec::with_capacity(sums.len()) };
        for (sums, spread) in sums.chunks_exact(self.components).zip(&self.spreads) {
            let deviation = spread.sqrt();
            shift.precision.extend(counts.iter().map(|count| weight * spread * count));
            shift.pull.extend(sums.iter().map(|sum| weight * deviation * sum));
        }
        shift
    }

    /// Coefficients whose dot product with a row is its expected log likelihood under the posterior of `speaker`.
    pub fn expected_log_likelihood(&self, speaker: &Shift, weight: f32) -> Vec<f32> {
        let mut coefficients = vec![0.0; self.width()];
        for (dimension, spread) in self.spreads.iter().enumerate() {
            for component in 0..self.components {
                let coordinate = dimension * self.components + component;
                let (mean, variance) = speaker.posterior(coordinate);
                coefficients[component] -= weight * spread * (mean * mean + variance) / 2.0;
                coefficients[self.components + coordinate] = weight * spread.sqrt() * mean;
            }
        }
        coefficients
    }
}
