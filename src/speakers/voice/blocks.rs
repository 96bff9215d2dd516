//! The voice of any part of one recording, in the form that other recordings can be compared with.

use super::{LEAST_SECONDS, Voice};
use crate::annotation::Timeline;
use crate::frontend::Summary;
use crate::frontend::embedding::across_occasions;
use crate::frontend::features::FRAME_RATE;
use crate::frontend::speech::Speech;
use crate::speakers::cluster::{Grid, Observations, Run, View};
use crate::speakers::objective::Statistics;
use crate::speakers::tuning::Tuning;
use crate::{Error, Result};
use std::collections::BTreeMap;

/// Unlike the views that clustering has, it is not centred on the recording.
pub struct BlockVoices(View);

impl BlockVoices {
    pub fn new(Summary { activity, embeddings, .. }: &Summary, grid: &Grid, speech: &Speech, tuning: &Tuning) -> Self {
        Self(Observations { activity, embeddings, cepstral_means: None }.of_blocks(grid, speech, tuning.blocks))
    }

    /// The voice of all the speech, if there is enough.
    pub fn of_all(summary: &Summary, tuning: &Tuning) -> Result<Voice> {
        let speech = Speech::by_network(&summary.activity, tuning.speech);
        let (grid, seconds) = (Grid::new(&speech, tuning.transitions), speech.frames.len() as f64 / FRAME_RATE);
        if seconds < LEAST_SECONDS {
            let remedy = format!("give at least {LEAST_SECONDS} s, and better 8 s");
            return Err(Error::unusable(format!("too little speech to compare ({seconds:.2} s)"), remedy));
        }
        Ok(Self::new(summary, &grid, &speech, tuning).voice(&[0..grid.blocks.len()]))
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
