//! Who speaks at a given time.

use crate::annotation::span::inside;
use crate::annotation::{Span, Timeline, support};
use crate::{Error, Result};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

/// A word is not given to someone whose turns are this many seconds further from it than another's.
const REACH: f64 = 2.0;

pub struct Roster {
    /// Each speaker's name and turns, in order of name.
    people: Vec<(String, Vec<Span>)>,
    speech: Vec<Span>,
    /// The speakers of words that were decided together with their neighbours.
    decided: HashMap<Span, String>,
}

impl Roster {
    pub fn new(timeline: &Timeline) -> Self {
        let joined = |(name, spans): (&str, Vec<Span>)| (name.to_owned(), support(spans.into_iter(), Duration::ZERO));
        let people = timeline.by_label().into_iter().map(joined).collect();
        Self { people, speech: timeline.speech(), decided: HashMap::new() }
    }

    pub fn decide(&mut self, words: impl Iterator<Item = (Span, String)>) {
        self.decided.extend(words);
    }

    /// For each speaker near `span`, the seconds that speak against them: others' speech in it, and the gap to theirs.
    pub fn misfits(&self, span: &Span) -> Vec<(&str, f64)> {
        let covered = |spans: &[Span]| inside(span.clone(), spans).map(|part| part.end - part.start).sum::<Duration>();
        let anyone = covered(&self.speech);
        let near = self.people.iter().filter_map(|(name, turns)| Some((name, turns, gap(turns, span)?.as_secs_f64())));
        let near: Vec<_> = near.collect();
        let nearest = near.iter().map(|own| own.2).fold(f64::INFINITY, f64::min);
        let near = near.into_iter().filter(|own| own.2 <= nearest + REACH);
        near.map(|(name, turns, gap)| (name.as_str(), (anyone - covered(turns)).as_secs_f64() + gap - nearest))
            .collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.people.iter().map(|(name, _)| name.as_str())
    }

    /// The speaker who was decided for `span`, or else who overlaps it most, or else the nearest.
    ///
    /// Of equals, one whose turn it mostly fills wins, as a remark over another's long turn, and then `favourite`.
    pub fn speaker(&self, span: &Span, favourite: Option<&str>) -> Result<&str> {
        let standing = |(name, turns): &&(String, Vec<Span>)| {
            let first = turns.partition_point(|turn| turn.end <= span.start);
            let touched = turns[first..].iter().take_while(|turn| turn.start < span.end);
            let whole: Duration = touched.clone().map(|turn| turn.end - turn.start).sum();
            let shared: Duration =
                touched.map(|turn| turn.end.min(span.end).saturating_sub(turn.start.max(span.start))).sum();
            (Reverse(shared), gap(turns, span).unwrap_or(Duration::MAX), 2 * shared <= whole, favourite != Some(name))
        };
        let by_time = || self.people.iter().min_by_key(standing).map(|(name, _)| name);
        self.decided.get(span).or_else(by_time).map(String::as_str).ok_or(Error::NoTurns)
    }
}

/// From `span` to the nearest of `turns`.
fn gap(turns: &[Span], span: &Span) -> Option<Duration> {
    let around = turns[turns.partition_point(|turn| turn.end <= span.start).saturating_sub(1)..].iter().take(2);
    around.map(|turn| turn.start.saturating_sub(span.end) + span.start.saturating_sub(turn.end)).min()
}

#[cfg(test)]
impl Roster {
    /// From starts and ends in seconds, and names.
    pub fn of(turns: &[(f64, f64, &str)]) -> Self {
        Self::new(&crate::testing::timeline(turns))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn span(start: u64, end: u64) -> Span {
        Duration::from_secs(start)..Duration::from_secs(end)
    }

    #[test]
    fn turns_add_up_and_a_tie_goes_to_the_favourite() {
        let roster =
            Roster::of(&[(0.0, 2.0, "a"), (2.0, 5.0, "b"), (5.0, 7.0, "a"), (10.0, 20.0, "a"), (12.0, 20.0, "b")]);
        assert_eq!(roster.speaker(&span(0, 7), Some("b")).unwrap(), "a");
        assert_eq!([None, Some("b")].map(|favourite| roster.speaker(&span(13, 14), favourite).unwrap()), ["a", "b"]);
        assert_eq!(roster.speaker(&span(13, 18), Some("a")).unwrap(), "b");
        assert!(Roster::of(&[]).speaker(&span(0, 1), None).is_err());
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn it_agrees_with_counting_second_by_second(turns in prop::collection::vec((0..60u64, 1..9u64, 0..3usize), 1..9), start in 0..70u64, length in 0..9u64) {
            let names = ["a", "b", "c"];
            let roster = Roster::of(&turns.iter().map(|&(at, length, who)| (at as f64, (at + length) as f64, names[who])).collect::<Vec<_>>());
            let standing = |name: &str| {
                let own = || turns.iter().filter(|turn| names[turn.2] == name);
                let shared = (start..start + length).filter(|second| own().any(|turn| (turn.0..turn.0 + turn.1).contains(second))).count();
                let gap = own().map(|turn| turn.0.saturating_sub(start + length).max(start.saturating_sub(turn.0 + turn.1))).min();
                (shared, Reverse(gap.unwrap_or(u64::MAX)))
            };
            prop_assert_eq!(Some(standing(roster.speaker(&span(start, start + length), None).unwrap())), names.map(standing).into_iter().max());
        }
    }
}
