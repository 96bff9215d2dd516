//! The built-in network: for every 40 ms, a voiceprint and the odds that someone speaks.
//!
//! It runs once over the recording. The voiceprint of any longer span is the mean of its steps' voiceprints.

mod network;

pub use network::WEIGHTS;

use crate::frontend::features::{BANDS, LogMel};
use crate::numeric::simd::vectorised;
use crate::progress::Progress;
use network::{CONTEXT, Frame, MARGIN, Network, STRIDE};
use rayon::prelude::*;
use std::ops::Range;

pub const DIMENSIONS: usize = 96;
/// Steps in one run of the network: enough that the context costs little, and few enough to stay in the cache.
const BATCH: usize = 384;
/// The input is log power relative to the speech's level, floored, centred and scaled as in training.
const INPUT: [f32; 3] = [-14.0, -6.0, 3.0];

pub struct Voiceprints {
    voices: Vec<[f32; DIMENSIONS]>,
    /// The log odds of speech.
    speech: Vec<f32>,
    /// The mean log energy of the loud frames.
    pub level: f32,
    /// The variance between speakers in each dimension, where 1.3 s of one speaker vary by 1.
    pub spread: f32,
}

impl Voiceprints {
    /// `loud` are the frames that rise above the noise. They set the level, and a stretch with none is skipped.
    pub fn new(log_mel: &LogMel, loud: &[usize], progress: &Progress) -> Self {
        let total: f64 = loud.iter().map(|&frame| f64::from(log_mel.energies()[frame])).sum();
        Self::at_level(log_mel, (total / loud.len() as f64) as f32, loud, progress)
    }

    fn at_level(log_mel: &LogMel, level: f32, loud: &[usize], progress: &Progress) -> Self {
        let steps = step_of(log_mel.len().saturating_sub(1)) + 1;
        let (mut voices, mut speech) = (vec![[0.0; DIMENSIONS]; steps], vec![f32::MIN; steps]);
        let network = Network::shared();
        voices.par_chunks_mut(BATCH).zip(speech.par_chunks_mut(BATCH)).with_max_len(1).enumerate().for_each(
            |(batch, (voices, speech))| {
                let first = batch * BATCH * STRIDE;
                let frames = first..first + (voices.len() - 1) * STRIDE + 2 * CONTEXT + 1;
                let next_loud = loud.get(loud.partition_point(|&frame| frame + CONTEXT < frames.start));
                if next_loud.is_some_and(|frame| frame + CONTEXT < frames.end) && !progress.is_cancelled() {
                    network.run(vectorised!(input(log_mel, frames, level)), voices, speech);
                }
                progress.advance(voices.len() as f64 / steps as f64);
            },
        );
        Self { voices, speech, level, spread: network.spread }
    }

    /// The log odds that someone speaks in a frame.
    pub fn log_odds(&self, frame: usize) -> f32 {
        self.speech[step_of(frame)]
    }

    /// The sum over `frames` of their steps' voiceprints.
    pub fn sum(&self, frames: impl Iterator<Item = usize>) -> [f32; DIMENSIONS] {
        let mut total = [0.0; DIMENSIONS];
        vectorised!(for frame in frames {
            total.iter_mut().zip(&self.voices[step_of(frame)]).for_each(|(total, value)| *total += value);
        });
        total
    }
}

/// The step whose centre is nearest.
fn step_of(frame: usize) -> usize {
    (frame + STRIDE / 2) / STRIDE
}

/// `frames` are counted from [`CONTEXT`] before the recording. Its first and last frames repeat beyond its ends.
#[inline(always)]
fn input(log_mel: &LogMel, frames: Range<usize>, level: f32) -> Vec<Frame> {
    let ([floor, centre, spread], mut input) = (INPUT, vec![[0.0; BANDS + 2 * MARGIN]; frames.len()]);
    for (input, frame) in input.iter_mut().zip(frames) {
        for (value, band) in
            input[MARGIN..].iter_mut().zip(log_mel.frame(frame.saturating_sub(CONTEXT).min(log_mel.len() - 1)))
        {
            *value = ((band - level).max(floor) - centre) / spread;
        }
    }
    input
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::speech::Speech;
    use crate::testing::{assert_close, sample, stored};

    #[test]
    fn the_output_matches_the_training_code() {
        let (log_mel, json) = (sample().log_mel, include_str!("../../../fixtures/voiceprint.json"));
        let found = Voiceprints::at_level(
            &log_mel,
            stored(json, "level")[0] as f32,
            &Speech::by_level(&log_mel).frames,
            &Progress::default(),
        );
        let (voices, speech) = (stored(json, "voices"), stored(json, "speech"));
        assert_eq!((voices.len(), speech.len()), (6 * DIMENSIONS, 6));
        for (i, step) in stored(json, "steps").into_iter().enumerate() {
            assert_close(found.speech[step as usize], speech[i], 0.05);
            found.voices[step as usize]
                .iter()
                .zip(&voices[i * DIMENSIONS..])
                .for_each(|(&a, &b)| assert_close(a, b, 0.05));
        }
    }
}
