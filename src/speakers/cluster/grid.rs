//! The blocks that get a speaker each, and the prior on where the speaker changes.

use crate::annotation::{Span, Timeline};
use crate::frontend::features::{FRAME_RATE, frames_in};
use crate::frontend::speech::Speech;
use crate::speakers::tuning::Transitions;
use std::ops::Range;

/// Consecutive blocks.
pub type Run = Range<usize>;

/// Frames in a block.
pub const BLOCK: usize = 20;

impl Transitions {
    /// For speech that was found by its level.
    pub const UNTRAINED: Self = Self { in_speech: 0.0015, after_pause: 0.5, half_pause: 0.5 };

    /// At a block that follows this many quiet frames.
    pub fn jump(self, quiet: usize) -> f32 {
        let pause = (quiet as f32 / (self.half_pause * FRAME_RATE as f32)).powi(2);
        self.in_speech + (self.after_pause - self.in_speech) * pause / (1.0 + pause)
    }
}

pub struct Grid {
    /// Ranges of speech frames.
    pub blocks: Vec<Range<usize>>,
    pub jump: Vec<f32>,
    /// The quiet frames before each block, up to 255.
    pub pauses: Vec<u8>,
    /// The recording's frame in the middle of each block.
    middles: Vec<usize>,
}

/// In minutes of speech. The prior takes a longer recording for one of this length that is spoken more slowly.
const HORIZON: f32 = 20.0;

impl Grid {
    /// The minutes of speech as the prior counts them, and their share of the true ones.
    pub fn minutes(&self) -> (f32, f32) {
        let minutes = self.blocks.last().map_or(0, |last| last.end) as f32 / (60.0 * FRAME_RATE as f32);
        (minutes.min(HORIZON), HORIZON / minutes.max(HORIZON))
    }

    pub fn new(speech: &Speech, transitions: Transitions) -> Self {
        let blocks = speech.blocks(BLOCK);
        let jump = |block: &Range<usize>| transitions.jump(speech.pause_before(block.start));
        let middles = blocks.iter().map(|block| speech.frames[block.start.midpoint(block.end)]).collect();
        let pauses = blocks.iter().map(|block| speech.pause_before(block.start).min(255) as u8).collect();
        Self { jump: blocks.iter().map(jump).collect(), pauses, middles, blocks }
    }

    /// The blocks whose middle lies in `span`.
    pub fn within(&self, span: &Span) -> Run {
        let (frames, before) = (frames_in(span), |frame: usize| self.middles.partition_point(|&middle| middle < frame));
        before(frames.start)..before(frames.end)
    }

    /// For each of the timeline's labels, the blocks in which that speaker is alone.
    pub fn turns_in(&self, timeline: &Timeline) -> Vec<Vec<Run>> {
        let alone = timeline.without_overlap();
        let spans = alone.by_label();
        let turns_of = |label: &String| {
            let runs = spans.get(label.as_str()).into_iter().flatten().map(|span| self.within(span));
            runs.filter(|run| !run.is_empty()).collect()
        };
        timeline.labels().iter().map(turns_of).collect()
    }

    /// Cuts the blocks at the edges nearest to these speech frames, and then into at most `longest` blocks.
    pub fn segments(&self, cuts: &[usize], longest: usize) -> Vec<Run> {
        let nearest = |&cut: &usize| self.blocks.partition_point(|block| block.start + block.end < 2 * cut);
        let mut edges: Vec<usize> = cuts.iter().map(nearest).chain([0, self.blocks.len()]).collect();
        edges.sort_unstable();
        edges.windows(2).flat_map(|edges| pieces(edges[0]..edges[1], longest)).collect()
    }
}

/// `run` in equal pieces of at most `longest`.
pub fn pieces(run: Run, longest: usize) -> impl Iterator<Item = Run> {
    let count = run.len().div_ceil(longest);
    (0..count).map(move |i| run.start + i * run.len() / count..run.start + (i + 1) * run.len() / count)
}

/// Joins pieces that touch, so that a turn counts as one again.
pub fn coalesced(mut pieces: Vec<Run>) -> Vec<Run> {
    pieces.dedup_by(|next, last| {
        let touching = last.end == next.start;
        last.end = if touching { next.end } else { last.end };
        touching
    });
    pieces
}
