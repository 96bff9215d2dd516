//! Turns, and timelines of them, in integer time.

use super::support;
use std::time::Duration;

/// A stretch in which one person speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Turn {
    /// From the start of the recording.
    pub start: Duration,
    /// Never past the end of the recording.
    pub end: Duration,
    /// Speakers are numbered from 0 by first appearance. Output formats call speaker 0 `S1`.
    pub speaker: usize,
}

impl Turn {
    /// The turn's length.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

/// Who spoke when.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Timeline {
    turns: Vec<Turn>,
}

impl Timeline {
    /// Puts the turns in order of their starts.
    pub fn new(turns: impl IntoIterator<Item = Turn>) -> Self {
        let mut turns: Vec<Turn> = turns.into_iter().collect();
        turns.sort_by_key(|turn| turn.start);
        Self { turns }
    }

    /// All turns, in order of their starts.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// How many people speak.
    pub fn speakers(&self) -> usize {
        self.turns.iter().map(|turn| turn.speaker + 1).max().unwrap_or(0)
    }

    /// One speaker's turns.
    pub fn turns_of(&self, speaker: usize) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(move |turn| turn.speaker == speaker)
    }

    /// How long one speaker talks.
    pub fn talk_time(&self, speaker: usize) -> Duration {
        self.turns_of(speaker).map(Turn::duration).sum()
    }

    /// The turns of timelines that share no speaker, with all the speakers numbered by first appearance.
    pub(crate) fn together<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut turns: Vec<(Turn, usize)> =
            parts.enumerate().flat_map(|(part, own)| own.turns.iter().map(move |&turn| (turn, part))).collect();
        turns.sort_unstable();
        let mut numbers = std::collections::HashMap::new();
        let renumber = |(turn, part): (Turn, usize)| {
            let next = numbers.len();
            Turn { speaker: *numbers.entry((part, turn.speaker)).or_insert(next), ..turn }
        };
        Self { turns: turns.into_iter().map(renumber).collect() }
    }

    /// With these turns added, each speaker's joined where they touch, and the speakers numbered anew.
    pub(crate) fn overlaid(&self, others: &[Turn]) -> Self {
        let all = || self.turns.iter().chain(others);
        let joined = |speaker: usize| {
            let spans = all().filter(|turn| turn.speaker == speaker).map(|turn| turn.start..turn.end);
            support(spans, Duration::ZERO).into_iter().map(move |span| Turn {
                start: span.start,
                end: span.end,
                speaker,
            })
        };
        Self::together([&Self { turns: (0..self.speakers()).flat_map(joined).collect() }].into_iter())
    }

    /// The turns at whose start the speaker changes.
    pub(crate) fn changes(&self) -> impl Iterator<Item = &Turn> {
        self.turns.windows(2).filter(|pair| pair[0].speaker != pair[1].speaker).map(|pair| &pair[1])
    }
}
