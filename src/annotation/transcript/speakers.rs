//! Turns as a transcript needs them, which includes the recording's two clocks.
//!
//! A player counts the container's time. The Whispers count decoded samples, which leaves out a late start and gaps.

use super::words::Word;
use crate::annotation::span::inside;
use crate::annotation::{Span, Timeline};
use std::time::Duration;

/// Without the audio, a late start is guessed only from so many words, and if it fits this much more of their time.
const ENOUGH: usize = 50;
const BETTER: f64 = 0.04;
const WELL: f64 = 0.85;
/// So many later turns may start while one goes on.
const OVERLAPPING: usize = 16;

/// Who spoke when, with what else is known that bears on a transcript.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Speakers {
    /// On the player's clock.
    pub timeline: Timeline,
    /// The stretches in which the file has no samples, in order. None if that is not known.
    pub gaps: Option<Vec<Span>>,
    /// Whether a person made or corrected the turns. Their edges are then obeyed, and not moved to a sentence's end.
    pub are_exact: bool,
    /// The turns whose confidence is known, in order, with that. Others count as certain.
    pub confidence: Vec<(Span, f64)>,
    /// The recording's, or zero if that is not known.
    pub duration: Duration,
}

impl From<Timeline> for Speakers {
    fn from(timeline: Timeline) -> Self {
        Self { timeline, ..Self::default() }
    }
}

impl Timeline {
    /// On the clock of a program that counts samples, where the file has none in these `gaps`. They must be in order.
    #[must_use]
    pub fn without_gaps(&self, gaps: &[Span]) -> Self {
        let clock = Clock::new(gaps);
        Self::labelled(
            self.tracks().map(|(span, label)| (clock.counted(span.start)..clock.counted(span.end), label.to_owned())),
        )
    }
}

/// Each gap, with the length of those up to its end.
#[derive(Default)]
pub struct Clock(Vec<(Span, Duration)>);

impl Clock {
    fn new(gaps: &[Span]) -> Self {
        let with_total = |total: &mut Duration, gap: &Span| {
            *total += gap.end.saturating_sub(gap.start);
            Some((gap.clone(), *total))
        };
        Self(gaps.iter().scan(Duration::ZERO, with_total).collect())
    }

    fn counted(&self, time: Duration) -> Duration {
        let last = self.0[..self.0.partition_point(|(gap, _)| gap.start <= time)].last();
        last.map_or(time, |(gap, total)| time.max(gap.end).saturating_sub(*total))
    }

    /// From counted samples to the player's time.
    pub fn played(&self, span: &Span) -> Span {
        let middle = span.start + (span.end - span.start) / 2;
        let before = self.0[..self.0.partition_point(|(gap, total)| gap.end.saturating_sub(*total) <= middle)].last();
        let shift = before.map_or(Duration::ZERO, |(_, total)| *total);
        span.start + shift..span.end + shift
    }
}

impl Speakers {
    /// That of the turn in which most of `span` lies, or else of the nearest.
    pub(super) fn confidence_in(&self, span: &Span) -> f64 {
        let middle = span.start + span.end.saturating_sub(span.start) / 2;
        let next = self.confidence.partition_point(|(turn, _)| turn.start <= middle);
        let near = self.confidence[next.saturating_sub(OVERLAPPING)..].iter().take(OVERLAPPING + 1);
        let gap = |turn: &Span| turn.start.saturating_sub(middle) + middle.saturating_sub(turn.end);
        let is_unrated = |turn: &Span| self.confidence.len() < self.timeline.turns().len() && !turn.contains(&middle);
        near.rev().min_by_key(|(turn, _)| gap(turn)).filter(|(turn, _)| !is_unrated(turn)).map_or(1.0, |own| own.1)
    }

    /// The turns on the clock that fits the words better, if that is not the player's, and the way back.
    pub(super) fn on_counted_clock(&self, words: &[Word]) -> Option<(Timeline, Clock)> {
        let total: Duration = words.iter().map(|word| word.span.end.saturating_sub(word.span.start)).sum();
        let fit = |timeline: &Timeline| {
            let speech = timeline.speech();
            let parts = words.iter().flat_map(|word| inside(word.span.clone(), &speech));
            parts.map(|part| part.end - part.start).sum::<Duration>().div_duration_f64(total)
        };
        let late = Duration::ZERO..self.timeline.extent().start.saturating_sub(words.first()?.span.start);
        let guess = Vec::from_iter((words.len() >= ENOUGH && late.end.as_secs_f64() > 0.5).then_some(late));
        let gaps = Some(self.gaps.as_ref().unwrap_or(&guess)).filter(|gaps| !gaps.is_empty())?;
        let (counted, played) = (self.timeline.without_gaps(gaps), fit(&self.timeline));
        let least = if self.gaps.is_some() { played } else { WELL.max(played + BETTER) };
        (fit(&counted) > least).then(|| (counted, Clock::new(gaps)))
    }
}
