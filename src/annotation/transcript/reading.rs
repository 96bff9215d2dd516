//! What a pass over a transcript finds: its words, and what is wrong but does not stop the work.

use super::words::{Passage, Word, words};
use crate::annotation::formats::prefix::is_automatic;
use crate::annotation::text::clock;
use crate::annotation::{Span, Timeline};
use crate::{Explanation, Warning};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

/// Cues of people who talk at once may be this far out of order.
const DISORDER: Duration = Duration::from_secs(1);
/// A recogniser hears a few words where the turns have none, but not many, and not a minute away.
const NEAR: Duration = Duration::from_secs(5);
const FAR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Reading {
    /// Each problem, the first place that has it, and how many do.
    problems: Vec<(Explanation, String, usize)>,
    cues: Vec<Span>,
    /// The words are kept only if that is asked for. Those without times are spread over this speech.
    pub keeps_words: bool,
    speech: Vec<Span>,
    pub words: Vec<Word>,
    /// The names that it had already, apart from those that programs make up.
    pub names: BTreeSet<String>,
}

impl Reading {
    pub fn of_words(speech: Vec<Span>) -> Self {
        Self { keeps_words: true, speech, ..Self::default() }
    }

    pub fn say(&mut self, passage: Passage) {
        if self.keeps_words {
            self.words.extend(words(passage, &self.speech));
        }
    }

    pub fn had_name(&mut self, name: &str) {
        if name.chars().nth(1).is_some() && !is_automatic(name) && !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    /// Of an item of JSON.
    pub fn set_speaker(&mut self, item: &mut Value, speaker: &str) {
        let old = item.as_object_mut().and_then(|fields| fields.insert("speaker".into(), speaker.into()));
        old.iter().filter_map(Value::as_str).for_each(|name| self.had_name(name));
    }

    pub fn note(&mut self, place: impl Display, problem: Explanation) {
        match self.problems.iter_mut().find(|known| known.0 == problem) {
            Some((_, _, count)) => *count += 1,
            None => self.problems.push((problem, place.to_string(), 1)),
        }
    }

    /// Takes the times of the next cue or segment, and gives those to label it by.
    pub fn timed(&mut self, place: impl Display, Span { start, end }: Span) -> Span {
        if end < start {
            self.note(&place, Explanation::note("it ends before it starts, so it goes to whoever speaks at its start"));
        }
        if self.cues.last().is_some_and(|last| start + DISORDER <= last.start) {
            self.note(
                &place,
                Explanation::new(
                    "the times go back, so speakers from there on may be wrong",
                    "if the audio was transcribed in parts, add each part's start",
                ),
            );
        }
        self.cues.push(start..end.max(start));
        start..end.max(start)
    }

    pub fn warnings(&self, timeline: &Timeline) -> Vec<Warning> {
        let worded = |(problem, place, count): &(Explanation, String, usize)| match count {
            1 => problem.clone().at(place),
            _ => problem.clone().at(format_args!("{place} and {} more", count - 1)),
        };
        let is_stuck = self.cues.len() > 2 && self.cues.iter().all(|cue| cue.start == self.cues[0].start);
        let stuck =
            is_stuck.then(|| Explanation::new("all its cues start at the same time", "export it with timestamps"));
        self.problems.iter().map(worded).chain(stuck).chain(self.mismatch(timeline)).map(Warning::Content).collect()
    }

    fn mismatch(&self, timeline: &Timeline) -> Option<Explanation> {
        let speech = timeline.speech();
        let distance = |cue: &Span| {
            let around = &speech[speech.partition_point(|span| span.end <= cue.start).saturating_sub(1)..];
            let gap = |span: &Span| span.start.saturating_sub(cue.end) + cue.start.saturating_sub(span.end);
            around.iter().take(2).map(gap).min().unwrap_or_default()
        };
        let astray: Vec<&Span> = self.cues.iter().filter(|cue| distance(cue) > NEAR).collect();
        (5 * astray.len() > self.cues.len() || astray.iter().any(|cue| distance(cue) > FAR)).then(|| {
            let cause = format!(
                "{} of its {} cues lie far from any turn, the first at {}, and the turns end at {}",
                astray.len(),
                self.cues.len(),
                clock(astray[0].start, '.'),
                clock(timeline.extent().end, '.')
            );
            Explanation::new(cause, "check that both are of one recording")
        })
    }
}
