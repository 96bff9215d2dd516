//! Operations on a timeline, under the names that pyannote.core gives them.

use super::span::inside;
use super::{Span, Timeline, Turn, support};
use std::time::Duration;

impl Timeline {
    /// From the first turn's start to the latest end. It is empty if nobody speaks.
    pub fn extent(&self) -> Span {
        let end = self.turns().iter().map(|turn| turn.end).max().unwrap_or_default();
        self.turns().first().map_or(end, |turn| turn.start)..end
    }

    /// The time in which anyone speaks, in order.
    pub fn speech(&self) -> Vec<Span> {
        support(self.turns().iter().map(Turn::span), Duration::ZERO)
    }

    /// The time `within` a span in which nobody speaks, in order.
    pub fn gaps(&self, within: Span) -> Vec<Span> {
        let speech = self.speech();
        let starts = [within.start].into_iter().chain(speech.iter().map(|span| span.end.max(within.start)));
        let ends = speech.iter().map(|span| span.start.min(within.end)).chain([within.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// The time in which two or more people speak at once, in order.
    pub fn overlap(&self) -> Vec<Span> {
        // Once a speaker's own turns are joined, a turn that starts before an earlier one ends is another person's.
        let (joined, mut reach) = (self.support(Duration::ZERO), Duration::ZERO);
        let shared = |turn: &Turn| {
            let shared = turn.start..turn.end.min(reach);
            reach = reach.max(turn.end);
            shared
        };
        support(joined.turns().iter().map(shared), Duration::ZERO)
    }

    /// The parts of the turns in which one person speaks alone.
    #[must_use]
    pub fn without_overlap(&self) -> Self {
        let shared = Self::labelled(self.overlap().into_iter().map(|span| (span, String::new())));
        self.support(Duration::ZERO).crop(&shared.gaps(self.extent()))
    }

    /// The parts of the turns that lie in `regions`. Times stay as they are, and the speakers are numbered anew.
    #[must_use]
    pub fn crop(&self, regions: &[Span]) -> Self {
        let regions = support(regions.iter().cloned(), Duration::ZERO);
        let parts = self.tracks().flat_map(|(turn, label)| inside(turn, &regions).map(|part| (part, label.to_owned())));
        Self::labelled(parts).marked(self.marks.within(&regions))
    }

    /// With each speaker's turns joined where they overlap or lie at most `collar` apart, and empty turns dropped.
    #[must_use]
    pub fn support(&self, collar: Duration) -> Self {
        let mut spans = self.by_label();
        let joined = |label: &String| {
            let (own, label) = (spans.remove(label.as_str()).unwrap_or_default(), label.clone());
            support(own.into_iter(), collar).into_iter().map(move |span| (span, label.clone()))
        };
        Self::labelled(self.labels().iter().flat_map(joined)).marked(self.marks.clone())
    }

    /// With each label replaced by what `rename` makes of it. Speakers who get the same label become one.
    #[must_use]
    pub fn rename(&self, rename: impl FnMut(&str) -> String) -> Self {
        let labels: Vec<String> = self.labels().iter().map(String::as_str).map(rename).collect();
        Self::labelled(self.turns().iter().map(|turn| (turn.span(), labels[turn.speaker].clone())))
            .marked(self.marks.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, timeline};
    use proptest::prelude::*;

    fn span(start: u64, end: u64) -> Span {
        Duration::from_secs(start)..Duration::from_secs(end)
    }

    #[test]
    fn each_operation_on_one_small_timeline() {
        let talk = timeline(&[(9.0, 12.0, "b"), (1.0, 4.0, "b"), (3.0, 6.0, "a"), (5.0, 7.0, "a")]);
        assert_eq!(talk.labels(), ["b", "a"]);
        assert_eq!(talk.extent(), span(1, 12));
        assert_eq!(talk.speech(), [span(1, 7), span(9, 12)]);
        assert_eq!(talk.gaps(span(0, 13)), [span(0, 1), span(7, 9), span(12, 13)]);
        assert_eq!(talk.overlap(), [span(3, 4)]);
        assert_eq!(talk.without_overlap(), timeline(&[(1.0, 3.0, "b"), (4.0, 7.0, "a"), (9.0, 12.0, "b")]));
        assert_eq!(talk.crop(&[span(11, 20), span(4, 5)]), timeline(&[(4.0, 5.0, "a"), (11.0, 12.0, "b")]));
        assert_eq!(talk.support(Duration::from_secs(5)), timeline(&[(1.0, 12.0, "b"), (3.0, 7.0, "a")]));
        assert_eq!(talk.support(Duration::from_secs(4)).turns().len(), 3);
        assert_eq!(talk.rename(str::to_uppercase).labels(), ["B", "A"]);
        assert_eq!(talk.rename(|_| "all".into()).talk_time(0), Duration::from_secs(11));
    }

    #[test]
    fn extreme_times_are_refused_or_harmless() {
        let (talk, always) = (timeline(&[(1.0, 2.0, "a"), (5.0, 6.0, "a")]), Duration::ZERO..Duration::MAX);
        assert!(Timeline::from_turns([(span(2, 1), "a")]).is_err());
        assert!(Timeline::from_turns([(always.clone(), "a")]).is_err());
        assert_eq!(talk.support(Duration::MAX), timeline(&[(1.0, 6.0, "a")]));
        assert_eq!(talk.crop(&[always, span(9, 3)]), talk);
        assert_eq!((talk.gaps(span(9, 3)), Timeline::default().gaps(span(3, 9))), (vec![], vec![span(3, 9)]));
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn they_agree_with_counting_second_by_second(turns in prop::collection::vec((0..30u64, 0..9u64, 0..3usize), 0..9), from in 0..20u64, to in 0..40u64) {
            let talk = Timeline::from_turns(turns.iter().map(|&(at, length, who)| (span(at, at + length), who.to_string()))).unwrap();
            let speaks = |who: usize, second: u64| turns.iter().any(|turn| turn.2 == who && (turn.0..turn.0 + turn.1).contains(&second));
            let has = |spans: &[Span], second: u64| spans.iter().any(|span| span.contains(&Duration::from_secs(second)));
            let cropped = talk.crop(&[span(from, to)]);
            for second in 0..40 {
                let (voices, inside) = ((0..3).filter(|&who| speaks(who, second)).count(), (from..to).contains(&second));
                prop_assert_eq!(has(&talk.speech(), second), voices > 0);
                prop_assert_eq!(has(&talk.overlap(), second), voices > 1);
                prop_assert_eq!(has(&talk.gaps(span(from, to)), second), inside && voices == 0);
                prop_assert_eq!(cropped.by_label().get("1").is_some_and(|own| has(own, second)), inside && speaks(1, second));
            }
        }
    }
}
