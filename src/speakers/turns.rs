//! From labelled frames to turns. Quiet frames take the label of their neighbours.

use crate::annotation::{Span, Timeline, Turn};
use crate::frontend::features::{frame_time, frames, frames_in};
use serde::Deserialize;
use std::ops::Range;
use std::time::Duration;

/// In seconds.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    /// A turn goes on through a pause of up to this.
    longest_pause: f64,
    /// Added before and after a turn, for the weak sounds that start and end words.
    padding: f64,
}

impl Smoothing {
    /// For speech that was found by its level, or by the overlap model.
    pub const UNTRAINED: Self = Self { longest_pause: 0.6, padding: 0.04 };
}

/// Frames and their speaker.
pub type Labelled = (Range<usize>, usize);

/// Covers `regions` exactly, up to `duration`, with the speakers of `spans`, of which there must be some.
pub fn fill(spans: &[Labelled], regions: &[Span], duration: Duration) -> Timeline {
    let mut turns = Vec::new();
    for region in regions.iter().filter(|region| region.start < duration) {
        // A region too short for a frame takes the next speaker.
        let first = spans.partition_point(|(frames, _)| frames.end <= frames_in(region).start).min(spans.len() - 1);
        let end = spans.partition_point(|(frames, _)| frames.start < frames_in(region).end).max(first + 1);
        let (mut start, mut speaker) = (region.start, spans[first].1);
        for pair in spans[first..end].windows(2).filter(|pair| pair[0].1 != pair[1].1) {
            let change = frame_time(pair[0].0.end.midpoint(pair[1].0.start));
            turns.push(Turn { start, end: change, speaker });
            (start, speaker) = (change, pair[1].1);
        }
        turns.push(Turn { start, end: region.end.min(duration), speaker });
    }
    Timeline::new(turns)
}

/// Joins `spans` of frames, each with its speaker and in order, into turns that end by `duration`.
pub fn assemble(mut spans: Vec<Labelled>, smoothing: Smoothing, duration: Duration) -> Timeline {
    let (longest_pause, padding) = (frames(smoothing.longest_pause), frames(smoothing.padding));
    spans.dedup_by(|next, last| {
        let same_turn = next.1 == last.1 && next.0.start - last.0.end <= longest_pause;
        last.0.end = if same_turn { next.0.end } else { last.0.end };
        same_turn
    });
    // Neighbours share the pause between them.
    let middle = |i: usize| Some((spans.get(i.checked_sub(1)?)?.0.end + spans.get(i)?.0.start) / 2);
    let turn = |(i, (frames, speaker)): (usize, &Labelled)| {
        let start = frames.start.saturating_sub(padding).max(middle(i).unwrap_or(0));
        let end = (frames.end + padding).min(middle(i + 1).unwrap_or(usize::MAX));
        Turn {
            start: if start == 0 { Duration::ZERO } else { frame_time(start) },
            end: frame_time(end).min(duration),
            speaker: *speaker,
        }
    };
    Timeline::new(spans.iter().enumerate().map(turn))
}
