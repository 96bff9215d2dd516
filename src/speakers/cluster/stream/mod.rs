//! A stream of evidence about the speaker: statistics for each block that add up, under a Gaussian prior.

mod cepstra;
mod voices;

use super::Run;
use crate::models::shift::Shift;
use crate::numeric::simd::vectorised;
use half::bf16;
use rayon::prelude::*;

/// Blocks that are filled together.
const BATCH: usize = 64;

/// For each block, [1 + dimensions, components]: each component's count, then its summed observations.
///
/// An observation has unit variance around its speaker's shift, which has variance `spread` around zero.
pub struct Stream {
    components: usize,
    dimensions: usize,
    spread: f32,
    /// The largest thing in memory after the spectrogram, and far noisier than its rounding.
    rows: Vec<bf16>,
}

impl Stream {
    /// `fill` is given some blocks, and their rows to fill.
    pub fn new(
        (components, dimensions): (usize, usize),
        spread: f32,
        blocks: usize,
        fill: impl Fn(Run, &mut [f32]) + Sync,
    ) -> Self {
        let width = (1 + dimensions) * components;
        let mut rows = vec![bf16::ZERO; blocks * width];
        rows.par_chunks_mut(BATCH * width).enumerate().for_each(|(batch, rows)| {
            let mut wide = vec![0.0; rows.len()];
            fill(batch * BATCH..batch * BATCH + rows.len() / width, &mut wide);
            vectorised!(for (stored, &value) in rows.iter_mut().zip(&wide) {
                *stored = narrow(value);
            });
        });
        Self { components, dimensions, spread, rows }
    }

    /// Multiplies each observation by `scale(block, dimension)`.
    fn scaled(mut self, scale: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let (components, width) = (self.components, self.width());
        self.rows.par_chunks_mut(width).enumerate().for_each(|(block, row)| {
            vectorised!(for (dimension, sums) in row[components..].chunks_exact_mut(components).enumerate() {
                let scale = scale(block, dimension);
                for sum in sums {
                    *sum = narrow(scale * widen(*sum));
                }
            });
        });
        self
    }

    /// The numbers in one block's row.
    pub fn width(&self) -> usize {
        (1 + self.dimensions) * self.components
    }

    pub fn rows(&self, run: Run) -> Vec<f32> {
        let mut rows = vec![0.0; run.len() * self.width()];
        vectorised!(for (value, &stored) in rows.iter_mut().zip(&self.rows[run.start * self.width()..]) {
            *value = widen(stored);
        });
        rows
    }

    pub fn sum(&self, turns: &[Run]) -> Vec<f32> {
        self.weighted_sum(turns.iter().flat_map(|turn| turn.clone().map(|block| (block, 1.0))))
    }

    /// The sum of these blocks' rows, each times its share.
    pub fn weighted_sum(&self, shares: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut total = vec![0.0; self.width()];
        vectorised!(for (block, share) in shares {
            for (total, &stored) in total.iter_mut().zip(&self.rows[block * self.width()..]) {
                *total += share * widen(stored);
            }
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

// No value is NaN, and the library's care for that keeps a loop from being vectorised.
#[inline(always)]
fn widen(value: bf16) -> f32 {
    f32::from_bits(u32::from(value.to_bits()) << 16)
}

#[inline(always)]
fn narrow(value: f32) -> bf16 {
    bf16::from_bits((value.to_bits().wrapping_add(0x8000) >> 16) as u16)
}

#[cfg(test)]
impl Stream {
    /// With one component.
    pub fn of_rows(dimensions: usize, spread: f32, all: &[f32]) -> Self {
        Self::new((1, dimensions), spread, all.len() / (1 + dimensions), |blocks, rows| {
            rows.copy_from_slice(&all[blocks.start * (1 + dimensions)..][..rows.len()]);
        })
    }
}
