//! Turns, and timelines of them, in integer time.

use super::text::composed;
use super::{LATEST, Marks, Span, numbered_labels, support};
use crate::{Error, Result};
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

/// A stretch in which one person speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Turn {
    /// From the start of the recording.
    pub start: Duration,
    /// Never past the end of the recording.
    pub end: Duration,
    /// Speakers are numbered from 0 by first appearance. This is also the place in [`Timeline::labels`].
    pub speaker: usize,
}

impl Turn {
    /// The turn's length.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }

    /// From its start to its end.
    pub fn span(&self) -> Span {
        self.start..self.end
    }
}

/// Who spoke when: turns in order of their starts, and a label for each speaker. It is pyannote's `Annotation`.
///
/// Turns may overlap. The diarizer labels its speakers `S1`, `S2`, … by first appearance.
///
/// ```
/// use std::time::Duration;
/// use whospoke::Timeline;
///
/// let at = Duration::from_secs;
/// let talk = Timeline::from_turns([(at(0)..at(5), "Ann"), (at(4)..at(8), "Bo"), (at(10)..at(12), "Ann")])?;
/// assert_eq!(talk.labels(), ["Ann", "Bo"]);
/// assert_eq!(talk.talk_time(0), at(7));
/// assert_eq!(talk.overlap(), [at(4)..at(5)]);
/// assert_eq!(talk.gaps(talk.extent()), [at(8)..at(10)]);
/// assert_eq!(talk.crop(&[at(6)..at(9)]).labels(), ["Bo"]);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Timeline {
    turns: Vec<Turn>,
    labels: Vec<String>,
    pub(super) marks: Marks,
}

impl Timeline {
    /// Takes each turn's span and its speaker's label, in any order.
    ///
    /// # Errors
    /// If a turn ends before it starts, or after 10⁷ seconds.
    pub fn from_turns(turns: impl IntoIterator<Item = (Span, impl Into<String>)>) -> Result<Self> {
        let checked = |(Span { start, end }, label): (Span, String)| {
            if start <= end && end <= LATEST {
                return Ok((start..end, label));
            }
            let remedy = format!("give an end from its start to {LATEST:?}");
            Err(Error::invalid(format!("a turn of {label:.40} runs from {start:?} to {end:?}"), remedy))
        };
        let turns = turns.into_iter().map(|(span, label)| checked((span, label.into())));
        Ok(Self::labelled(turns.collect::<Result<Vec<_>>>()?))
    }

    /// The same for turns that are known to be sound.
    pub(crate) fn labelled(turns: impl IntoIterator<Item = (Span, String)>) -> Self {
        let mut turns: Vec<(Span, String)> = turns.into_iter().collect();
        turns.sort_by_key(|(span, _)| span.start);
        let (mut labels, mut numbers) = (Vec::new(), HashMap::new());
        let numbered = |(Span { start, end }, label): (Span, String)| {
            let speaker = *numbers.entry(composed(&label)).or_insert_with_key(|label| {
                labels.push(label.clone());
                labels.len() - 1
            });
            Turn { start, end, speaker }
        };
        Self { turns: turns.into_iter().map(numbered).collect(), labels, marks: Marks::default() }
    }

    pub(super) fn marked(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    /// Puts the turns in order of their starts, and labels speaker 0 `S1`.
    pub(crate) fn new(turns: impl IntoIterator<Item = Turn>) -> Self {
        let mut turns: Vec<Turn> = turns.into_iter().collect();
        turns.sort_by_key(|turn| turn.start);
        let speakers = turns.iter().map(|turn| turn.speaker + 1).max().unwrap_or(0);
        Self { turns, labels: numbered_labels(|_| false).take(speakers).collect(), marks: Marks::default() }
    }

    /// All turns, in order of their starts.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// How many people speak.
    pub fn speakers(&self) -> usize {
        self.labels.len()
    }

    /// Each speaker's label, in order of first appearance.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Each turn's span with its speaker's label, in order of their starts.
    pub fn tracks(&self) -> impl Iterator<Item = (Span, &str)> {
        self.turns.iter().map(|turn| (turn.span(), self.labels[turn.speaker].as_str()))
    }

    /// The spans of each label's turns, in order of their starts.
    pub fn by_label(&self) -> BTreeMap<&str, Vec<Span>> {
        let mut spans: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
        self.tracks().for_each(|(span, label)| spans.entry(label).or_default().push(span));
        spans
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
    /// Also gives the new number of each part's each speaker.
    pub(crate) fn together<'a>(parts: impl Iterator<Item = &'a Self>) -> (Self, HashMap<(usize, usize), usize>) {
        let mut turns: Vec<(Turn, usize)> =
            parts.enumerate().flat_map(|(part, own)| own.turns.iter().map(move |&turn| (turn, part))).collect();
        turns.sort_unstable();
        let mut numbers = HashMap::new();
        let renumber = |(turn, part): (Turn, usize)| {
            let next = numbers.len();
            Turn { speaker: *numbers.entry((part, turn.speaker)).or_insert(next), ..turn }
        };
        (Self::new(turns.into_iter().map(renumber)), numbers)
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
        Self::together([&Self::new((0..self.speakers()).flat_map(joined))].into_iter()).0
    }

    /// The turns at whose start the speaker changes.
    pub(crate) fn changes(&self) -> impl Iterator<Item = &Turn> {
        self.handovers().map(|[_, after]| after)
    }

    /// Each of those, after the turn before it.
    pub(crate) fn handovers(&self) -> impl Iterator<Item = [&Turn; 2]> {
        self.turns.windows(2).filter(|pair| pair[0].speaker != pair[1].speaker).map(|pair| [&pair[0], &pair[1]])
    }
}
