//! The features that sherpa-onnx gives an embedding model: Kaldi's filterbank, with frames centred on their hop.

use crate::frontend::features::{FRAME, Filterbank, HOP};

pub const BANDS: usize = 80;
const HERTZ: [f64; 2] = [20.0, 7600.0];

pub struct Fbank {
    filterbank: Filterbank<BANDS>,
    /// From the power of 16-bit samples to that on the model's scale.
    scale: f32,
    subtracts_mean: bool,
}

impl Fbank {
    /// Samples that are `normalised` have full scale at ±1.
    pub fn new(normalised: bool, subtracts_mean: bool) -> Self {
        let scale = if normalised { 32768f32.powi(-2) } else { 1.0 };
        Self { filterbank: Filterbank::new(HERTZ), scale, subtracts_mean }
    }

    /// There must be a frame's samples. They are mirrored at both ends.
    pub fn of(&self, samples: &[f32]) -> Vec<[f32; BANDS]> {
        let (count, before) = ((samples.len() + HOP / 2) / HOP, (FRAME - HOP) / 2);
        let mirrored = samples[..before].iter().rev().chain(samples).chain(samples.iter().rev());
        let padded: Vec<f32> = mirrored.take((count - 1) * HOP + FRAME).copied().collect();
        let (mut frames, log) = (Vec::new(), |power: f32| (self.scale * power).clamp(f32::EPSILON, f32::MAX).ln());
        self.filterbank.powers(&padded, |powers| frames.extend(powers.iter().map(|own| own.map(log))));
        for band in (0..BANDS).filter(|_| self.subtracts_mean) {
            let mean = frames.iter().map(|frame| frame[band]).sum::<f32>() / count as f32;
            frames.iter_mut().for_each(|frame| frame[band] -= mean);
        }
        frames
    }
}
