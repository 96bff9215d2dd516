//! Stretches that are surely one known speaker alone, cut at pauses, for datasets and samples.

use super::cluster::Grid;
use super::confidence::Confidence;
use crate::annotation::{Timeline, Turn};
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::features::{frame_time, frames};
use crate::frontend::speech::Speech;
use crate::numeric::statistics::quantile;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

/// A block is clean from this confidence, and up to these log odds of a second voice.
const SURE: f64 = 0.8;
const MOST_OVERLAP: f32 = -1.5;
/// In frames. A longer pause ends a stretch.
const LONGEST_PAUSE: usize = 60;
/// A stretch keeps this much of the pause at each end.
const PADDING: usize = 5;
/// It may reach this far past its speech, for `DIP` frames that are quiet.
const REACH: usize = 30;
const DIP: usize = 8;
/// In nats of power, quiet is 22 dB under the speech's peaks, or within 4 dB of the noise of these frames around it.
const UNDER_PEAK: f32 = 5.0;
const OVER_NOISE: f32 = 0.9;
const AROUND: usize = 300;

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
            let is_pause = self.pause_near(start..end);
            let before = first.checked_sub(1).map_or(0, |before| spans[before].end).max(start.saturating_sub(REACH));
            let after = spans.get(last + 1).map_or(self.energies.len(), |after| after.start).min(end + REACH);
            // An edge moves out into its pause, or where speech runs on, in to the nearest.
            let outer = [start.saturating_sub(PADDING).max(before), (end + PADDING).min(after)];
            let start = (before..=outer[0]).rev().chain(outer[0]..end).find(&is_pause);
            let end = start.and_then(|start| (outer[1]..=after).chain((start..outer[1]).rev()).find(&is_pause));
            let Some((start, end)) = start.zip(end) else { continue };
            let turn = |part: Range<usize>| Turn { start: frame_time(part.start), end: frame_time(part.end), speaker };
            turns.extend(self.parts(start..end, lengths).into_iter().map(turn));
        }
        Timeline::labelled(turns.into_iter().map(|turn| (turn.span(), timeline.labels()[turn.speaker].clone())))
    }

    /// Says whether a frame in or beside this speech is in a pause: far under its peaks, or near the noise around it.
    fn pause_near(&self, frames: Range<usize>) -> impl Fn(&usize) -> bool {
        let around = frames.start.saturating_sub(AROUND)..self.energies.len().min(frames.end + AROUND);
        let [peak, noise] =
            [(frames, 0.9), (around, 0.05)].map(|(own, share)| quantile(&mut self.energies[own].to_vec(), share));
        let quiet = (peak - UNDER_PEAK).max(noise + OVER_NOISE);
        move |&middle| self.dip(middle).iter().all(|&energy| energy <= quiet)
    }

    fn dip(&self, middle: usize) -> &[f32] {
        &self.energies
            [middle.saturating_sub(DIP / 2).min(self.energies.len())..self.energies.len().min(middle + DIP / 2)]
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
        let level = |&middle: &usize| self.dip(middle).iter().copied().fold(f32::MIN, f32::max);
        frames.clone().min_by(|a, b| level(a).total_cmp(&level(b))).unwrap_or(frames.start)
    }
}
