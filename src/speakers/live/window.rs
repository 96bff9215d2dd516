//! The latest seconds of a stream: where the speech is, and its blocks.

use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::embedding::Embeddings;
use crate::frontend::speech::{Speech, TwoStateHmm};
use crate::frontend::stream::Update;
use crate::speakers::cluster::{Observations, normalising};
use crate::speakers::objective::Statistics;
use crate::speakers::tuning::Tuning;
use std::collections::VecDeque;
use std::ops::Range;

/// The stream is cut into cells of this many frames, and the speech in a cell is a block if it has `LEAST` of them.
const CELL: usize = 16;
const LEAST: usize = 6;
/// The frames that are kept before those still to be decided: more than a turn's longest pause.
const PAST: usize = 10 * CELL;
/// The blocks that give an embedding's length.
const LENGTH_REACH: usize = 7;
/// The moments of speech over which the usual SNR is a mean, which is five minutes.
const USUAL_REACH: f32 = 7500.0;

pub struct Block {
    /// Of the stream.
    pub frames: Range<usize>,
    pub statistics: Statistics,
    /// The chance that the speaker is drawn anew.
    pub jump: f32,
}

#[derive(Default)]
pub struct Window {
    /// The stream's frame at which these three start.
    origin: usize,
    activity: Activity,
    embeddings: Embeddings,
    speech: Vec<usize>,
    /// The first frame that is in no finished cell, and the end of the last block.
    next: usize,
    spoken: usize,
    latest: VecDeque<Statistics>,
    /// The usual SNR of speech, and the moments that it is a mean of.
    usual: (f32, f32),
}

impl Window {
    pub fn origin(&self) -> usize {
        self.origin
    }

    pub fn usual_snr(&self) -> f32 {
        self.usual.0
    }

    /// Gives the blocks that are new.
    pub fn extend(&mut self, heard: &Update, tuning: &Tuning) -> Vec<Block> {
        let (snr, count) = &mut self.usual;
        for moment in heard.moments.iter().filter(|moment| moment.speech > 0.0) {
            *count = (*count + 1.0).min(USUAL_REACH);
            *snr += (moment.snr - *snr) / *count;
        }
        self.activity.moments.extend_from_slice(&heard.moments);
        self.activity.length = self.activity.moments.len() * HALF_STEP;
        self.embeddings.extend(&heard.embeddings);
        self.speech = Speech::beside(*snr, &self.activity, tuning.speech).frames;

        let cells = self.next - self.origin..self.activity.length / CELL * CELL;
        self.next = self.origin + cells.end;
        let new: Vec<_> =
            self.pieces().filter(|frames| cells.contains(&frames.start) && frames.len() >= LEAST).collect();
        new.into_iter().map(|frames| self.block(frames, tuning)).collect()
    }

    fn block(&mut self, frames: Range<usize>, tuning: &Tuning) -> Block {
        let heard = Observations { activity: &self.activity, embeddings: &self.embeddings };
        let (mut statistics, mut around) = (heard.of_frames(frames.clone(), tuning.blocks), Statistics::EMPTY);
        self.latest.truncate(LENGTH_REACH - 1);
        self.latest.push_front(statistics);
        self.latest.iter().for_each(|block| around.add(block, 1.0));
        let scale = normalising(around.sum.map(|sum| sum / around.seconds.max(f32::EPSILON)));
        statistics.sum.iter_mut().for_each(|sum| *sum *= scale);

        let frames = self.origin + frames.start..self.origin + frames.end;
        let quiet = frames.start - std::mem::replace(&mut self.spoken, frames.end);
        Block { frames, statistics, jump: tuning.transitions.jump(quiet.min(PAST * 100)) }
    }

    /// The speech as it now seems, cut at pauses and cells. It counts from the [origin](Self::origin).
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        self.speech.chunk_by(|a, b| a + 1 == *b && b % CELL > 0).map(|frames| frames[0]..frames[0] + frames.len())
    }

    /// The stream's frames in which two people talk.
    pub fn doubled(&self, switch: TwoStateHmm) -> Vec<Range<usize>> {
        let stretches = switch.stretches(&self.activity, |moment| moment.overlap);
        stretches.into_iter().map(|frames| self.origin + frames.start..self.origin + frames.end).collect()
    }

    /// Drops what no decision from this frame on needs.
    pub fn forget(&mut self, decided: usize) {
        let count = (decided.min(self.next).saturating_sub(PAST) / CELL * CELL).saturating_sub(self.origin);
        self.activity.moments.drain(..count / HALF_STEP);
        self.embeddings.forget(count);
        self.origin += count;
    }
}
