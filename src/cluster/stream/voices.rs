//! The voiceprint stream: a speaker is a point among voiceprints.

use super::Stream;
use crate::cluster::Grid;
use crate::speech::Speech;
use crate::voiceprint::{DIMENSIONS, Voiceprints};
use rayon::prelude::*;

/// The frames that count as one observation.
const OBSERVATION: f32 = 20.0;
/// Noise and echo shorten a voiceprint, so each block's is scaled by the length of the mean over this many blocks on
/// each side.
const REACH: usize = 3;
const SPREAD: f32 = 0.9;

impl Stream {
    pub fn of_voices(grid: &Grid, speech: &Speech, prints: &Voiceprints) -> Self {
        let row = |block: &std::ops::Range<usize>| {
            let frames = speech.span(block);
            std::iter::once(frames.len() as f32).chain(prints.sum(frames)).map(|value| value / OBSERVATION)
        };
        let spread = prints.spread;
        let mut stream = Self::new(1, DIMENSIONS, SPREAD * spread, grid.blocks.par_iter().flat_map_iter(row).collect());
        let scale = |block: usize| {
            let near = stream.sum(&[block.saturating_sub(REACH)..grid.blocks.len().min(block + REACH + 1)]);
            let squares: f32 = near[1..].iter().map(|sum| sum * sum).sum();
            near[0] * (DIMENSIONS as f32 * (1.0 + spread) / squares.max(1e-6)).sqrt()
        };
        let scales: Vec<f32> = (0..grid.blocks.len()).into_par_iter().map(scale).collect();
        for (row, scale) in stream.rows.chunks_mut(1 + DIMENSIONS).zip(scales) {
            row[1..].iter_mut().for_each(|sum| *sum *= scale);
        }
        stream
    }
}
