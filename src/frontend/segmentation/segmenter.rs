//! Runs the model on windows of a stream of samples, where the activity network leaves a doubt.

use super::window::{CLASSES, TAPER, Window};
use crate::audio::RATE;
use crate::frontend::activity::{Activity, HALF_STEP, Moment};
use crate::frontend::features::HOP;
use crate::numeric::simd::{largest_magnitude, vectorised};
use crate::numeric::tasks::Tasks;
use std::ops::Range;
use std::sync::Arc;

/// In frames: a window, and the least from one to the next.
const WINDOW: usize = 1000;
const STRIDE: usize = 750;
/// The frames that are judged together, and those on each side that give their SNR.
const PIECE: usize = 50;
const AROUND: usize = 100;
/// There is a doubt where the log odds of overlap pass this, or the speech is less clear than this.
const SUSPECT: f32 = -2.0;
const CLEAR: f32 = 0.5;
/// A shorter recording is padded with silence.
const SHORTEST: usize = RATE as usize;
/// Windows in one run of the model, which share the weights at each step of its LSTMs.
const BATCH: usize = 6;

/// The model, which a build without the feature `overlap` lacks.
pub trait Segmentation: Send + Sync {
    /// The log chances, [windows, frames], for `count` windows of equal length that are laid end to end.
    fn run(&self, samples: &[f32], count: usize) -> Vec<[f32; CLASSES]>;
}

pub struct Segmenter {
    model: Arc<dyn Segmentation>,
    /// The samples from `first` on.
    samples: Vec<f32>,
    first: usize,
    /// No doubt is left before the frame `settled`, and no window may start before the frame `free`.
    settled: usize,
    free: usize,
    /// The samples of the windows that wait for a batch to fill: where they lie, and the model's input.
    batch: (Vec<Range<usize>>, Vec<f32>),
    runs: Tasks<Vec<Window>>,
    windows: Vec<Window>,
}

impl Segmenter {
    pub fn new(model: Arc<dyn Segmentation>) -> Self {
        let (batch, runs, windows) = Default::default();
        Self { model, samples: Vec::new(), first: 0, settled: 0, free: 0, batch, runs, windows }
    }

    /// `activity` is what has been heard so far, and may lag.
    pub fn push(&mut self, samples: &[f32], activity: &Activity) {
        self.samples.extend_from_slice(samples);
        while let Some(start) = self.next_start(activity, activity.length.saturating_sub(WINDOW)) {
            self.take(start);
        }
        // The last window of all ends with the recording, so it may begin early.
        let needed = self.settled.min(activity.length).saturating_sub(WINDOW) * HOP;
        if 2 * (needed - self.first) > self.samples.len() {
            self.samples.drain(..needed - self.first);
            self.first = needed;
        }
    }

    /// The windows, in order.
    pub fn finish(mut self, activity: &Activity) -> Vec<Window> {
        let last = ((self.first + self.samples.len()) / HOP).saturating_sub(WINDOW);
        while self.free < last + STRIDE
            && let Some(start) = self.next_start(activity, activity.length)
        {
            self.take(start.min(last));
        }
        self.run(true);
        self.windows
    }

    /// Of the window that would hear the first doubt before the frame `end` at full weight, or else follow the last.
    fn next_start(&mut self, activity: &Activity, end: usize) -> Option<usize> {
        while self.settled < end && !is_doubtful(activity, self.settled..self.settled + PIECE) {
            self.settled += PIECE;
        }
        (self.settled < end).then(|| self.settled.saturating_sub(TAPER).max(self.free))
    }

    fn take(&mut self, start: usize) {
        (self.settled, self.free) = (start + WINDOW - TAPER, start + STRIDE);
        let samples = &self.samples[start * HOP - self.first..];
        let (samples, (places, input)) = (&samples[..samples.len().min(WINDOW * HOP)], &mut self.batch);
        // The model scales its input too, but with a floor under the variance that would make a quiet file differ.
        let scale = vectorised!(largest_magnitude(samples)).max(1e-20).recip();
        input.reserve_exact((BATCH - places.len()) * samples.len());
        input.extend(samples.iter().map(|sample| scale * sample));
        input.resize(input.len().max(SHORTEST), 0.0);
        places.push(start * HOP..start * HOP + samples.len());
        if places.len() == BATCH {
            self.run(false);
        }
    }

    fn run(&mut self, has_ended: bool) {
        let (model, (places, input)) = (self.model.clone(), std::mem::take(&mut self.batch));
        if !places.is_empty() {
            self.runs.push(move || {
                let output = tracing::info_span!("overlap model").in_scope(|| model.run(&input, places.len()));
                let outputs = output.chunks(output.len() / places.len());
                places.into_iter().zip(outputs).map(|(place, output)| Window::new(place, output)).collect()
            });
        }
        while let Some(windows) = self.runs.next(has_ended) {
            self.windows.extend(windows);
        }
    }
}

fn is_doubtful(activity: &Activity, frames: Range<usize>) -> bool {
    let moments = |reach: usize| {
        let frames = frames.start.saturating_sub(reach)..activity.length.min(frames.end + reach);
        frames.step_by(HALF_STEP).map(|frame| activity.at(frame))
    };
    let spoken = |moment: &Moment| moment.speech > 0.0;
    moments(0).any(|moment| moment.overlap > SUSPECT)
        || moments(AROUND).filter(spoken).map(|moment| moment.snr - CLEAR).sum::<f32>() < 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Deaf;

    impl Segmentation for Deaf {
        fn run(&self, _: &[f32], count: usize) -> Vec<[f32; CLASSES]> {
            vec![[0.0; CLASSES]; count]
        }
    }

    /// The first frames of the windows, for a minute with this SNR and with overlap at these frames.
    fn starts(snr: f32, overlaps: &[usize]) -> Vec<usize> {
        let mut activity = Activity::of_runs(&[(9.0, snr, 1500)]);
        overlaps.iter().for_each(|frame| activity.moments[frame / HALF_STEP].overlap = 0.0);
        let [at_once, bit_by_bit] = [6000, 200].map(|portion| {
            let mut segmenter = Segmenter::new(Arc::new(Deaf));
            for heard in (0..6000).step_by(portion) {
                segmenter.push(&vec![0.0; portion * HOP], &activity.part(0..heard));
            }
            Vec::from_iter(segmenter.finish(&activity).iter().map(|window| window.frames.start))
        });
        assert_eq!(at_once, bit_by_bit);
        at_once
    }

    #[test]
    fn windows_lie_around_suspected_overlap_and_over_all_unclear_speech() {
        assert_eq!(starts(0.9, &[]), [0; 0]);
        assert_eq!(starts(0.9, &[40, 2020, 2500, 2620, 5990]), [0, 1800, 2550, 5000]);
        assert_eq!(starts(0.3, &[]), [0, 750, 1500, 2250, 3000, 3750, 4500, 5000]);
    }
}
