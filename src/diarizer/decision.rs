//! The stages that ask the model of speakers, whichever it is: clustering, the count, the turns and their confidence.

use super::{Change, Count};
use crate::annotation::{Span, Timeline};
use crate::frontend::features::frame_time;
use crate::frontend::speech::Speech;
use crate::selection::Cluster;
use crate::speakers::cluster::{Grid, Outcome, Run, SpeakerModel, decide, runs};
use crate::speakers::confidence::Confidence;
use crate::speakers::turns::Labelled;
use rayon::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;
use tracing::info_span;

pub struct Question<'a> {
    pub grid: &'a Grid,
    pub speech: &'a Speech,
    /// The speech frames at which the speaker may change.
    pub cuts: &'a [usize],
    pub counts: &'a RangeInclusive<usize>,
    /// Turns that are only to be judged.
    pub given: Option<&'a Timeline>,
    pub to_turns: &'a dyn Fn(&[Labelled]) -> Timeline,
}

pub struct Decision {
    pub timeline: Timeline,
    pub posterior: Vec<Count>,
    pub changes: Vec<Change>,
    pub confidence: Confidence,
}

impl Question<'_> {
    pub fn ask(&self, model: &impl SpeakerModel) -> Decision {
        let (timeline, posterior, changes) = match self.given {
            Some(given) => (given.clone(), vec![(given.speakers(), 1.0)], scored(given, &[], Vec::new())),
            None => self.cluster(model),
        };
        let confidence = info_span!("confidence").in_scope(|| Confidence::new(model, &timeline, self.grid));
        let posterior = posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect();
        Decision { timeline, posterior, changes, confidence }
    }

    fn cluster(&self, model: &impl SpeakerModel) -> (Timeline, Vec<(usize, f64)>, Vec<Change>) {
        let starts = info_span!("clustering").in_scope(|| model.oversplit(self.cuts));
        let Outcome { labels, posterior } = info_span!("count").in_scope(|| decide(model, &starts, self.counts));
        let _stage = info_span!("turns").entered();
        let turns: Vec<Run> = runs(&labels).map(|(_, run)| run).collect();
        let score = |pair: &[Run]| {
            model.speaker(&pair[..1]).split_gain(&model.speaker(&pair[1..]), model.criterion()).unwrap_or(0.0)
        };
        let blocks: Vec<Labelled> = self.grid.blocks.iter().map(|block| self.speech.span(block)).zip(labels).collect();
        let timeline = (self.to_turns)(&blocks);
        let changes = scored(&timeline, &blocks, turns.par_windows(2).map(score).collect());
        (timeline, posterior, changes)
    }
}

/// Each change with the score of the nearest one between `blocks`, or with 0 if only the overlap model heard it.
fn scored(timeline: &Timeline, blocks: &[Labelled], scores: Vec<f64>) -> Vec<Change> {
    let gaps = blocks.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    let gaps: Vec<Span> = gaps.map(|pair| frame_time(pair[0].0.end)..frame_time(pair[1].0.start)).collect();
    let change = |time: Duration| {
        let distance = |&index: &usize| gaps[index].start.saturating_sub(time) + time.saturating_sub(gaps[index].end);
        let next = gaps.partition_point(|gap| gap.end < time);
        let nearest = (next.saturating_sub(1)..gaps.len().min(next + 1)).min_by_key(distance);
        let score = nearest.filter(|index| distance(index) <= Duration::from_secs(1)).map(|index| scores[index]);
        Change { time, score: score.unwrap_or(0.0) }
    };
    timeline.changes().map(|turn| change(turn.start)).collect()
}
