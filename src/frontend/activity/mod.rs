//! The activity network: for every 40 ms, whether one or two people speak, and how clearly.

mod input;
mod live;

pub use input::HALF_STEP;
pub use live::LiveActivity;

use super::features::LogMel;
use super::network::{Map, Network};
use crate::numeric::simd::vectorised;
use input::{Frame, normalised};
use std::ops::Range;
use std::sync::LazyLock;

/// `scripts/training/quantise.py` writes it.
pub static WEIGHTS: &[u8] = include_bytes!("weights.bin");
static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::load(WEIGHTS, size_of::<Frame>()).expect("the weights fit the code"));

const STEP: usize = 2 * HALF_STEP;
/// The frames before and after a stretch that its moments depend on, in whole steps.
pub const CONTEXT: [usize; 2] = [384, 64];

/// What the network hears in half a step.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Moment {
    /// The log odds that someone speaks, and that two do.
    pub speech: f32,
    pub overlap: f32,
    /// The speech's share of the power in the average band, from 0 to 1.
    pub snr: f32,
}

impl Moment {
    fn new(&[speech, overlap, snr]: &[f32; 3]) -> Self {
        Self { speech, overlap, snr: 1.0 / (1.0 + (-snr).exp()) }
    }
}

fn input(log_mel: &LogMel, frames: Range<isize>) -> Map {
    Map { first: frames.start, values: vectorised!(normalised(log_mel, frames)).into_flattened().into_flattened() }
}

#[derive(Default)]
pub struct Activity {
    pub moments: Vec<Moment>,
    /// The recording's frames.
    pub length: usize,
}

impl Activity {
    /// Of these frames, which begin on a step. `log_mel` has their [`CONTEXT`], as far as the recording does.
    pub fn new(log_mel: &LogMel, frames: Range<usize>) -> Self {
        let field = NETWORK.field(frames.start, (frames.end - 1) / STEP * STEP);
        let logits = NETWORK.run(&input(log_mel, field), log_mel.len());
        Self { moments: logits.as_chunks().0.iter().map(Moment::new).collect(), length: frames.len() }
    }

    pub fn append(&mut self, later: &Self) {
        self.moments.extend_from_slice(&later.moments);
        self.length += later.length;
    }

    /// Of these frames, which begin on a step.
    pub fn part(&self, frames: Range<usize>) -> Self {
        let moments = self.moments[frames.start / HALF_STEP..2 * frames.end.div_ceil(STEP)].to_vec();
        Self { moments, length: frames.len() }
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
    /// With these log odds of speech and this SNR for so many moments each.
    pub fn of_runs(runs: &[(f32, f32, usize)]) -> Self {
        let run = |&(speech, snr, count): &(f32, f32, usize)| vec![Moment { speech, overlap: -9.0, snr }; count];
        let moments: Vec<Moment> = runs.iter().flat_map(run).collect();
        Self { length: moments.len() * HALF_STEP, moments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recording;
    use crate::testing::{assert_close, assert_within_rounding, noise, pattern, sample, stored};

    const STORED: &str = include_str!("../../../fixtures/activity.json");

    fn whole(log_mel: &LogMel) -> Activity {
        Activity::new(log_mel, 0..log_mel.len())
    }

    #[test]
    fn the_output_matches_the_training_code() {
        let (found, logits) = (whole(&sample().log_mel), stored(STORED, "outputs"));
        let outputs: [fn(&Moment) -> f32; 3] =
            [|own| own.speech, |own| own.overlap, |own| (own.snr / (1.0 - own.snr)).ln()];
        for (index, (output, rounding)) in outputs.into_iter().zip(stored(STORED, "rounding")).enumerate() {
            let found: Vec<f32> = found.moments.iter().step_by(5).map(output).collect();
            assert_within_rounding(&found, &Vec::from_iter(logits.iter().copied().skip(index).step_by(3)), rounding);
        }
    }

    #[test]
    fn the_same_bytes_give_the_same_outputs_as_in_numpy() {
        let frames = NETWORK.field(800, 808);
        let input = Map { values: pattern(frames.len(), size_of::<Frame>()), first: frames.start };
        let (found, expected) = (NETWORK.run(&input, 2000), stored(STORED, "pattern"));
        assert_eq!((found.len(), expected.len()), (12, 12));
        found.into_iter().zip(expected).for_each(|(a, b)| assert_close(a, b, 1e-4));
    }

    #[test]
    fn neither_the_gain_nor_sound_more_than_0_7_s_ahead_changes_a_moment() {
        let samples = noise(1, 64_000, 0.1);
        let [plain, louder_later, quiet] = [[1.0, 1.0], [0.01, 1.0], [0.01, 0.01]].map(|gains| {
            let samples: Vec<f32> = (0..64_000).map(|i| samples[i] * gains[i / 32_000]).collect();
            whole(&Recording::from_samples(&samples, 16_000).unwrap().log_mel)
        });
        // The gain moves a few inputs to the next byte, which rounds all later sums anew.
        let (plain, same): (Vec<f32>, Vec<f64>) =
            (0..390).map(|at| (plain.at(at).speech, f64::from(quiet.at(at).speech))).unzip();
        assert_within_rounding(&plain, &same, stored(STORED, "rounding")[0]);
        assert!((0..=130).all(|frame| louder_later.at(frame) == quiet.at(frame)));
        assert!((130..250).any(|frame| (louder_later.at(frame).speech - quiet.at(frame).speech).abs() > 0.5));
    }
}
