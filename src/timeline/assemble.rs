//! From labelled frames to turns. Quiet frames take the label of their neighbours.

use super::{Timeline, Turn};
use std::ops::Range;
use std::time::Duration;

/// A turn goes on through a pause of up to this many frames.
const LONGEST_PAUSE: usize = 60;
/// Frames added before and after a turn, for the weak sounds that start and end words.
const LEAD: usize = 4;
const TAIL: usize = 4;

/// When the 10 ms around the middle of a frame begin.
pub fn frame_time(frame: usize) -> Duration {
    Duration::from_millis(10 * (frame as u64 + 1))
}

/// Joins `spans` of frames, each with its speaker and in order, into turns that end by `duration`.
pub fn assemble(spans: impl Iterator<Item = (Range<usize>, usize)>, duration: Duration) -> Timeline {
    let mut spans: Vec<(Range<usize>, usize)> = spans.collect();
    spans.dedup_by(|next, last| {
        let same_turn = next.1 == last.1 && next.0.start - last.0.end <= LONGEST_PAUSE;
        last.0.end = if same_turn { next.0.end } else { last.0.end };
        same_turn
    });
    // Neighbours share the pause between them.
    let middle = |i: usize| Some((spans.get(i.checked_sub(1)?)?.0.end + spans.get(i)?.0.start) / 2);
    let turn = |(i, (frames, speaker)): (usize, &(Range<usize>, usize))| {
        let start = frames.start.saturating_sub(LEAD).max(middle(i).unwrap_or(0));
        let end = (frames.end + TAIL).min(middle(i + 1).unwrap_or(usize::MAX));
        Turn {
            start: if start == 0 { Duration::ZERO } else { frame_time(start) },
            end: frame_time(end).min(duration),
            speaker: *speaker,
        }
    };
    Timeline { turns: spans.iter().enumerate().map(turn).collect() }
}
