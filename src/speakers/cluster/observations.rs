//! What each block says about its speaker: its embedding, weighted by how well it was heard.

use super::{Grid, Run};
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::embedding::Embeddings;
use crate::frontend::features::FRAME_RATE;
use crate::frontend::speech::Speech;
use crate::numeric::simd::vectorised;
use crate::speakers::objective::{DIMENSIONS, Statistics, Vector, dot, inner};
use crate::speakers::tuning::Weighting;
use rayon::prelude::*;
use std::ops::Range;

/// The blocks on each side that give an embedding's length.
const LENGTH_REACH: usize = 3;

/// What is known of every moment of a recording.
#[derive(Clone, Copy)]
pub struct Observations<'a> {
    pub activity: &'a Activity,
    pub embeddings: &'a Embeddings,
}

/// The [`Statistics`] of each block.
pub struct View {
    pub sums: Vec<Vector>,
    pub seconds: Vec<f32>,
}

impl Weighting {
    /// How much each of these frames counts, from 0 to 1.
    pub fn of(self, activity: &Activity, span: Range<usize>) -> f32 {
        let moments = span.step_by(HALF_STEP).map(|frame| activity.at(frame));
        let count = moments.len() as f32;
        let (snr, odds) = moments.fold((0.0, 0.0), |sums, own| (sums.0 + own.snr, sums.1 + own.overlap));
        let overlap = 1.0 / (1.0 + (-odds / count).exp());
        (snr / count).powf(self.snr_power) * (1.0 - self.overlap_discount * overlap)
    }
}

impl Observations<'_> {
    pub fn of_blocks(self, grid: &Grid, speech: &Speech, weighting: Weighting) -> View {
        let statistics = |block: &Run| {
            let Statistics { sum, seconds } = self.of_frames(speech.span(block), weighting);
            (sum, seconds)
        };
        let (sums, seconds) = grid.blocks.par_iter().with_min_len(256).map(statistics).unzip();
        View { sums, seconds }.normalised()
    }

    /// The embedding is not yet [normalised](normalising).
    pub fn of_frames(self, span: Range<usize>, weighting: Weighting) -> Statistics {
        let scale = weighting.of(self.activity, span.clone()) / FRAME_RATE as f32;
        Statistics { seconds: scale * span.len() as f32, sum: self.embeddings.sum(span).map(|sum| scale * sum) }
    }
}

/// Noise and echo shorten an embedding, so each is multiplied by this factor, from the `mean` of those around it.
#[inline(always)]
pub fn normalising(mean: Vector) -> f32 {
    (dot(&mean, &mean) / DIMENSIONS as f32).max(f32::EPSILON).sqrt().recip()
}

impl View {
    pub fn total(&self, blocks: Run) -> Statistics {
        Statistics { sum: total(&self.sums[blocks.clone()]), seconds: self.seconds[blocks].iter().sum() }
    }

    /// With the sum of the squares of the turns' seconds.
    pub fn of_turns(&self, turns: &[Run]) -> (Statistics, f32) {
        let (mut all, mut squares) = (Statistics::EMPTY, 0.0);
        for turn in turns.iter().map(|turn| self.total(turn.clone())) {
            all.add(&turn, 1.0);
            squares += turn.seconds * turn.seconds;
        }
        (all, squares)
    }

    /// The same, and how far the turns' embeddings scatter around their mean, relative to its square.
    pub fn with_scatter(&self, turns: &[Run]) -> (Statistics, f32, f32) {
        let square = |own: &Statistics| inner(&own.sum, &own.sum) as f32 / own.seconds.max(f32::EPSILON);
        let (mut all, mut squares, mut apart) = (Statistics::EMPTY, 0.0, 0.0);
        for turn in turns.iter().map(|turn| self.total(turn.clone())) {
            all.add(&turn, 1.0);
            (squares, apart) = (squares + turn.seconds * turn.seconds, apart + square(&turn));
        }
        let scatter = (apart / square(&all).max(f32::EPSILON) - 1.0).max(0.0);
        (all, squares, scatter)
    }

    fn normalised(mut self) -> Self {
        let mut scales = vec![0.0; self.sums.len()];
        vectorised!(slide(&self.sums, &self.seconds, LENGTH_REACH, |block, mean| scales[block] = normalising(mean)));
        for (sum, scale) in self.sums.iter_mut().zip(scales) {
            sum.iter_mut().for_each(|value| *value *= scale);
        }
        self
    }
}

pub fn total<const N: usize>(sums: &[[f32; N]]) -> [f32; N] {
    let mut total = [0.0; N];
    vectorised!(for block in sums {
        total.iter_mut().zip(block).for_each(|(total, value)| *total += value);
    });
    total
}

/// Calls `visit` for each block, with the mean over `reach` blocks on each side of it.
#[inline(always)]
fn slide<const N: usize>(sums: &[[f32; N]], seconds: &[f32], reach: usize, mut visit: impl FnMut(usize, [f32; N])) {
    let (mut window, mut total, mut length) = (0..0, [0.0; N], 0.0);
    for block in 0..sums.len() {
        let next = block.saturating_sub(reach)..sums.len().min(block + reach + 1);
        for (moved, sign) in [(window.end..next.end, 1.0), (window.start..next.start, -1.0)] {
            for other in moved {
                total.iter_mut().zip(&sums[other]).for_each(|(total, value)| *total += sign * value);
                length += f64::from(sign * seconds[other]);
            }
        }
        window = next;
        let scale = 1.0 / (length as f32).max(f32::EPSILON);
        visit(block, total.map(|sum| scale * sum));
    }
}

/// Each block less this `share` of the mean over `reach` blocks on each side. What neighbours have in common is the room
/// or the line, and without it similar voices point different ways.
pub fn centred<const N: usize>(sums: &[[f32; N]], seconds: &[f32], share: f32, reach: usize) -> Vec<[f32; N]> {
    let mut all = Vec::with_capacity(sums.len());
    vectorised!(slide(sums, seconds, reach, |block, mean| {
        all.push(std::array::from_fn(|i| sums[block][i] - seconds[block] * share * mean[i]));
    }));
    all
}
