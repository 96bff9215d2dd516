//! Speakers on a stream. Each new block is predicted from the past, by a known speaker or by a new one.
//!
//! It follows the same steps as a recording, each on the latest seconds alone: [`window`] finds the speech and its
//! blocks, [`clusters`] keeps too many clusters and groups them into people, and [`labels`] says what each is called.
//! All three may change their minds, until a moment's turn has been given out.

mod clusters;
mod labels;
mod past;
mod window;

pub use labels::Labels;

use super::overlap::fast::second_speakers;
use super::tuning::Tuning;
use super::turns::{Labelled, assemble};
use super::voice::Conditions;
use crate::annotation::Span;
use crate::frontend::features::{frame_time, frames_in};
use crate::frontend::stream::Update;
use clusters::Clusters;
use labels::Who;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;
use window::Window;

/// Follows the speakers of one channel.
pub struct Tracker {
    tuning: Tuning,
    finds_overlap: bool,
    window: Window,
    clusters: Clusters,
    /// Everything before this has been given out.
    decided: Duration,
}

impl Tracker {
    /// `penalty` multiplies the variation that one person may have.
    pub fn new(tuning: &Tuning, penalty: Option<f64>, finds_overlap: bool) -> Self {
        let tuning = Tuning { plda: tuning.plda.scaled(penalty.unwrap_or(1.0) as f32), ..*tuning };
        Self {
            tuning,
            finds_overlap,
            window: Window::default(),
            clusters: Clusters::new(&tuning),
            decided: Duration::ZERO,
        }
    }

    /// Takes what was newly heard, and gives the turns from the last call's `horizon` to this one's, with their labels.
    pub fn advance(&mut self, heard: &Update, horizon: Duration, labels: &mut Labels) -> Vec<(Span, usize)> {
        let blocks = self.window.extend(heard, &self.tuning);
        let conditions = Conditions { telephone: heard.telephone, noise: 1.0 - self.window.usual_snr() };
        self.clusters.extend(blocks, conditions, labels.are_too_few());
        let due = self.decided..horizon.max(self.decided);
        let turns = self.decide(&due, labels);
        self.decided = due.end;
        self.window.forget(frames_in(&due).end);
        self.clusters.settle(frames_in(&due).end);
        turns
    }

    fn decide(&mut self, due: &Span, labels: &mut Labels) -> Vec<(Span, usize)> {
        // Each cluster is asked for once, and those that have the same answer go by the first of them.
        let (mut answers, origin) = (BTreeMap::<usize, Who>::new(), self.window.origin());
        let mut who = |cluster: usize| *answers.entry(cluster).or_insert_with(|| labels.who(&self.clusters, cluster));
        let mut people: Vec<Who> = Vec::new();
        let mut number = |who: Who| {
            people.iter().position(|&other| other == who).unwrap_or_else(|| {
                people.push(who);
                people.len() - 1
            })
        };
        let near = |frames: Range<usize>| Some((self.clusters.nearest(origin + frames.start, |_| true)?, frames));
        let spans: Vec<Labelled> =
            self.window.pieces().filter_map(near).map(|(cluster, frames)| (frames, number(who(cluster)))).collect();

        let offset = frame_time(origin) - frame_time(0);
        let firsts = assemble(spans.clone(), self.tuning.turns, due.end - offset);
        let firsts = firsts.turns().iter().map(|turn| (turn.start + offset..turn.end + offset, turn.speaker));
        let mut turns: Vec<(Span, usize)> = firsts.collect();
        let previous = self.finds_overlap.then(|| self.clusters.previous()).flatten();
        if self.finds_overlap {
            let earlier = self.clusters.blocks().take_while(|(frames, _)| frames.end <= origin);
            let earlier = previous.map(|cluster| (0..0, cluster)).into_iter().chain(earlier);
            let earlier: Vec<Labelled> = earlier.map(|(frames, cluster)| (frames, number(who(cluster)))).collect();
            let all: Vec<Labelled> = earlier
                .into_iter()
                .chain(spans.into_iter().map(|(frames, own)| (origin + frames.start..origin + frames.end, own)))
                .collect();
            let mut seconds = second_speakers(&all, &self.window.doubled(self.tuning.overlap));
            seconds.dedup_by(|next, last| {
                let is_same = next.1 == last.1 && next.0.start == last.0.end;
                last.0.end = if is_same { next.0.end } else { last.0.end };
                is_same
            });
            // Being heard over another is too little to found a speaker.
            seconds.retain(|(_, own)| matches!(people[*own], Who::Labelled(_)));
            turns.extend(
                seconds.into_iter().map(|(frames, own)| (frame_time(frames.start)..frame_time(frames.end), own)),
            );
        }

        let within = |(span, own): (Span, usize)| (span.start.max(due.start)..span.end.min(due.end), own);
        let mut turns: Vec<(Span, usize)> =
            turns.into_iter().map(within).filter(|(span, _)| !span.is_empty()).collect();
        turns.sort_by_key(|(span, _)| span.start);
        for (span, own) in &mut turns {
            let is_theirs = |cluster: usize| answers.get(&cluster) == Some(&people[*own]);
            let cluster = self.clusters.nearest(frames_in(span).start, is_theirs).or(previous);
            let cluster = cluster.expect("each answer is for one of these");
            *own = labels.give(people[*own], &mut self.clusters, cluster, span.end - span.start);
        }
        turns
    }
}
