//! The voiceprint stream: a speaker is a point among voiceprints.

use super::Stream;
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::{DIMENSIONS, Voiceprints};
use crate::speakers::cluster::Grid;
use rayon::prelude::*;

/// The frames that count as one observation.
const OBSERVATION: f32 = 20.0;
/// Noise and echo shorten a voiceprint, so each block's is scaled by the length of the mean over this many blocks on
/// each side.
const REACH: usize = 3;
const SPREAD: f32 = 0.9;

impl Stream {
    pub fn of_voices(grid: &Grid, speech: &Speech, prints: &Voiceprints) -> Self {
        let spread = prints.spread;
        let stream = Self::new((1, DIMENSIONS), SPREAD * spread, grid.blocks.len(), |blocks, rows| {
            for (row, block) in rows.chunks_mut(1 + DIMENSIONS).zip(&grid.blocks[blocks]) {
                let frames = speech.span(block);
                row[0] = frames.len() as f32 / OBSERVATION;
                row[1..].copy_from_slice(&prints.sum(frames).map(|sum| sum / OBSERVATION));
            }
        });
        let scale = |block: usize| {
            let near = stream.sum(&[block.saturating_sub(REACH)..grid.blocks.len().min(block + REACH + 1)]);
            let squares: f32 = near[1..].iter().map(|sum| sum * sum).sum();
            near[0] * (DIMENSIONS as f32 * (1.0 + spread) / squares.max(1e-6)).sqrt()
        };
        let scales: Vec<f32> = (0..grid.blocks.len()).into_par_iter().map(scale).collect();
        stream.scaled(|block, _| scales[block])
    }
}
