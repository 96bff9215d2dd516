//! Figures of a conversation: who talks how much, who breaks in, and how long people wait for each other.

use super::{Span, Timeline, Turn};
use std::time::Duration;

/// A shorter pause, in which nobody else starts, does not end a turn.
const BREATH: Duration = Duration::from_secs(1);

/// What [`Timeline::statistics`] counts.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The time in which anyone speaks.
    pub speech: Duration,
    /// The time in which two or more speak.
    pub overlap: Duration,
    /// The silences after which another person speaks than before, in order.
    pub pauses: Vec<Span>,
    /// For each speaker, in order of first appearance.
    pub talk: Vec<Talk>,
}

impl Statistics {
    /// Those of this speaker, unless no turns overlap. Most diarizers name one speaker at a time, and so cannot tell.
    pub fn interruptions(&self, talk: &Talk) -> Option<usize> {
        (!self.overlap.is_zero()).then_some(talk.interruptions)
    }

    /// The length of all the pauses.
    pub fn pause_time(&self) -> Duration {
        self.pauses.iter().map(|pause| pause.end - pause.start).sum()
    }
}

/// One speaker's part in a conversation.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Talk {
    /// Their label.
    pub speaker: String,
    /// How long they talk, alone or not.
    pub time: Duration,
    /// Their share of all speakers' time, from 0 to 1.
    pub share: f64,
    /// How many turns they have. One goes on through a pause of under a second, unless someone else starts.
    pub turns: usize,
    /// The length of their longest turn.
    pub longest: Duration,
    /// How many of their turns start inside a turn of someone else.
    pub interruptions: usize,
}

impl Timeline {
    /// Counts with each speaker's turns joined where they touch or overlap.
    ///
    /// ```
    /// use std::time::Duration;
    /// use whospoke::Timeline;
    ///
    /// let at = Duration::from_secs;
    /// let turns = [(0, 5, "Ann"), (4, 8, "Bo"), (10, 12, "Ann"), (13, 14, "Ann"), (14, 16, "Bo"), (16, 18, "Bo")];
    /// let found = Timeline::from_turns(turns.map(|(start, end, who)| (at(start)..at(end), who)))?.statistics();
    /// assert_eq!((found.speech, found.overlap, found.pauses), (at(15), at(1), vec![at(8)..at(10)]));
    /// let figures = found.talk.iter().map(|talk| (talk.share, talk.turns, talk.longest, talk.interruptions));
    /// assert_eq!(Vec::from_iter(figures), [(0.5, 3, at(5), 0), (0.5, 2, at(4), 1)]);
    /// # Ok::<(), whospoke::Error>(())
    /// ```
    pub fn statistics(&self) -> Statistics {
        let joined = self.support(Duration::ZERO);
        let mut talk: Vec<Talk> =
            joined.labels().iter().map(|label| Talk { speaker: label.clone(), ..Talk::default() }).collect();
        // Of the turns that began earlier, the one that ends last.
        let (mut pauses, mut latest) = (Vec::new(), None::<&Turn>);
        let mut previous = None::<(&Turn, Duration)>;
        for together in joined.turns().chunk_by(|a, b| a.start == b.start) {
            let start = together[0].start;
            let is_answered =
                |last: &&Turn| last.end < start && together.iter().any(|turn| turn.speaker != last.speaker);
            pauses.extend(latest.filter(is_answered).map(|last| last.end..start));
            for turn in together {
                let own = &mut talk[turn.speaker];
                let goes_on = |(last, _): &(&Turn, _)| last.speaker == turn.speaker && start < last.end + BREATH;
                let began = previous.filter(goes_on).map_or(start, |(_, began)| began);
                (own.time, own.longest) = (own.time + turn.duration(), own.longest.max(turn.end - began));
                own.turns += usize::from(began == start);
                previous = Some((turn, began));
                own.interruptions += usize::from(latest.is_some_and(|last| last.end > start));
            }
            latest = latest.into_iter().chain(together).max_by_key(|turn| turn.end);
        }
        let all: Duration = talk.iter().map(|own| own.time).sum();
        talk.iter_mut().for_each(|own| own.share = own.time.div_duration_f64(all));
        let total = |spans: Vec<Span>| spans.into_iter().map(|span| span.end - span.start).sum();
        Statistics { speech: total(self.speech()), overlap: total(self.overlap()), pauses, talk }
    }
}
