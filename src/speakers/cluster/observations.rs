//! What each block says about its speaker: its voiceprint and its timbre, weighted by how well it was heard.

use super::{Grid, Run};
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::features::{COEFFICIENTS, FRAME_RATE};
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::{self, Voiceprints};
use crate::numeric::simd::vectorised;
use crate::speakers::objective::{DIMENSIONS, Embedding, Statistics, dot};
use crate::speakers::timbre::Timbre;
use rayon::prelude::*;
use serde::Deserialize;
use std::ops::Range;

/// The blocks on each side that give a voiceprint's length.
const LENGTH_REACH: usize = 3;

/// A block counts by clarity^`clarity_power` · (1 − `overlap_discount`·P(overlap)).
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weighting {
    clarity_power: f32,
    overlap_discount: f32,
}

/// What is known of every moment of a recording.
#[derive(Clone, Copy)]
pub struct Observations<'a> {
    pub activity: &'a Activity,
    pub prints: &'a Voiceprints,
    /// None where voices are compared across recordings.
    pub timbre: Option<&'a Timbre>,
}

/// The [`Statistics`] of each block.
pub struct View {
    pub sums: Vec<Embedding>,
    seconds: Vec<f32>,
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

    /// The voiceprint is not yet [normalised](normalising).
    pub fn of_frames(self, span: Range<usize>, weighting: Weighting) -> Statistics {
        let moments = span.clone().step_by(HALF_STEP).map(|frame| self.activity.at(frame));
        let count = moments.len() as f32;
        let (clarity, odds) = moments.fold((0.0, 0.0), |sums, own| (sums.0 + own.clarity, sums.1 + own.overlap));
        let overlap = 1.0 / (1.0 + (-odds / count).exp());
        let weight = (clarity / count).powf(weighting.clarity_power) * (1.0 - weighting.overlap_discount * overlap);
        let scale = weight / FRAME_RATE as f32;
        let (seconds, mut sum) = (scale * span.len() as f32, [0.0; DIMENSIONS]);
        let (voice, rest) = sum.split_at_mut(voiceprint::DIMENSIONS);
        voice.copy_from_slice(&self.prints.sum(span.clone()).map(|sum| scale * sum));
        if let Some(timbre) = self.timbre {
            rest[..COEFFICIENTS].copy_from_slice(&timbre.mean(span).map(|mean| seconds * mean));
        }
        Statistics { sum, seconds }
    }
}

/// Noise and echo shorten a voiceprint, so each is multiplied by this factor, from the `mean` of those around it.
#[inline(always)]
pub fn normalising(mut mean: Embedding) -> f32 {
    mean[voiceprint::DIMENSIONS..].fill(0.0);
    (dot(&mean, &mean) / voiceprint::DIMENSIONS as f32).max(f32::EPSILON).sqrt().recip()
}

impl View {
    pub fn total(&self, blocks: Run) -> Statistics {
        let mut sum = [0.0; DIMENSIONS];
        vectorised!(for block in &self.sums[blocks.clone()] {
            sum.iter_mut().zip(block).for_each(|(sum, value)| *sum += value);
        });
        Statistics { sum, seconds: self.seconds[blocks].iter().sum() }
    }

    /// Calls `visit` for each block, with the mean over `reach` blocks on each side of it.
    #[inline(always)]
    fn slide(&self, reach: usize, mut visit: impl FnMut(usize, Embedding)) {
        let (mut window, mut total, mut seconds) = (0..0, [0.0; DIMENSIONS], 0.0);
        for block in 0..self.sums.len() {
            let next = block.saturating_sub(reach)..self.sums.len().min(block + reach + 1);
            for (moved, sign) in [(window.end..next.end, 1.0), (window.start..next.start, -1.0)] {
                for other in moved {
                    total.iter_mut().zip(&self.sums[other]).for_each(|(total, value)| *total += sign * value);
                    seconds += f64::from(sign * self.seconds[other]);
                }
            }
            window = next;
            let scale = 1.0 / (seconds as f32).max(f32::EPSILON);
            visit(block, total.map(|sum| scale * sum));
        }
    }

    fn normalised(mut self) -> Self {
        let mut scales = vec![0.0; self.sums.len()];
        vectorised!(self.slide(LENGTH_REACH, |block, mean| scales[block] = normalising(mean)));
        for (sum, scale) in self.sums.iter_mut().zip(scales) {
            sum[..voiceprint::DIMENSIONS].iter_mut().for_each(|value| *value *= scale);
        }
        self
    }

    /// With the timbre at this weight and less its mean over `reach` blocks on each side, and the voiceprint less the
    /// share `centring` of its own. What neighbours have in common is the room or the line, and without it similar
    /// voices point different ways.
    pub fn adapted(&self, timbre: f32, centring: f32, reach: usize) -> Self {
        let by_part = |voice: f32, timbre: f32| -> Embedding {
            std::array::from_fn(|i| if i < voiceprint::DIMENSIONS { voice } else { timbre })
        };
        let (weights, shares, mut sums) =
            (by_part(1.0, timbre), by_part(centring, 1.0), Vec::with_capacity(self.sums.len()));
        vectorised!(self.slide(reach, |block, mean| {
            let (own, seconds) = (&self.sums[block], self.seconds[block]);
            sums.push(std::array::from_fn(|i| weights[i] * (own[i] - seconds * shares[i] * mean[i])));
        }));
        Self { sums, seconds: self.seconds.clone() }
    }
}
