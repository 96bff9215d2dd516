//! The prior's log odds against one more speaker.

const SPEAKER_COST: f64 = 0.47;
/// More against one who has only a few blocks, since any odd word can be made into one.
const BRIEF_COST: f64 = 1.1;
const BRIEF_BLOCKS: f64 = 10.0;
/// More against one who has minutes, in which the search finds some lasting difference in any voice.
const LASTING_COST: f64 = 10.0;
const LASTING_BLOCKS: f64 = 1200.0;
/// A longer recording has more odd stretches to choose from, so as in BIC the cost grows with the log of its length.
const LENGTH_COST: f64 = 1.7;
const LENGTH_BLOCKS: f64 = 1500.0;

#[derive(Clone, Copy)]
pub struct Prior {
    each: f64,
}

impl Prior {
    /// For a recording of this many blocks.
    pub fn new(blocks: usize) -> Self {
        Self { each: SPEAKER_COST + LENGTH_COST * (blocks as f64 / LENGTH_BLOCKS).ln().max(0.0) }
    }

    /// Of a speaker who has this many blocks.
    pub fn cost(self, blocks: usize) -> f64 {
        let blocks = blocks as f64;
        self.each + BRIEF_COST / (1.0 + blocks / BRIEF_BLOCKS) + LASTING_COST / (1.0 + LASTING_BLOCKS / blocks)
    }
}
