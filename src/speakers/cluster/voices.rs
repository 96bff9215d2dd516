//! Speakers as points among voiceprints, under the [objective](crate::speakers::objective).
//!
//! Resegmentation is a variational HMM (Diez, Burget and Matějka 2018) on hard labels: a block's expected log
//! likelihood is its dot product with the posterior mean of a speaker's voice.

use super::grid::BLOCK;
use super::observations::View;
use super::{Grid, Run, Segmentation, SpeakerModel, group, joined, labels_of, resegment, turns_of};
use crate::frontend::features::{FRAME_RATE, frames};
use crate::numeric::simd::Matrix;
use crate::selection::{Criterion, agglomerate};
use crate::speakers::objective::{Cost, DIMENSIONS, Plda, Speaker};
use crate::speakers::tuning::Tuning;
use rayon::prelude::*;
use serde::Deserialize;

/// Each start's longest segment, as a multiple of the tuned one. Where the starts disagree, the count is unsure.
const STARTS: [f64; 3] = [1.0, 1.4, 2.0];
/// The most steps of resegmentation between the merges of the search, and at the end.
const SEARCH_STEPS: usize = 1;
const FINAL_STEPS: usize = 3;

/// The search proposes clusters for the count to judge. It must keep people apart, and may split one.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The seconds in the longest segment. A longer one may hide a change that the detector missed.
    segment: f64,
    /// Of the [`View`].
    centring: f32,
    /// It makes only the merges that pay with the variances multiplied by this, and with no cost for a speaker.
    looseness: f32,
    /// From a dot product to nats, in resegmentation.
    block_weight: f32,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counting {
    /// Of the [`View`].
    timbre: f32,
    centring: f32,
    /// The seconds of speech on each side that give the centre of both views.
    pub reach: f64,
    /// A narrow band draws voices together, so on a telephone line the variances are multiplied by this.
    pub telephone: f32,
    /// A longer recording has more odd stretches to choose from, so as in BIC the cost of a speaker grows with its
    /// length: `length_cost` and `brief_cost` are multiplied by ln(1 + minutes of speech).
    speaker_cost: f32,
    length_cost: f32,
    brief_cost: f32,
    /// Under these seconds, a voiceprint tells the syllable more than the person.
    least: f32,
}

/// The objective on one view of the blocks.
struct Model {
    view: View,
    plda: Plda,
    cost: Cost,
}

impl Model {
    fn speaker(&self, turns: &[Run]) -> Speaker {
        Speaker::new(self.plda, self.cost, turns.iter().map(|run| self.view.total(run.clone())))
    }
}

pub struct VoiceSpeakers<'a> {
    grid: &'a Grid,
    search: Model,
    count: Model,
    tuning: Search,
}

impl<'a> VoiceSpeakers<'a> {
    /// `penalty` multiplies the variation that one person may have.
    pub fn new(grid: &'a Grid, blocks: View, telephone: bool, tuning: &Tuning, penalty: Option<f64>) -> Self {
        let (plda, Tuning { search, count, .. }) = (tuning.plda.loosened(penalty.unwrap_or(1.0) as f32), *tuning);
        let minutes = grid.blocks.last().map_or(0, |last| last.end) as f32 / (60.0 * FRAME_RATE as f32);
        let reach = frames(count.reach) / BLOCK;
        Self {
            grid,
            tuning: search,
            search: Model {
                view: blocks.adapted(0.0, search.centring, reach),
                plda: plda.loosened(search.looseness),
                cost: Cost::default(),
            },
            count: Model {
                view: blocks.adapted(count.timbre, count.centring, reach),
                plda: plda.loosened(if telephone { count.telephone } else { 1.0 }),
                cost: Cost {
                    each: count.speaker_cost + count.length_cost * minutes.ln_1p(),
                    brief: count.brief_cost * minutes.ln_1p(),
                    least: count.least,
                },
            },
        }
    }

    /// Resegments and makes the safe merges in turn, until none is left.
    fn searched(&self, segments: &[Run]) -> Vec<usize> {
        let mut labels = group(segments, self.criterion(), |turns| self.search.speaker(turns));
        loop {
            labels = self.resegmented(&labels, SEARCH_STEPS).labels;
            let speakers = turns_of(&labels);
            let tree = agglomerate(speakers.iter().map(|turns| self.search.speaker(turns)).collect(), self.criterion());
            if tree.count() == speakers.len() {
                return labels;
            }
            labels = labels_of(&joined(&speakers, &tree.labels(tree.count())));
        }
    }

    fn resegmented(&self, labels: &[usize], steps: usize) -> Segmentation {
        resegment(self.grid, self.search.view.sums.as_flattened(), labels, steps, |speakers| {
            let voices: Vec<_> = speakers.iter().map(|turns| self.search.speaker(turns).expected_voice()).collect();
            Some(Matrix::new(DIMENSIONS, voices.len(), |i, speaker| self.tuning.block_weight * voices[speaker][i]))
        })
    }
}

impl SpeakerModel for VoiceSpeakers<'_> {
    type Speaker = Speaker;

    fn criterion(&self) -> Criterion {
        Criterion::Evidence
    }

    fn temperature(&self) -> f64 {
        1.0
    }

    fn speaker(&self, turns: &[Run]) -> Speaker {
        self.count.speaker(turns)
    }

    fn oversplit(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        let longest = |factor: f64| frames(factor * self.tuning.segment).div_ceil(BLOCK);
        STARTS.par_iter().map(|&factor| self.searched(&self.grid.segments(cuts, longest(factor)))).collect()
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        self.resegmented(labels, FINAL_STEPS)
    }
}
