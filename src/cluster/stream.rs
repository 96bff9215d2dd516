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
const EM_ITERATIONS: usize = 5;
/// The prior variance of a speaker's shift, in units of its component's variance.
const MEAN_SPREAD: f32 = 0.11;
const OFFSET_REMOVED: f32 = 0.3;
const MEAN_REACH: usize = 75;
const MEAN_REMOVED: f32 = 0.7;
const OWN: f32 = 1.0;
const TYPICAL: f32 = 1.7;
const POWER: f32 = 1.0;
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
        let (phonetic, cepstra) = (centred(cepstra, MEAN_REMOVED), &centred(cepstra, OFFSET_REMOVED)[..]);
        let sample = |rows: &[[f32; COEFFICIENTS]]| -> Vec<_> {
            rows.iter().copied().step_by(rows.len().div_ceil(TRAINING_FRAMES)).collect()
        };
        let aligner = Mixture::<COMPONENTS>::fit(&sample(&phonetic), EM_ITERATIONS);
        let mixture = aligner.aligned(&sample(&phonetic), &sample(cepstra));
        let mut rows = vec![0.0; grid.blocks.len() * (1 + COEFFICIENTS) * COMPONENTS];
        let batches =
            rows.as_chunks_mut().0.par_chunks_mut(BATCH * (1 + COEFFICIENTS)).zip(grid.blocks.par_chunks(BATCH));
        batches.for_each(|(rows, blocks)| {
            let first = blocks[0].start;
            let shares = aligner.responsibilities(&phonetic[first..blocks[blocks.len() - 1].end]);
            for (row, block) in rows.chunks_mut(1 + COEFFICIENTS).zip(blocks) {
                mixture.statistics(&cepstra[block.clone()], &shares[block.start - first..block.end - first], row);
            }
        });
        Self::new(COMPONENTS, vec![MEAN_SPREAD; COEFFICIENTS], rows)
    }

    /// Rescales each dimension so that the two halves of a segment differ as independent observations would.
    pub fn calibrated(mut self, segments: &[Run]) -> Self {
        let (components, width) = (self.components, self.width());
        let (mut squares, mut expected) = (vec![0.0; self.spreads.len()], 0.0);
        for segment in segments {
            let middle = (segment.start + segment.end) / 2;
            let [a, b] = [segment.start..middle, middle..segment.end].map(|half| self.sum(&[half]));
            for c in 0..components {
                let share = a[c] / (a[c] + b[c] + 1e-3);
                expected += share * b[c];
                for (d, squares) in squares.iter_mut().enumerate() {
                    let j = (1 + d) * components + c;
                    *squares += (a[j] - share * (a[j] + b[j])).powi(2);
                }
            }
        }
        let mean = squares.iter().sum::<f32>() / squares.len() as f32;
        let scales: Vec<f32> =
            squares.iter().map(|s| ((s * OWN + mean * (1.0 - OWN)) / expected / TYPICAL).powf(-0.5 * POWER)).collect();
        for row in self.rows.chunks_exact_mut(width) {
            row[components..]
                .chunks_exact_mut(components)
                .zip(&scales)
                .for_each(|(sums, scale)| sums.iter_mut().for_each(|sum| *sum *= scale));
        }
        self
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

/// The cepstra less their sliding mean, which holds much of the speaker and little of the sound being spoken.
fn centred(cepstra: &[[f32; COEFFICIENTS]], fraction: f32) -> Vec<[f32; COEFFICIENTS]> {
    let (mut sums, mut window) = ([0.0; COEFFICIENTS], 0..0);
    let centred = |(i, row): (usize, &[f32; COEFFICIENTS])| {
        let next = i.saturating_sub(MEAN_REACH)..cepstra.len().min(i + MEAN_REACH + 1);
        for (rows, sign) in [(window.end..next.end, 1.0), (window.start..next.start, -1.0)] {
            cepstra[rows].iter().for_each(|row| sums = std::array::from_fn(|c| sums[c] + sign * row[c]));
        }
        window = next;
        let share = fraction / window.len() as f32;
        std::array::from_fn(|c| row[c] - share * sums[c])
    };
    cepstra.iter().enumerate().map(centred).collect()
}
