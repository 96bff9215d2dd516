//! Where the speech is: by level alone, or by the network.

mod bleed;
mod given;
mod level;
mod network;

pub use bleed::Bleed;
pub use network::{Detection, TwoStateHmm};

use std::ops::Range;

/// This many quiet frames are a pause, and not part of a word.
const PAUSE: usize = 15;
/// A sound between pauses with fewer loud frames is a click.
const SHORTEST_SOUND: usize = 10;

/// The frames in which someone is heard. Later stages see only these, end to end, and count in them.
#[derive(Debug, Clone, PartialEq)]
pub struct Speech {
    pub frames: Vec<usize>,
}

impl Speech {
    pub fn has(&self, frame: usize) -> bool {
        self.frames.binary_search(&frame).is_ok()
    }

    /// Its frames that lie in these stretches, which are in order.
    pub fn among(&self, stretches: &[Range<usize>]) -> Self {
        let place = |frame: usize| self.frames.partition_point(|&own| own < frame);
        let frames = stretches.iter().flat_map(|stretch| &self.frames[place(stretch.start)..place(stretch.end)]);
        Self::without_clicks(frames.copied().collect())
    }

    pub fn without_clicks(frames: Vec<usize>) -> Self {
        let all = Self { frames };
        Self { frames: all.sounds().filter(|sound| sound.len() >= SHORTEST_SOUND).flatten().copied().collect() }
    }

    fn sounds(&self) -> impl Iterator<Item = &[usize]> {
        self.frames.chunk_by(|a, b| b - a <= PAUSE)
    }

    /// Cuts the speech into blocks of about `size` frames, none of which spans a pause.
    pub fn blocks(&self, size: usize) -> Vec<Range<usize>> {
        let (mut blocks, mut start) = (Vec::new(), 0);
        for sound in self.sounds() {
            let count = ((sound.len() + size / 2) / size).max(1);
            let edge = |i: usize| start + i * sound.len() / count;
            blocks.extend((0..count).map(|i| edge(i)..edge(i + 1)));
            start += sound.len();
        }
        blocks
    }

    /// The recording's frames from the first of a block to its last, with the quiet ones between.
    pub fn span(&self, block: &Range<usize>) -> Range<usize> {
        self.frames[block.start]..self.frames[block.end - 1] + 1
    }

    /// The quiet frames just before the speech frame at `index`.
    pub fn pause_before(&self, index: usize) -> usize {
        if index == 0 { 0 } else { self.frames[index] - self.frames[index - 1] - 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_even_and_stop_at_pauses() {
        let speech = Speech { frames: (0..33).chain(100..104).collect() };
        assert_eq!(speech.blocks(10), [0..11, 11..22, 22..33, 33..37]);
        assert_eq!([0, 1, 33].map(|index| speech.pause_before(index)), [0, 0, 67]);
    }
}
