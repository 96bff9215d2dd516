//! The voice of any part of one recording, in the form that other recordings can be compared with.

use super::{Conditions, Voice};
use crate::annotation::Timeline;
use crate::frontend::Summary;
use crate::frontend::speech::Speech;
use crate::speakers::cluster::{Grid, Observations, Opinion, Run, View};
use crate::speakers::tuning::{Tuning, Weighting};
use std::collections::BTreeMap;

/// The least speech that a voice is taken from.
pub const LEAST_SECONDS: f64 = 1.5;
const SNR: Weighting = Weighting { snr_power: 1.0, overlap_discount: 0.0 };

pub struct BlockVoices {
    embeddings: Embeddings,
    /// Of each block.
    snr: Vec<f32>,
    telephone: bool,
}

/// Unlike those that clustering has, they are not centred on the recording.
enum Embeddings {
    BuiltIn(View),
    Pretrained(String, Opinion),
}

impl BlockVoices {
    pub fn new(summary: &Summary, (grid, speech): (&Grid, &Speech), telephone: bool, tuning: &Tuning) -> Self {
        let Summary { activity, embeddings, .. } = summary;
        let view = Observations { activity, embeddings }.of_blocks(grid, speech, tuning.blocks);
        let snr = grid.blocks.iter().map(|block| SNR.of(activity, speech.span(block))).collect();
        Self { embeddings: Embeddings::BuiltIn(view), snr, telephone }
    }

    /// By the model of this name, in place of the built-in one.
    pub fn by(self, model: &str, opinion: Opinion) -> Self {
        Self { embeddings: Embeddings::Pretrained(model.into(), opinion), ..self }
    }

    /// None if nothing of them was heard.
    pub fn voice(&self, turns: &[Run]) -> Option<Voice> {
        let (snr, count) =
            (turns.iter().flat_map(|turn| &self.snr[turn.clone()]), turns.iter().map(Run::len).sum::<usize>());
        let noise = (1.0 - snr.sum::<f32>() / count as f32).clamp(0.0, 1.0);
        let conditions = (count > 0).then_some(Conditions { telephone: self.telephone, noise })?;
        match &self.embeddings {
            Embeddings::BuiltIn(view) => {
                let all = view.of_turns(turns).0;
                Some(Voice::built_in(&all.sum, all.seconds, conditions))
            }
            Embeddings::Pretrained(model, opinion) => {
                let heard = opinion.heard(turns);
                (heard.seconds > 0.0).then(|| Voice::new(model, &heard.sum, heard.seconds, conditions))
            }
        }
    }

    /// Each speaker's voice, from where they speak alone. One who never does has none.
    pub fn of_speakers(&self, timeline: &Timeline, grid: &Grid) -> BTreeMap<String, Voice> {
        let voice = |(label, turns): (&String, Vec<Run>)| Some((label.clone(), self.voice(&turns)?));
        timeline.labels().iter().zip(grid.turns_in(timeline)).filter_map(voice).collect()
    }
}
