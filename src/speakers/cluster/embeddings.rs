//! Speakers as points among embeddings, under the [objective](crate::speakers::objective).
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
use crate::speakers::tuning::{Search, Tuning};
use rayon::prelude::*;

/// Each start's longest segment, as a multiple of the tuned one. Where the starts disagree, the count is unsure.
const STARTS: [f64; 3] = [1.0, 1.4, 2.0];
/// The most steps of resegmentation between the merges of the search, and at the end.
const SEARCH_STEPS: usize = 1;
const FINAL_STEPS: usize = 3;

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

pub struct EmbeddingSpeakers<'a> {
    grid: &'a Grid,
    search: Model,
    count: Model,
    tuning: Search,
}

impl<'a> EmbeddingSpeakers<'a> {
    /// `penalty` multiplies the variation that one person may have.
    pub fn new(grid: &'a Grid, blocks: View, telephone: bool, tuning: &Tuning, penalty: Option<f64>) -> Self {
        let (plda, Tuning { search, count, .. }) = (tuning.plda.scaled(penalty.unwrap_or(1.0) as f32), *tuning);
        let minutes = grid.blocks.last().map_or(0, |last| last.end) as f32 / (60.0 * FRAME_RATE as f32);
        let reach = frames(count.reach) / BLOCK;
        Self {
            grid,
            tuning: search,
            search: Model {
                view: blocks.adapted(0.0, search.centring, reach),
                plda: plda.scaled(search.variance_scale),
                cost: Cost::default(),
            },
            count: Model {
                view: blocks.adapted(count.cepstral_means, count.centring, reach),
                plda: plda.scaled(if telephone { count.telephone } else { 1.0 }),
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

impl SpeakerModel for EmbeddingSpeakers<'_> {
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

    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        let longest = |factor: f64| frames(factor * self.tuning.segment).div_ceil(BLOCK);
        STARTS.par_iter().map(|&factor| self.searched(&self.grid.segments(cuts, longest(factor)))).collect()
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        self.resegmented(labels, FINAL_STEPS)
    }
}
