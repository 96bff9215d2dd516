//! Who speaks at a given time.

use crate::annotation::span::inside;
use crate::annotation::{Span, Timeline, support};
use crate::{Error, Result};
use std::cmp::Reverse;
use std::time::Duration;

/// A word is not given to someone whose turns are this much further from it than another's.
const REACH: Duration = Duration::from_secs(2);

pub struct Roster {
    /// Each speaker's name and turns, in order of name.
    people: Vec<(String, Vec<Span>)>,
    speech: Vec<Span>,
    /// Each turn's start and speaker in order, and a binary tree of their latest ends with the leaves last.
    turns: Vec<(Duration, usize)>,
    ends: Vec<Duration>,
    /// The speakers of words that were decided together with their neighbours, in order of time.
    decided: Vec<([Duration; 2], usize)>,
}

impl Roster {
    pub fn new(timeline: &Timeline) -> Self {
        let joined = |(name, spans): (&str, Vec<Span>)| (name.to_owned(), support(spans.into_iter(), Duration::ZERO));
        let people: Vec<_> = timeline.by_label().into_iter().map(joined).collect();
        let mut all =
            Vec::from_iter(people.iter().enumerate().flat_map(|(who, own)| own.1.iter().map(move |span| (span, who))));
        all.sort_by_key(|(span, _)| span.start);
        let leaves = all.len().next_power_of_two();
        let mut ends = vec![Duration::ZERO; 2 * leaves];
        ends[leaves..].iter_mut().zip(&all).for_each(|(end, (span, _))| *end = span.end);
        (1..leaves).rev().for_each(|node| ends[node] = ends[2 * node].max(ends[2 * node + 1]));
        let turns = all.into_iter().map(|(span, who)| (span.start, who)).collect();
        Self { people, speech: timeline.speech(), turns, ends, decided: Vec::new() }
    }

    pub fn decide(&mut self, words: impl Iterator<Item = (Span, usize)>) {
        self.decided.extend(words.map(|(span, who)| ([span.start, span.end], who)));
        self.decided.sort_by_key(|word| word.0);
    }

    /// Those who have a turn at most `reach` further from `span` than the nearest, in order. It takes logarithmic time.
    fn near(&self, span: &Span, reach: Duration) -> Vec<usize> {
        let Some(reach) = gap(&self.speech, span).map(|nearest| nearest + reach) else {
            return Vec::from_iter(0..self.people.len().min(1));
        };
        let (leaves, count) = (self.ends.len() / 2, self.turns.partition_point(|turn| turn.0 <= span.end + reach));
        let (mut nodes, mut found) = (vec![(1, leaves)], Vec::new());
        while let Some((node, width)) = nodes.pop() {
            match width {
                _ if node * width - leaves >= count || self.ends[node] + reach < span.start => {}
                1 => found.push(self.turns[node - leaves].1),
                _ => nodes.extend([(2 * node, width / 2), (2 * node + 1, width / 2)]),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// For each speaker near `span`, the seconds that speak against them: others' speech in it, and the gap to theirs.
    pub fn misfits(&self, span: &Span) -> Vec<(usize, f64)> {
        let covered = |spans: &[Span]| inside(span.clone(), spans).map(|part| part.end - part.start).sum::<Duration>();
        let (anyone, nearest) = (covered(&self.speech), gap(&self.speech, span).unwrap_or_default());
        let misfit = |who: usize| {
            let turns = &self.people[who].1;
            (who, (anyone - covered(turns) + gap(turns, span).unwrap_or_default() - nearest).as_secs_f64())
        };
        self.near(span, REACH).into_iter().map(misfit).collect()
    }

    pub fn is_spoken(&self, span: &Span) -> bool {
        gap(&self.speech, span) == Some(Duration::ZERO)
    }

    /// This speaker's share of all the speech in `span`, or else of the turns that are nearest to it.
    pub fn share(&self, who: usize, span: &Span) -> f64 {
        let near = self.near(span, Duration::ZERO);
        let covered = |who: &usize| {
            inside(span.clone(), &self.people[*who].1).map(|part| part.end - part.start).sum::<Duration>()
        };
        match near.iter().map(covered).sum() {
            Duration::ZERO => f64::from(near.contains(&who)) / near.len().max(1) as f64,
            all => covered(&who).div_duration_f64(all),
        }
    }

    pub fn name(&self, who: usize) -> &str {
        &self.people[who].0
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.people.iter().map(|(name, _)| name.as_str())
    }

    /// Our own copy of this name.
    pub fn known(&self, name: &str) -> Option<&str> {
        self.number(name).map(|who| self.name(who))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.people.binary_search_by(|own| own.0.as_str().cmp(name)).ok()
    }

    /// The speaker who was decided for `span`, or else who overlaps it most, or else the nearest.
    ///
    /// Of equals, one whose turn it mostly fills wins, as a remark over another's long turn, and then `favourite`.
    pub fn speaker(&self, span: &Span, favourite: Option<&str>) -> Result<&str> {
        let standing = |&who: &usize| {
            let (name, turns) = &self.people[who];
            let first = turns.partition_point(|turn| turn.end <= span.start);
            let touched = turns[first..].iter().take_while(|turn| turn.start < span.end);
            let whole: Duration = touched.clone().map(|turn| turn.end - turn.start).sum();
            let shared: Duration =
                touched.map(|turn| turn.end.min(span.end).saturating_sub(turn.start.max(span.start))).sum();
            (Reverse(shared), gap(turns, span).unwrap_or(Duration::MAX), 2 * shared <= whole, favourite != Some(name))
        };
        let decided = self.decided.binary_search_by_key(&[span.start, span.end], |word| word.0).ok();
        let by_time = || self.near(span, Duration::ZERO).into_iter().min_by_key(standing);
        decided.map(|place| self.decided[place].1).or_else(by_time).map(|who| self.name(who)).ok_or(Error::NoTurns)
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
