//! The voiceprint network. It runs once over the recording, and the voiceprint of any span is the mean of its steps'.

mod level;
mod live;
mod occasions;

pub use live::LiveVoiceprints;
pub use occasions::{across_occasions, version};

use super::activity::Activity;
use super::features::{BANDS, LogMel};
use super::network::{Map, Network};
use super::speech::Speech;
use crate::numeric::simd::vectorised;
use crate::progress::Progress;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::LazyLock;

pub static WEIGHTS: &[u8] = include_bytes!("weights.bin");
static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::load(WEIGHTS).expect("the weights fit the code"));

pub const DIMENSIONS: usize = 96;
/// Frames from one output of the network to the next, and from one kept voiceprint, the mean of two, to the next.
const STRIDE: usize = 4;
const STEP: usize = 2 * STRIDE;
/// Steps in one run of the network: enough that the context costs little, and few enough to stay in the cache.
const BATCH: usize = 192;
/// The input is log power relative to the speech's level, floored, centred and scaled as in training.
const INPUT: [f32; 3] = [-14.0, -6.0, 3.0];
/// The zeros on each side of a frame's bands.
const MARGIN: usize = 2;

type Voiceprint = [f32; DIMENSIONS];

#[derive(Clone, Default)]
pub struct Voiceprints(Vec<Voiceprint>);

impl Voiceprints {
    /// A long stretch without `speech` is skipped.
    pub fn new(log_mel: &LogMel, speech: &Speech, activity: &Activity, progress: &Progress) -> Self {
        Self::at_levels(log_mel, speech, &level::sliding(log_mel.energies(), speech, activity), progress)
    }

    /// With a level for every step.
    fn at_levels(log_mel: &LogMel, speech: &Speech, levels: &[f32], progress: &Progress) -> Self {
        let mut voices = vec![[0.0; DIMENSIONS]; levels.len()];
        voices.par_chunks_mut(BATCH).with_max_len(1).enumerate().for_each(|(batch, voices)| {
            let first = batch * BATCH * STEP;
            let frames = NETWORK.field(first, first + voices.len() * STEP - STRIDE);
            let next = speech.frames.get(speech.frames.partition_point(|&frame| (frame as isize) < frames.start));
            if next.is_some_and(|&frame| (frame as isize) < frames.end) && !progress.is_cancelled() {
                let outputs = NETWORK.run(vectorised!(input(log_mel, frames, levels)), log_mel.len());
                voices.iter_mut().zip(outputs.as_chunks().0).for_each(|(voice, pair)| *voice = mean(pair));
            }
            progress.advance(voices.len() as f64 / levels.len() as f64);
        });
        Self(voices)
    }

    pub fn extend(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }

    /// Drops this many of the first frames, which are whole steps.
    pub fn forget(&mut self, frames: usize) {
        self.0.drain(..frames / STEP);
    }

    /// The sum over `frames` of their steps' voiceprints.
    pub fn sum(&self, frames: Range<usize>) -> Voiceprint {
        let (mut total, mut frame) = ([0.0; DIMENSIONS], frames.start);
        vectorised!(while frame < frames.end {
            let count = frames.end.min((frame / STEP + 1) * STEP) - frame;
            total.iter_mut().zip(&self.0[frame / STEP]).for_each(|(total, value)| *total += count as f32 * value);
            frame += count;
        });
        total
    }
}

fn mean(pair: &[f32; 2 * DIMENSIONS]) -> Voiceprint {
    std::array::from_fn(|i| (pair[i] + pair[DIMENSIONS + i]) / 2.0)
}

/// The recording's first and last frames repeat beyond its ends.
#[inline(always)]
fn input(log_mel: &LogMel, frames: Range<isize>, levels: &[f32]) -> Map {
    let ([floor, centre, spread], first) = (INPUT, frames.start);
    let mut rows = vec![[0.0; BANDS + 2 * MARGIN]; frames.len()];
    for (row, frame) in rows.iter_mut().zip(frames) {
        let frame = (frame.max(0) as usize).min(log_mel.len() - 1);
        let level = levels[frame / STEP];
        for (value, band) in row[MARGIN..].iter_mut().zip(log_mel.frame(frame)) {
            *value = ((band - level).max(floor) - centre) / spread;
        }
    }
    Map { values: rows.into_flattened(), row_size: BANDS + 2 * MARGIN, first, spacing: 1 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, sample, stored};

    #[test]
    fn the_output_matches_the_training_code() {
        let (log_mel, json) = (sample().log_mel, include_str!("../../../fixtures/voiceprint.json"));
        let levels = vec![stored(json, "level")[0] as f32; log_mel.len().div_ceil(STEP)];
        let found = Voiceprints::at_levels(&log_mel, &Speech::by_level(&log_mel), &levels, &Progress::default());
        let (steps, voices) = (stored(json, "steps"), stored(json, "voices"));
        assert_eq!((steps.len(), voices.len()), (4, 4 * DIMENSIONS));
        for (step, voice) in steps.into_iter().zip(voices.chunks(DIMENSIONS)) {
            found.0[step as usize].iter().zip(voice).for_each(|(&a, &b)| assert_close(a, b, 0.05));
        }
    }

    #[test]
    fn a_sum_takes_each_frames_step() {
        let prints = Voiceprints([1.0, 10.0, 100.0].map(|value| [value; DIMENSIONS]).to_vec());
        assert_eq!(prints.sum(6..19)[0], 2.0 + 80.0 + 300.0);
    }
}
