//! The voice of any part of one recording, in the form that other recordings can be compared with.

use super::Voice;
use crate::annotation::Timeline;
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::across_occasions;
use crate::frontend::{Needs, Recording, Summary};
use crate::progress::Progress;
use crate::speakers::cluster::{Grid, Observations, Run, View};
use crate::speakers::objective::Statistics;
use crate::speakers::tuning::Tuning;
use std::collections::BTreeMap;

/// Unlike the views that clustering has, it is not centred on the recording.
pub struct BlockVoices(View);

impl BlockVoices {
    pub fn new(heard: Observations, grid: &Grid, speech: &Speech, tuning: &Tuning) -> Self {
        Self(Observations { timbre: None, ..heard }.of_blocks(grid, speech, tuning.blocks))
    }

    /// Runs the networks for this alone.
    pub fn of(recording: &Recording) -> (Self, Grid) {
        let (needs, tuning) = (Needs { prints: true, ..Needs::default() }, Tuning::built_in());
        let Summary { activity, prints, .. } = &recording.summary(needs, &Progress::default());
        let speech = Speech::by_network(activity, tuning.speech);
        let grid = Grid::new(&speech, tuning.transitions);
        (Self::new(Observations { activity, prints, timbre: None }, &grid, &speech, tuning), grid)
    }

    pub fn voice(&self, turns: &[Run]) -> Voice {
        let mut all = Statistics::EMPTY;
        turns.iter().for_each(|turn| all.add(&self.0.total(turn.clone()), 1.0));
        Voice::new(across_occasions(std::array::from_fn(|i| all.sum[i])), all.seconds.max(f32::EPSILON))
    }

    /// Each speaker's voice, from where they speak alone. One who never does has none.
    pub fn of_speakers(&self, timeline: &Timeline, grid: &Grid) -> BTreeMap<String, Voice> {
        let voice = |(label, spans): (&str, Vec<_>)| {
            let runs: Vec<Run> = spans.iter().map(|span| grid.within(span)).filter(|run| !run.is_empty()).collect();
            (!runs.is_empty()).then(|| (label.to_owned(), self.voice(&runs)))
        };
        timeline.without_overlap().by_label().into_iter().filter_map(voice).collect()
    }
}
