//! Changes of speaker, for precision and recall.

use super::Speakers;
use crate::annotation::{Span, support};
use std::time::Duration;

/// A turn goes on through a shorter pause than this.
const PAUSE: Duration = Duration::from_millis(500);
/// Shorter turns are interjections, and neither make a change nor undo one.
const SHORTEST_TURN: Duration = Duration::from_secs(1);
const TOLERANCE: Duration = Duration::from_millis(500);

/// The starts, within `regions`, of the turns whose speaker differs from the last turn's.
pub fn of(speakers: &Speakers, regions: &[Span]) -> Vec<Duration> {
    let turns = speakers.iter().enumerate().flat_map(|(speaker, lines)| {
        let turns = support(lines.iter().cloned(), PAUSE - Duration::from_nanos(1));
        turns
            .into_iter()
            .filter(|turn| turn.end - turn.start >= SHORTEST_TURN)
            .map(move |turn| (turn.start, turn.end, speaker))
    });
    let (mut turns, regions) = (turns.collect::<Vec<_>>(), support(regions.iter().cloned(), Duration::ZERO));
    turns.sort_unstable();
    let inside = |time: &Duration| {
        regions.get(regions.partition_point(|region| region.end <= *time)).is_some_and(|region| region.contains(time))
    };
    turns.windows(2).filter(|pair| pair[0].2 != pair[1].2).map(|pair| pair[1].0).filter(inside).collect()
}

/// How many of two ordered lists pair one to one within the tolerance.
pub fn paired(truth: &[Duration], found: &[Duration]) -> usize {
    let mut found = found.iter().peekable();
    let mut pairs = |&time: &Duration| {
        while found.next_if(|&&other| other + TOLERANCE < time).is_some() {}
        found.next_if(|&&other| other <= time + TOLERANCE).is_some()
    };
    truth.iter().filter(|time| pairs(time)).count()
}
