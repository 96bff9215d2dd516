//! Stretches that are surely one known speaker alone, cut at pauses, for datasets and samples.

use super::cluster::Grid;
use super::confidence::Confidence;
use crate::annotation::{Timeline, Turn};
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::features::{frame_time, frames};
use crate::frontend::speech::Speech;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

/// A block is clean from this confidence, and up to these log odds of a second voice.
const SURE: f64 = 0.8;
const MOST_OVERLAP: f32 = -1.5;
/// In frames. A longer pause ends a stretch, and a shorter one than `PAUSE` is no place to cut.
const LONGEST_PAUSE: usize = 60;
const PAUSE: usize = 10;
/// A stretch keeps this much of the pause at each end.
const PADDING: usize = 5;
/// Where speech runs on, the cut moves inwards to the quietest `DIP` frames within this many.
const REACH: usize = 30;
const DIP: usize = 6;

pub struct Frames<'a> {
    pub grid: &'a Grid,
    pub speech: &'a Speech,
    pub activity: &'a Activity,
    pub energies: &'a [f32],
}

impl Frames<'_> {
    /// The clean parts of `timeline`, each with a length within `lengths`.
    pub fn clean(&self, timeline: &Timeline, confidence: &Confidence, lengths: &RangeInclusive<Duration>) -> Timeline {
        let spans: Vec<Range<usize>> = self.grid.blocks.iter().map(|block| self.speech.span(block)).collect();
        let is_alone = |span: &Range<usize>| {
            span.clone().step_by(HALF_STEP).all(|frame| self.activity.at(frame).overlap <= MOST_OVERLAP)
        };
        let speaker = |block: usize| confidence.0[block].filter(|own| own.1 >= SURE && is_alone(&spans[block]));
        let blocks: Vec<_> = (0..spans.len()).map(|block| (block, speaker(block).map(|own| own.0))).collect();
        let lengths = [lengths.start(), lengths.end()].map(|length| frames(length.as_secs_f64().min(1e6)));
        let mut turns = Vec::new();
        for run in blocks.chunk_by(|a, b| a.1 == b.1 && spans[b.0].start - spans[a.0].end <= LONGEST_PAUSE) {
            let ((first, Some(speaker)), (last, _)) = (run[0], run[run.len() - 1]) else { continue };
            let (start, end) = (spans[first].start, spans[last].end);
            let start = match first.checked_sub(1).is_none_or(|before| start - spans[before].end >= PAUSE) {
                true => start.saturating_sub(PADDING),
                false => self.quietest(start..end.min(start + REACH)),
            };
            let end = match spans.get(last + 1).is_none_or(|after| after.start - end >= PAUSE) {
                true => (end + PADDING).min(self.energies.len()),
                false => self.quietest(end.saturating_sub(REACH).max(start)..end),
            };
            let turn = |part: Range<usize>| Turn { start: frame_time(part.start), end: frame_time(part.end), speaker };
            turns.extend(self.parts(start..end, lengths).into_iter().map(turn));
        }
        Timeline::labelled(turns.into_iter().map(|turn| (turn.span(), timeline.labels()[turn.speaker].clone())))
    }

    /// Cuts a long stretch at its quietest places, leaving enough for a last part where it can.
    fn parts(&self, mut rest: Range<usize>, [least, most]: [usize; 2]) -> Vec<Range<usize>> {
        let (mut parts, least) = (Vec::new(), least.max(1));
        while rest.len() > most && least <= most {
            let earliest = rest.start + least.max(most / 3);
            let cut = self.quietest(earliest..(rest.start + most).min(rest.end - least));
            parts.push(std::mem::replace(&mut rest.start, cut)..cut);
        }
        parts.extend(Some(rest).filter(|rest| (least..=most).contains(&rest.len())));
        parts
    }

    /// The middle of the quietest dip, or the start if there are no frames.
    fn quietest(&self, frames: Range<usize>) -> usize {
        let level = |middle: &usize| {
            let around = &self.energies[middle.saturating_sub(DIP / 2)..self.energies.len().min(middle + DIP / 2)];
            around.iter().sum::<f32>() / around.len() as f32
        };
        frames.clone().min_by(|a, b| level(a).total_cmp(&level(b))).unwrap_or(frames.start)
    }
}
