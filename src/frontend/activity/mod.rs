//! The activity network: for every 40 ms, whether one or two people speak, and how clearly.

mod input;
mod live;

pub use live::LiveActivity;

use super::features::LogMel;
use super::network::{Map, Network};
use crate::numeric::simd::vectorised;
use crate::progress::Progress;
use input::{Frame, normalised};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::LazyLock;

/// `scripts/networks/export.py` writes it.
pub static WEIGHTS: &[u8] = include_bytes!("weights.bin");
static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::load(WEIGHTS).expect("the weights fit the code"));

/// Frames from one [`Moment`] to the next. A step of the network gives two.
pub const HALF_STEP: usize = 4;
const STEP: usize = 2 * HALF_STEP;
/// Steps in one run of the network: enough that the context costs little, and few enough to stay in the cache.
const BATCH: usize = 256;

/// What the network hears in half a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment {
    /// The log odds that someone speaks, and that two do.
    pub speech: f32,
    pub overlap: f32,
    /// The speech's share of the power in the average band, from 0 to 1.
    pub clarity: f32,
}

impl Moment {
    fn new(&[speech, overlap, clarity]: &[f32; 3]) -> Self {
        Self { speech, overlap, clarity: 1.0 / (1.0 + (-clarity).exp()) }
    }
}

fn input(log_mel: &LogMel, frames: Range<isize>) -> Map {
    let values = vectorised!(normalised(log_mel, frames.clone())).into_flattened().into_flattened();
    Map { values, row_size: size_of::<Frame>() / size_of::<f32>(), first: frames.start, spacing: 1 }
}

#[derive(Default)]
pub struct Activity {
    pub moments: Vec<Moment>,
    /// The recording's frames.
    pub length: usize,
}

impl Activity {
    pub fn new(log_mel: &LogMel, progress: &Progress) -> Self {
        let halves = 2 * log_mel.len().div_ceil(STEP);
        let mut moments = vec![Moment::default(); halves];
        moments.par_chunks_mut(2 * BATCH).with_max_len(1).enumerate().for_each(|(batch, moments)| {
            if progress.is_cancelled() {
                return;
            }
            let first = batch * BATCH * STEP;
            let frames = NETWORK.field(first, first + moments.len() * HALF_STEP - STEP);
            let logits = NETWORK.run(input(log_mel, frames), log_mel.len());
            moments.iter_mut().zip(logits.as_chunks().0).for_each(|(moment, logits)| *moment = Moment::new(logits));
            progress.advance(moments.len() as f64 / halves as f64);
        });
        Self { moments, length: log_mel.len() }
    }

    /// The frames that are nearest to these moments.
    pub fn frames_of(&self, moments: Range<usize>) -> Range<usize> {
        let edge = |moment: usize| match moment == self.moments.len() {
            true => self.length,
            false => (moment * HALF_STEP).saturating_sub(HALF_STEP / 2).min(self.length),
        };
        edge(moments.start)..edge(moments.end)
    }

    /// The moment whose centre is nearest.
    pub fn at(&self, frame: usize) -> Moment {
        self.moments[((frame + HALF_STEP / 2) / HALF_STEP).min(self.moments.len() - 1)]
    }
}

#[cfg(test)]
impl Activity {
    /// With these log odds of speech and this clarity for so many moments each.
    pub fn of_runs(runs: &[(f32, f32, usize)]) -> Self {
        let run =
            |&(speech, clarity, count): &(f32, f32, usize)| vec![Moment { speech, overlap: -9.0, clarity }; count];
        let moments: Vec<Moment> = runs.iter().flat_map(run).collect();
        Self { length: moments.len() * HALF_STEP, moments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recording;
    use crate::testing::{assert_close, noise, sample, stored};

    #[test]
    fn the_output_matches_the_training_code() {
        let found = Activity::new(&sample().log_mel, &Progress::default());
        let json = include_str!("../../../fixtures/activity.json");
        let (moments, logits) = (stored(json, "moments"), stored(json, "logits"));
        assert_eq!((moments.len(), logits.len()), (8, 24));
        for (moment, logits) in moments.into_iter().map(|index| found.moments[index as usize]).zip(logits.chunks(3)) {
            assert_close(moment.speech, logits[0], 0.1);
            assert_close(moment.overlap, logits[1], 0.1);
            assert_close(moment.clarity, 1.0 / (1.0 + (-logits[2]).exp()), 0.02);
        }
    }

    #[test]
    fn neither_the_gain_nor_sound_more_than_0_7_s_ahead_changes_a_moment() {
        let samples = noise(1, 64_000, 0.1);
        let louder_later: Vec<f32> = (0..64_000).map(|i| samples[i] * if i < 32_000 { 0.01 } else { 1.0 }).collect();
        let [plain, changed] = [samples, louder_later].map(|samples| {
            Activity::new(&Recording::from_samples(&samples, 16_000).unwrap().log_mel, &Progress::default())
        });
        let moved = |frame: usize| (plain.at(frame).speech - changed.at(frame).speech).abs();
        assert!((0..=130).all(|frame| moved(frame) < 0.05));
        assert!((130..250).any(|frame| moved(frame) > 0.5));
    }
}
