//! From samples to log-mel frames, by Kaldi's conventions: 25 ms every 10 ms, no dither, no padding at the edges.

use super::LogMel;
use super::spectrum::{BINS, Spectrum};
use crate::audio::RATE;
use crate::numeric::simd::Matrix;
use rayon::prelude::*;
use std::sync::LazyLock;

pub const BANDS: usize = 64;
/// Samples in a frame, and from one to the next.
pub const FRAME: usize = 400;
pub const HOP: usize = 160;
const HERTZ: [f64; 2] = [60.0, 7600.0];
/// Frames whose spectra stay in the cache together.
const BATCH: usize = 48;

fn mel(hertz: f64) -> f64 {
    1127.0 * (hertz / 700.0).ln_1p()
}

/// The place of a frequency on a scale where band `b` peaks at `b`.
pub fn band_at(hertz: f64) -> f64 {
    (mel(hertz) - mel(HERTZ[0])) / (mel(HERTZ[1]) - mel(HERTZ[0])) * (BANDS + 1) as f64 - 1.0
}

pub struct Filterbank {
    spectrum: Spectrum,
    triangles: Matrix,
}

impl Filterbank {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Filterbank> = LazyLock::new(|| {
            let places: Vec<f64> =
                (0..BINS).map(|bin| band_at(bin as f64 * f64::from(RATE / 2) / BINS as f64)).collect();
            let triangle = |bin: usize, band: usize| (1.0 - (places[bin] - band as f64).abs()).max(0.0) as f32;
            Filterbank { spectrum: Spectrum::new(), triangles: Matrix::new(BINS, BANDS, triangle) }
        });
        &SHARED
    }

    /// Appends every whole frame of `samples` to `log_mel`, and leaves the samples that later frames need.
    pub fn consume(&self, samples: &mut Vec<f32>, log_mel: &mut LogMel) {
        let count = (samples.len() + HOP).saturating_sub(FRAME) / HOP;
        let buffers = || (vec![[0.0; BINS]; BATCH], vec![[0.0; BANDS]; BATCH]);
        log_mel.grow(count, BATCH).enumerate().for_each_init(buffers, |(powers, bands), (batch, slots)| {
            self.spectrum.powers(&samples[batch * BATCH * HOP..], HOP, &mut powers[..slots.len()]);
            self.triangles.apply(powers.as_flattened(), BINS, bands[..slots.len()].as_flattened_mut());
            slots.fill(bands);
        });
        samples.drain(..count * HOP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};
    use std::f64::consts::TAU;

    fn analyse(samples: &[f32], block: usize) -> LogMel {
        let (mut log_mel, mut pending) = (LogMel::default(), Vec::new());
        for chunk in samples.chunks(block) {
            pending.extend(chunk);
            Filterbank::shared().consume(&mut pending, &mut log_mel);
        }
        log_mel
    }

    #[test]
    fn a_frame_matches_the_literal_formulas() {
        let samples: Vec<f32> = noise(5, 16_000, 0.1).iter().map(|x| x + 0.2).collect();
        let x: Vec<f64> = samples[70 * 160..][..400].iter().map(|&x| f64::from(x) * 32768.0).collect();
        let mean = x.iter().sum::<f64>() / 400.0;
        let shaped = |n: usize| {
            (x[n] - mean - 0.97 * (x[n.saturating_sub(1)] - mean))
                * (0.5 - 0.5 * (TAU * n as f64 / 399.0).cos()).powf(0.85)
        };
        let power = |k: usize| {
            let part =
                |wave: fn(f64) -> f64| (0..400).map(|n| shaped(n) * wave(TAU * (k * n) as f64 / 512.0)).sum::<f64>();
            part(f64::cos).powi(2) + part(f64::sin).powi(2)
        };
        let spectrum: Vec<f64> = (0..=256).map(power).collect();
        let mel = |hertz: f64| 2595.0 * (1.0 + hertz / 700.0).log10();
        let edge = |i: usize| mel(60.0) + (mel(7600.0) - mel(60.0)) * i as f64 / 65.0;
        for (band, found) in analyse(&samples, 16_000).frame(70).into_iter().enumerate() {
            let triangle = |m: f64| (m - edge(band)).min(edge(band + 2) - m).max(0.0) / (edge(1) - edge(0));
            let expected: f64 =
                spectrum.iter().enumerate().map(|(k, power)| power * triangle(mel(k as f64 * 31.25))).sum();
            assert_close(found, expected.ln(), 2e-3);
        }
    }

    #[test]
    fn block_sizes_do_not_matter() {
        let samples = noise(6, 20_000, 0.1);
        assert_eq!(analyse(&samples, 20_000).len(), 123);
        assert_eq!(analyse(&samples, 20_000), analyse(&samples, 333));
        assert_eq!(analyse(&samples[..399], 100).len(), 0);
    }
}
