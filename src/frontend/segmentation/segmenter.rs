//! Cuts a stream of samples into windows, and runs the model on them as they fill.

use super::window::{CLASSES, Window};
use crate::audio::RATE;
use crate::frontend::features::HOP;
use crate::numeric::simd::largest_magnitude;
use rayon::prelude::*;

const WINDOW: usize = 10 * RATE as usize;
/// From one window to the next: a whole number of frames.
const STRIDE: usize = 750 * HOP;
/// A shorter recording is padded with silence.
const SHORTEST: usize = RATE as usize;
/// Windows in one run of the model. More are no faster, and take 7 MB each.
const BATCH: usize = 2;
/// Runs for each thread that are gathered before they start, so that few threads wait at the end.
const ROUNDS: usize = 2;

/// The model, which a build without the feature `overlap` lacks.
pub trait Segmentation: Sync {
    /// The log chances, [windows, frames], for `count` windows of equal length that are laid end to end.
    fn run(&self, samples: &[f32], count: usize) -> Vec<[f32; CLASSES]>;
}

pub struct Segmenter<'a> {
    model: &'a dyn Segmentation,
    /// The samples from `first` on.
    samples: Vec<f32>,
    first: usize,
    windows: Vec<Window>,
}

impl<'a> Segmenter<'a> {
    pub fn new(model: &'a dyn Segmentation) -> Self {
        Self { model, samples: Vec::new(), first: 0, windows: Vec::new() }
    }

    pub fn push(&mut self, samples: &[f32]) {
        self.samples.extend_from_slice(samples);
        let (starts, wanted) = (self.full_windows(), BATCH * ROUNDS * rayon::current_num_threads());
        if let Some(starts) = starts.get(..wanted) {
            self.run(starts);
            // The last window of all ends with the recording, so it may begin anywhere after this one.
            self.samples.drain(..starts[wanted - 1] - self.first);
            self.first = starts[wanted - 1];
        }
    }

    /// The windows, in order.
    pub fn finish(mut self) -> Vec<Window> {
        let mut starts = self.full_windows();
        let last = (self.first + self.samples.len()).saturating_sub(WINDOW) / HOP * HOP;
        if !last.is_multiple_of(STRIDE) || self.windows.len() + starts.len() == 0 {
            starts.push(last);
        }
        self.run(&starts);
        self.windows
    }

    /// The starts of those that have not run yet.
    fn full_windows(&self) -> Vec<usize> {
        let starts = (self.windows.len()..).map(|index| index * STRIDE);
        starts.take_while(|start| start + WINDOW <= self.first + self.samples.len()).collect()
    }

    fn run(&mut self, starts: &[usize]) {
        let _stage = tracing::info_span!("overlap model").entered();
        let length = self.samples.len().min(WINDOW);
        let batch = |starts: &[usize]| -> Vec<Window> {
            let mut input = vec![0.0; starts.len() * length.max(SHORTEST)];
            for (input, start) in input.chunks_mut(length.max(SHORTEST)).zip(starts) {
                normalise(&self.samples[start - self.first..][..length], input);
            }
            let output = self.model.run(&input, starts.len());
            let outputs = output.chunks(output.len() / starts.len());
            starts.iter().zip(outputs).map(|(&start, output)| Window::new(start..start + length, output)).collect()
        };
        let windows: Vec<Window> = starts.par_chunks(BATCH).with_max_len(1).flat_map_iter(batch).collect();
        self.windows.extend(windows);
    }
}

/// The model scales its input too, but with a floor under the variance that would make a quiet file differ.
fn normalise(samples: &[f32], output: &mut [f32]) {
    let peak = largest_magnitude(samples).max(1e-20);
    output.iter_mut().zip(samples).for_each(|(output, sample)| *output = sample / peak);
}
