//! What the segmentation model said of one window, on our grid of frames.

use crate::frontend::features::{FRAME, HOP};
use std::ops::Range;

pub const LOCAL_SPEAKERS: usize = 3;
/// Nobody; speaker 1, 2 or 3 alone; then 1 and 2, 1 and 3, 2 and 3.
pub const CLASSES: usize = 7;
/// The model's frames see 991 samples each, and lie 270 apart.
const FIELD: usize = 991;
const STEP: usize = 270;
/// The model is less sure near a window's edge, so its weight rises over this many frames.
pub const TAPER: usize = 200;

/// What the model said of one window.
#[derive(Clone)]
pub struct Window {
    /// The recording's frames that it covers.
    pub frames: Range<usize>,
    /// For each of the model's own frames, in 255ths.
    chances: Vec<[u8; CLASSES]>,
}

/// The posterior over the powerset classes, in one frame of one window.
pub struct Powerset([f32; CLASSES]);

impl Window {
    pub fn new(samples: Range<usize>, log_chances: &[[f32; CLASSES]]) -> Self {
        let chances = log_chances.iter().map(|logs| logs.map(|log| (255.0 * log.exp()).round() as u8)).collect();
        Self { frames: samples.start / HOP..(samples.end + HOP).saturating_sub(FRAME) / HOP, chances }
    }

    /// From the model's frame whose centre is nearest.
    pub fn at(&self, frame: usize) -> Powerset {
        let centre = (frame - self.frames.start) * HOP + FRAME / 2;
        let nearest = (centre + STEP / 2).saturating_sub(FIELD / 2) / STEP;
        Powerset(self.chances[nearest.min(self.chances.len() - 1)].map(|chance| f32::from(chance) / 255.0))
    }

    pub fn weight(&self, frame: usize) -> f32 {
        ((frame + 1 - self.frames.start).min(self.frames.end - frame) as f32 / TAPER as f32).min(1.0)
    }
}

impl Powerset {
    /// The chance that each local speaker is heard alone.
    pub fn alone(&self) -> [f32; LOCAL_SPEAKERS] {
        [self.0[1], self.0[2], self.0[3]]
    }

    /// The chance that each is heard at all.
    pub fn active(&self) -> [f32; LOCAL_SPEAKERS] {
        let [_, a, b, c, ab, ac, bc] = self.0;
        [a + ab + ac, b + ab + bc, c + ac + bc]
    }

    /// The chances of at least one speaker, and of two.
    pub fn speech_and_overlap(&self) -> [f32; 2] {
        [1.0 - self.0[0], self.0[4..].iter().sum()]
    }
}

#[cfg(test)]
impl Window {
    /// A window that is sure of each class for so many of the model's frames.
    pub fn of_classes(first_frame: usize, runs: &[(usize, usize)]) -> Self {
        let logs = |class: usize| std::array::from_fn(|other| if other == class { 0.0 } else { -20.0 });
        let logs: Vec<_> = runs.iter().flat_map(|&(class, length)| vec![logs(class); length]).collect();
        Self::new(first_frame * HOP..first_frame * HOP + (logs.len() - 1) * STEP + FIELD, &logs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_takes_the_posterior_nearest_in_time() {
        // The model's frames 99 and 100 are centred 27,225 and 27,495 samples in, and our 169 and 170 at 27,240 and 27,400.
        let window = Window::of_classes(700, &[(2, 100), (5, 489)]);
        assert_eq!(window.frames, 700..1696);
        assert_eq!((window.at(869).alone(), window.at(869).speech_and_overlap()), ([0.0, 1.0, 0.0], [1.0, 0.0]));
        assert_eq!((window.at(870).active(), window.at(1695).speech_and_overlap()), ([1.0, 0.0, 1.0], [1.0, 1.0]));
    }
}
