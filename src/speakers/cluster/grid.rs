//! The blocks that get a speaker each, and the prior on where the speaker changes.

use super::Run;
use crate::frontend::speech::Speech;
use std::ops::Range;

/// Frames in a block.
const BLOCK: usize = 20;
/// The chance that the speaker is drawn anew at a block: in running speech, and after a long pause.
const REDRAW: f32 = 0.0015;
const REDRAW_AFTER_PAUSE: f32 = 0.5;
/// The frames of pause that go half of the way from one to the other.
const HALF_PAUSE: f32 = 50.0;
/// Blocks in the longest segment. A longer one may hide a change that the detector missed.
const LONGEST_SEGMENT: usize = 20;

pub struct Grid {
    /// Ranges of speech frames.
    pub blocks: Vec<Range<usize>>,
    pub redraw: Vec<f32>,
}

impl Grid {
    pub fn new(speech: &Speech) -> Self {
        let blocks = speech.blocks(BLOCK);
        let redraw = |block: &Range<usize>| {
            let pause = (speech.pause_before(block.start) as f32 / HALF_PAUSE).powi(2);
            REDRAW + (REDRAW_AFTER_PAUSE - REDRAW) * pause / (1.0 + pause)
        };
        Self { redraw: blocks.iter().map(redraw).collect(), blocks }
    }

    /// Cuts the blocks at the edges nearest to these speech frames.
    pub fn segments(&self, cuts: impl Iterator<Item = usize>) -> Vec<Run> {
        let nearest = |cut: usize| self.blocks.partition_point(|block| block.start + block.end < 2 * cut);
        let mut edges: Vec<usize> = cuts.map(nearest).chain([0, self.blocks.len()]).collect();
        edges.sort_unstable();
        edges.windows(2).flat_map(|edges| pieces(edges[0]..edges[1], LONGEST_SEGMENT)).collect()
    }
}

/// `run` in equal pieces of at most `longest`.
pub fn pieces(run: Run, longest: usize) -> impl Iterator<Item = Run> {
    let count = run.len().div_ceil(longest);
    (0..count).map(move |i| run.start + i * run.len() / count..run.start + (i + 1) * run.len() / count)
}
