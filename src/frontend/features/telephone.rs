//! Whether speech has only the band of a telephone line.

use super::BANDS;
use super::filterbank::band_at;
use crate::numeric::statistics::quantile;
use std::ops::Range;

const TELEPHONE_HERTZ: f64 = 3800.0;
/// Clear of a resampler's transition at 4 kHz.
const UPPER_HERTZ: f64 = 4500.0;
/// How far the upper bands of wideband speech can lie under the lower ones, in nats (35 dB).
const UPPER_DROP: f32 = 8.0;
/// How far fricatives must lift the upper bands above their own noise, in nats (3 dB).
const UPPER_SWING: f32 = 0.7;

/// The bands that a telephone line has, and those that it lacks.
pub fn halves() -> [Range<usize>; 2] {
    [0..band_at(TELEPHONE_HERTZ) as usize, band_at(UPPER_HERTZ) as usize + 1..BANDS]
}

/// The upper bands of these speech frames are nearly empty, or hold steady noise. `means` are a frame's in both [`halves`].
pub fn is_telephone(frames: &[usize], means: impl Fn(usize) -> [f32; 2]) -> bool {
    let sample = frames.iter().step_by(frames.len() / 4000 + 1).map(|&frame| means(frame));
    let (mut lows, mut highs): (Vec<f32>, Vec<f32>) = sample.map(|[low, high]| (low, high)).unzip();
    let peak = quantile(&mut highs, 0.95);
    let (floor, speech) = (quantile(&mut highs, 0.3), quantile(&mut lows, 0.95));
    peak < speech - UPPER_DROP || peak < floor + UPPER_SWING
}
