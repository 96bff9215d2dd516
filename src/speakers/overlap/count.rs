//! How many people speak in each frame, by all the windows and our own detector together.

use crate::frontend::segmentation::{TAPER, Window};
use crate::frontend::speech::Speech;
use crate::numeric::statistics::arg_max;

/// The model's chance of speech that a frame needs: if our detector hears it too, and if not.
const TO_KEEP: f32 = 0.1;
const TO_ADD: f32 = 0.8;
/// The chance of two speakers at which a frame gets a second one, and at which it is left out of clustering.
const TO_DOUBLE: f32 = 0.45;
const TO_LEAVE_OUT: f32 = 0.9;
/// So are this many frames on each side of a change of local speaker, which keeps a block from holding two.
const MARGIN: usize = 12;
/// The frames by which the model's speech begins earlier and ends later than our detector's.
const PADDING: usize = 10;

pub struct InstantaneousCount {
    /// For each frame, the chances of at least one speaker and of two.
    chances: Vec<[f32; 2]>,
    /// Frames at which one local speaker follows another, in order.
    changes: Vec<usize>,
}

impl InstantaneousCount {
    /// `length` is the recording's, in frames. Where windows are lacking, one person speaks if our detector `heard` any.
    pub fn new(windows: &[Window], length: usize, heard: &Speech) -> Self {
        let (mut chances, mut weights) = (vec![[0.0; 2]; length], vec![1e-6; length]);
        for window in windows {
            for frame in window.frames.clone() {
                let (weight, own) = (window.weight(frame), window.at(frame).speech_and_overlap());
                chances[frame] = [0, 1].map(|i| chances[frame][i] + weight * own[i]);
                weights[frame] += weight;
            }
        }
        // A window fades out towards our detector, but not towards an end of the recording.
        let first = windows.first().filter(|window| window.frames.start == 0).map_or(0, |_| TAPER);
        let end = windows.last().filter(|window| window.frames.end + 1 >= length).map_or(0, |_| TAPER);
        let mut nearest = heard.frames.iter().copied().peekable();
        for frame in first..length.saturating_sub(end) {
            while nearest.next_if(|own| own + PADDING < frame).is_some() {}
            let lack = (1.0 - weights[frame]).max(0.0);
            chances[frame][0] += if nearest.peek().is_some_and(|&own| own <= frame + PADDING) { lack } else { 0.0 };
            weights[frame] += lack;
        }
        chances.iter_mut().zip(&weights).for_each(|(sums, weight)| *sums = sums.map(|sum| sum / weight));
        let leading = |window: &Window, frame: usize| 2.0 * window.weight(frame) >= weights[frame] - 1e-5;
        let mut changes: Vec<usize> =
            windows.iter().flat_map(|window| changes(window).filter(move |&frame| leading(window, frame))).collect();
        changes.sort_unstable();
        Self { chances, changes }
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    pub fn changes(&self) -> &[usize] {
        &self.changes
    }

    /// The frames with speech, given those that our detector `heard`.
    pub fn speech(&self, heard: &Speech) -> Speech {
        let mut least = vec![TO_ADD; self.chances.len()];
        heard.frames.iter().for_each(|&frame| least[frame] = TO_KEEP);
        Speech::without_clicks((0..least.len()).filter(|&frame| self.chances[frame][0] > least[frame]).collect())
    }

    /// The `audible` frames of `speech` that are surely one person's, or all of `speech` if there are none.
    pub fn alone(&self, speech: &Speech, audible: impl Fn(usize) -> bool) -> Speech {
        let settled = |frame: usize| {
            let next = self.changes.partition_point(|&change| change + MARGIN <= frame);
            self.changes.get(next).is_none_or(|&change| change > frame + MARGIN)
        };
        let frames = speech.frames.iter().copied();
        let alone = Speech::without_clicks(
            frames.filter(|&frame| self.chances[frame][1] < TO_LEAVE_OUT && settled(frame) && audible(frame)).collect(),
        );
        if alone.frames.is_empty() { speech.clone() } else { alone }
    }

    pub fn has_two(&self, frame: usize) -> bool {
        self.chances[frame][1] > TO_DOUBLE
    }
}

/// Halfway from the last frame of one local speaker alone to the first of another.
fn changes(window: &Window) -> impl Iterator<Item = usize> {
    let alone = |frame: usize| {
        let chances = window.at(frame).alone();
        Some((frame, arg_max(&chances))).filter(|&(_, local)| chances[local] > 0.5)
    };
    let frames: Vec<(usize, usize)> = window.frames.clone().filter_map(alone).collect();
    (1..frames.len()).filter_map(move |i| {
        let ((from, before), (to, after)) = (frames[i - 1], frames[i]);
        (before != after).then_some(from.midpoint(to))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_detector_stands_in_where_no_window_is() {
        let heard = Speech { frames: (100..900).chain(1500..1600).collect() };
        let count = InstantaneousCount::new(&[Window::of_classes(0, &[(4, 60), (0, 529)])], 2000, &heard);
        let speech = count.speech(&heard);
        let found = [0, 50, 500, 1489, 1490, 1609, 1610].map(|frame| (speech.has(frame), count.has_two(frame)));
        let [two, none, one] = [(true, true), (false, false), (true, false)];
        assert_eq!(found, [two, two, none, none, one, one, none]);
    }
}
