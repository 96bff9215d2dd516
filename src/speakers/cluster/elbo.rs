//! Speakers as Gaussian shifts in two streams, found by the variational HMM and merged by the ELBO.
//!
//! The voiceprint hears the voice, and the cepstra also the microphone and the seat. The HMM takes a speaker's blocks
//! to be independent, which places boundaries well but splits anyone who talks for long. So the last merges are
//! judged with offsets for turns and clusters, under which evidence saturates.

use super::prior::Prior;
use super::speaker::{Speaker, Weights};
use super::variational::{State, Term};
use super::{Grid, Run, SpeakerModel, Stream, group, joined, labels_of, turns_of};
use crate::selection::{Criterion, agglomerate};

/// How the streams enter the HMM's objective.
const CEPSTRA_IN_SEARCH: Weights = Weights { tempering: 0.11, weight: 0.95, turn_offset: 0.0, cluster_offset: 0.0 };
const VOICES_IN_SEARCH: Weights = Weights { tempering: 0.25, weight: 0.3, turn_offset: 0.0, cluster_offset: 0.0 };
/// How they enter the last merges.
const CEPSTRA_IN_COUNT: Weights = Weights { tempering: 0.2, weight: 0.17, turn_offset: 0.1, cluster_offset: 3.5 };
const VOICES_IN_COUNT: Weights = Weights { tempering: 0.18, weight: 0.11, turn_offset: 0.021, cluster_offset: 0.043 };
/// Fitted on simulated recordings.
const TEMPERATURE: f64 = 1.2;
/// The most variational steps: from the segments, after a trial merge, and once the count is settled.
const FIRST_STEPS: usize = 8;
const TRIAL_STEPS: usize = 3;
const FINAL_STEPS: usize = 2;

pub struct ShiftSpeakers<'a> {
    grid: &'a Grid,
    search: [(&'a Stream, Weights); 2],
    count: [(&'a Stream, Weights); 2],
}

impl<'a> ShiftSpeakers<'a> {
    /// `penalty` multiplies every KL term.
    pub fn new(grid: &'a Grid, cepstra: &'a Stream, voices: &'a Stream, penalty: f64) -> Self {
        let both = |first: Weights, second: Weights| {
            [(cepstra, first.penalised(penalty)), (voices, second.penalised(penalty))]
        };
        let (search, count) = (both(CEPSTRA_IN_SEARCH, VOICES_IN_SEARCH), both(CEPSTRA_IN_COUNT, VOICES_IN_COUNT));
        Self { grid, search, count }
    }

    /// A speaker as the HMM sees one, with these turns fixed.
    fn candidate(&self, turns: &[Run]) -> Speaker {
        Speaker::new(&self.search, turns, None)
    }

    fn inferred(&self, labels: &[usize], steps: usize) -> State {
        let terms = self.search.map(|(stream, Weights { tempering, weight, .. })| Term { stream, tempering, weight });
        State::new(labels).converged(&terms, self.grid, steps)
    }
}

impl SpeakerModel for ShiftSpeakers<'_> {
    type Speaker = Speaker;

    fn criterion(&self) -> Criterion {
        Criterion::Elbo
    }

    fn temperature(&self) -> f64 {
        TEMPERATURE
    }

    fn speaker(&self, turns: &[Run]) -> Speaker {
        Speaker::new(&self.count, turns, Some(Prior::new(self.grid.blocks.len())))
    }

    fn oversplit(&self, segments: &[Run]) -> Vec<usize> {
        let mut state = self.inferred(&group(segments, Criterion::Elbo, |turns| self.candidate(turns)), FIRST_STEPS);
        loop {
            let labels = state.labels();
            let speakers = turns_of(&labels);
            if speakers.len() == 1 {
                return labels;
            }
            // Every merge that pays as the labels stand, or else the nearest to paying, which may once they move.
            let tree = agglomerate(speakers.iter().map(|turns| self.candidate(turns)).collect(), Criterion::Elbo);
            let merged = joined(&speakers, &tree.labels(tree.count().min(speakers.len() - 1)));
            let trial = self.inferred(&labels_of(&merged), TRIAL_STEPS);
            if Criterion::Elbo.score(&trial) <= Criterion::Elbo.score(&state) {
                return labels;
            }
            state = trial;
        }
    }

    fn resegment(&self, labels: &[usize]) -> Vec<usize> {
        self.inferred(labels, FINAL_STEPS).labels()
    }
}
