//! Cuts a stream of samples into windows, and runs the model on those in which it has something to add.

use super::window::{CLASSES, Window, Windows, frames_of};
use crate::audio::RATE;
use crate::frontend::activity::{Activity, HALF_STEP};
use crate::frontend::features::HOP;
use crate::numeric::simd::largest_magnitude;
use crate::numeric::tasks::Tasks;
use std::ops::Range;
use std::sync::Arc;

const WINDOW: usize = 10 * RATE as usize;
/// From one window to the next: a whole number of frames.
const STRIDE: usize = 750 * HOP;
/// A shorter recording is padded with silence.
const SHORTEST: usize = RATE as usize;
/// Windows in one run of the model. More are no faster, and take 7 MB each.
const BATCH: usize = 2;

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
    /// Where the next window starts.
    next: usize,
    /// The places of windows that wait for a batch to fill, and their input.
    batch: (Vec<Range<usize>>, Vec<f32>),
    runs: Tasks<Vec<Window>>,
    windows: Windows,
}

impl Segmenter {
    pub fn new(model: Arc<dyn Segmentation>) -> Self {
        let (batch, runs, windows) = Default::default();
        Self { model, samples: Vec::new(), first: 0, next: 0, batch, runs, windows }
    }

    /// `activity` is what has been heard so far, and may lag.
    pub fn push(&mut self, samples: &[f32], activity: &Activity) {
        self.samples.extend_from_slice(samples);
        self.advance(activity.length * HOP, activity);
        // The last window of all ends with the recording, so it may begin anywhere after the latest.
        let latest = self.next.saturating_sub(STRIDE);
        self.samples.drain(..latest - self.first);
        self.first = latest;
    }

    pub fn finish(mut self, activity: &Activity) -> Windows {
        let end = self.first + self.samples.len();
        self.advance(end, activity);
        let last = end.saturating_sub(WINDOW) / HOP * HOP;
        if !last.is_multiple_of(STRIDE) || self.next == 0 {
            self.take(last..end.min(last + WINDOW), activity);
        }
        self.run(true);
        self.windows
    }

    /// Takes the windows that lie before the sample `end`.
    fn advance(&mut self, end: usize, activity: &Activity) {
        while self.next + WINDOW <= end {
            self.take(self.next..self.next + WINDOW, activity);
            self.next += STRIDE;
        }
    }

    fn take(&mut self, place: Range<usize>, activity: &Activity) {
        if is_plain(activity, frames_of(&place)) {
            return self.windows.plain.push(frames_of(&place));
        }
        // The model scales its input too, but with a floor under the variance that would make a quiet file differ.
        let (samples, (places, input)) = (&self.samples[place.start - self.first..][..place.len()], &mut self.batch);
        let peak = largest_magnitude(samples).max(1e-20);
        input.extend(samples.iter().map(|sample| sample / peak));
        input.resize(input.len().max(SHORTEST), 0.0);
        places.push(place);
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
            self.windows.heard.extend(windows);
        }
    }
}

fn is_plain(activity: &Activity, frames: Range<usize>) -> bool {
    let env = |name: &str, d: f32| std::env::var(name).map_or(d, |v| v.parse().unwrap());
    let (t, c) = (env("GT", -99.0), env("GC", 0.0));
    let moments = || frames.clone().step_by(HALF_STEP).map(|frame| activity.at(frame));
    let spoken = || moments().filter(|m| m.speech > 0.0);
    let clarity = spoken().map(|m| m.clarity).sum::<f32>() / spoken().count().max(1) as f32;
    if std::env::var("GV").is_ok() {
        eprintln!("W {} {} {}", frames.start, moments().map(|m| m.overlap).fold(-99.0, f32::max), clarity);
    }
    moments().all(|moment| moment.overlap < t) && clarity >= c
}
