//! The embedding network. It runs once over the recording, and the embedding of any span is the mean of its steps'.

mod level;
mod live;
mod occasions;

pub use live::LiveEmbeddings;
pub use occasions::{FAMILY, VERSION, across_occasions};

use super::activity::{Activity, HALF_STEP};
use super::features::{BANDS, LogMel};
use super::network::{Map, Network, ZERO, byte};
use crate::numeric::simd::{largest_magnitude, rounded, vectorised};
use level::{STEP, STRIDE};
use std::ops::Range;
use std::sync::LazyLock;

/// `scripts/training/quantise.py` writes it.
pub static WEIGHTS: &[u8] = include_bytes!("weights.bin");
static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::load(WEIGHTS, BANDS + 2 * MARGIN).expect("the weights fit the code"));

pub const DIMENSIONS: usize = 96;
/// The frames on each side of a stretch that its embeddings depend on, in whole steps.
pub const CONTEXT: usize = 40 + level::REACH * STEP;
/// Where the log odds of speech stay under this for so many steps on each side, no setting finds any.
const SILENT: f32 = -2.0;
const SILENT_REACH: usize = 2;
/// Fewer silent steps cost less than the context that a new run of the network needs.
const LEAST_SKIP: usize = 4;
/// The input is log power relative to the speech's level, floored, centred and scaled as in training.
const INPUT: [f32; 3] = [-14.0, -6.0, 3.0];
/// The zeros on each side of a frame's bands.
const MARGIN: usize = 2;

type Embedding = [f32; DIMENSIONS];

/// A step's embedding, in bytes of which 1 is worth `unit`. Rounding is a hundredth of how steps differ.
#[derive(Clone, Copy)]
struct Step {
    unit: f32,
    bytes: [i8; DIMENSIONS],
}

impl Step {
    /// The mean of two outputs of the network.
    #[inline(always)]
    fn new(pair: &[f32; 2 * DIMENSIONS]) -> Self {
        let ((first, second), mut mean, mut bytes) = (pair.split_at(DIMENSIONS), [0.0; DIMENSIONS], [0; DIMENSIONS]);
        for ((mean, first), second) in mean.iter_mut().zip(first).zip(second) {
            *mean = (first + second) / 2.0;
        }
        let unit = largest_magnitude(&mean).max(1e-20) / 127.0;
        for (byte, mean) in bytes.iter_mut().zip(&mean) {
            *byte = rounded(mean * unit.recip()) as i8;
        }
        Self { unit, bytes }
    }
}

/// The steps that were skipped as silence take no room.
#[derive(Clone, Default)]
pub struct Embeddings {
    /// Of each step among those that are kept.
    places: Vec<Option<u32>>,
    kept: Vec<Step>,
}

impl Embeddings {
    /// Of these frames, which begin on a step. `log_mel` and `activity` have their [`CONTEXT`], as far as the recording
    /// does. Plain silence is skipped, unless they are wanted `everywhere`.
    pub fn new(log_mel: &LogMel, activity: &Activity, frames: Range<usize>, everywhere: bool) -> Self {
        let levels = level::sliding(log_mel.energies(), activity);
        let may_speak = |&step: &usize| {
            let near = step.saturating_sub(SILENT_REACH)..levels.len().min(step + SILENT_REACH + 1);
            let moments = &activity.moments[near.start * STEP / HALF_STEP..near.end * STEP / HALF_STEP];
            everywhere || moments.iter().any(|moment| moment.speech > SILENT)
        };
        let steps = frames.start / STEP..frames.end.div_ceil(STEP);
        let (wanted, mut embeddings) = (Vec::from_iter(steps.clone().filter(may_speak)), Self::default());
        for run in wanted.chunk_by(|a, b| b - a <= LEAST_SKIP) {
            embeddings.places.resize(run[0] - steps.start, None);
            embeddings.extend(&Self::at_levels(log_mel, run[0]..run[run.len() - 1] + 1, &levels));
        }
        embeddings.places.resize(steps.len(), None);
        embeddings
    }

    /// With a level for every step of `log_mel`.
    fn at_levels(log_mel: &LogMel, steps: Range<usize>, levels: &[f32]) -> Self {
        let frames = NETWORK.field(steps.start * STEP, steps.end * STEP - STRIDE);
        Self::of_outputs(&NETWORK.run(&vectorised!(input(log_mel, frames, levels)), log_mel.len()))
    }

    fn of_outputs(outputs: &[f32]) -> Self {
        let mut steps = Vec::with_capacity(outputs.len() / (2 * DIMENSIONS));
        vectorised!(for pair in outputs.as_chunks().0 {
            steps.push(Step::new(pair));
        });
        Self::of_steps(steps)
    }

    fn of_steps(kept: Vec<Step>) -> Self {
        Self { places: (0..kept.len() as u32).map(Some).collect(), kept }
    }

    pub fn extend(&mut self, later: &Self) {
        self.places.extend(later.places.iter().map(|place| place.map(|place| place + self.kept.len() as u32)));
        self.kept.extend_from_slice(&later.kept);
    }

    /// Drops this many of the first frames, which are whole steps.
    pub fn forget(&mut self, frames: usize) {
        let count = self.places.drain(..frames / STEP).flatten().count();
        self.kept.drain(..count);
        self.places.iter_mut().flatten().for_each(|place| *place -= count as u32);
    }

    /// The sum over `frames` of their steps' embeddings.
    pub fn sum(&self, frames: Range<usize>) -> Embedding {
        let (mut total, mut frame) = ([0.0; DIMENSIONS], frames.start);
        vectorised!(while frame < frames.end {
            let count = frames.end.min((frame / STEP + 1) * STEP) - frame;
            if let Some(Step { unit, bytes }) = self.places[frame / STEP].map(|place| &self.kept[place as usize]) {
                total.iter_mut().zip(bytes).for_each(|(total, &byte)| *total += count as f32 * unit * f32::from(byte));
            }
            frame += count;
        });
        total
    }
}

/// The recording's first and last frames repeat beyond its ends.
#[inline(always)]
fn input(log_mel: &LogMel, frames: Range<isize>, levels: &[f32]) -> Map {
    let ([floor, centre, spread], first) = (INPUT, frames.start);
    let mut rows = vec![[ZERO; BANDS + 2 * MARGIN]; frames.len()];
    for (row, frame) in rows.iter_mut().zip(frames) {
        let frame = (frame.max(0) as usize).min(log_mel.len() - 1);
        let level = levels[frame / STEP];
        for (value, band) in row[MARGIN..].iter_mut().zip(log_mel.frame(frame)) {
            *value = byte(((band - level).max(floor) - centre) * spread.recip());
        }
    }
    Map { values: rows.into_flattened(), first }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, assert_within_rounding, pattern, sample, stored};

    const STORED: &str = include_str!("../../../fixtures/embedding.json");

    #[test]
    fn the_output_matches_the_training_code() {
        let log_mel = sample().log_mel;
        let levels = vec![stored(STORED, "level")[0] as f32; log_mel.len().div_ceil(STEP)];
        let found = Embeddings::at_levels(&log_mel, 0..levels.len(), &levels);
        let found =
            stored(STORED, "steps").into_iter().map(|step| STEP * step as usize).flat_map(|at| found.sum(at..at + 1));
        assert_within_rounding(&Vec::from_iter(found), &stored(STORED, "outputs"), stored(STORED, "rounding")[0]);
    }

    #[test]
    fn the_same_bytes_give_the_same_outputs_as_in_numpy() {
        let frames = NETWORK.field(800, 800);
        let input = Map { values: pattern(frames.len(), BANDS + 2 * MARGIN), first: frames.start };
        let (found, expected) = (NETWORK.run(&input, 2000), stored(STORED, "pattern"));
        assert_eq!(found.len(), expected.len());
        found.into_iter().zip(expected).for_each(|(a, b)| assert_close(a, b, 1e-4));
    }

    #[test]
    fn a_sum_takes_each_frames_step() {
        let embeddings =
            Embeddings::of_steps([1.0, 10.0, 100.0].map(|unit| Step { unit, bytes: [1; DIMENSIONS] }).to_vec());
        assert_eq!(embeddings.sum(6..19)[0], 2.0 + 80.0 + 300.0);
    }
}
