//! What each block says about its speaker: its embedding and its cepstral mean, weighted by how well it was heard.

use super::{Grid, Run};
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::embedding::{self, Embeddings};
use crate::frontend::features::{COEFFICIENTS, FRAME_RATE};
use crate::frontend::speech::Speech;
use crate::numeric::simd::vectorised;
use crate::speakers::cepstral_means::CepstralMeans;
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
    /// None where voices are compared across recordings.
    pub cepstral_means: Option<&'a CepstralMeans>,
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
        let (seconds, mut sum) = (scale * span.len() as f32, [0.0; DIMENSIONS]);
        let (voice, rest) = sum.split_at_mut(embedding::DIMENSIONS);
        voice.copy_from_slice(&self.embeddings.sum(span.clone()).map(|sum| scale * sum));
        if let Some(cepstral_means) = self.cepstral_means {
            rest[..COEFFICIENTS].copy_from_slice(&cepstral_means.mean(span).map(|mean| seconds * mean));
        }
        Statistics { sum, seconds }
    }
}

/// Noise and echo shorten an embedding, so each is multiplied by this factor, from the `mean` of those around it.
#[inline(always)]
pub fn normalising(mut mean: Vector) -> f32 {
    mean[embedding::DIMENSIONS..].fill(0.0);
    (dot(&mean, &mean) / embedding::DIMENSIONS as f32).max(f32::EPSILON).sqrt().recip()
}

impl View {
    pub fn total(&self, blocks: Run) -> Statistics {
        let mut sum = [0.0; DIMENSIONS];
        vectorised!(for block in &self.sums[blocks.clone()] {
            sum.iter_mut().zip(block).for_each(|(sum, value)| *sum += value);
        });
        Statistics { sum, seconds: self.seconds[blocks].iter().sum() }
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
        let square = |own: &Statistics| {
            let voice = &own.sum[..embedding::DIMENSIONS];
            inner(voice, voice) as f32 / own.seconds.max(f32::EPSILON)
        };
        let (mut all, mut squares, mut apart) = (Statistics::EMPTY, 0.0, 0.0);
        for turn in turns.iter().map(|turn| self.total(turn.clone())) {
            all.add(&turn, 1.0);
            (squares, apart) = (squares + turn.seconds * turn.seconds, apart + square(&turn));
        }
        let scatter = (apart / square(&all).max(f32::EPSILON) - 1.0).max(0.0);
        (all, squares, scatter)
    }

    /// Calls `visit` for each block, with the mean over `reach` blocks on each side of it.
    #[inline(always)]
    fn slide(&self, reach: usize, mut visit: impl FnMut(usize, Vector)) {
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
            sum[..embedding::DIMENSIONS].iter_mut().for_each(|value| *value *= scale);
        }
        self
    }

    /// With the cepstral mean at this weight and less its mean over `reach` blocks on each side, and the embedding less the
    /// share `centring` of its own. What neighbours have in common is the room or the line, and without it similar
    /// voices point different ways.
    pub fn adapted(&self, cepstral_means: f32, centring: f32, reach: usize) -> Self {
        let by_part = |voice: f32, cepstral_means: f32| -> Vector {
            std::array::from_fn(|i| if i < embedding::DIMENSIONS { voice } else { cepstral_means })
        };
        let (weights, shares, mut sums) =
            (by_part(1.0, cepstral_means), by_part(centring, 1.0), Vec::with_capacity(self.sums.len()));
        vectorised!(self.slide(reach, |block, mean| {
            let (own, seconds) = (&self.sums[block], self.seconds[block]);
            sums.push(std::array::from_fn(|i| weights[i] * (own[i] - seconds * shares[i] * mean[i])));
        }));
        Self { sums, seconds: self.seconds.clone() }
    }
}
