//! From samples to log-mel frames, by Kaldi's conventions: 25 ms every 10 ms, no dither, no padding at the edges.
#![allow(clippy::needless_range_loop, reason = "these are vector kernels")]

use super::{BANDS, LogMel};
use crate::audio::RATE;
use crate::numeric::simd::fourier::{BINS, Complex, Fourier, LANES, transposed};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Samples in a frame, and from one to the next.
pub const FRAME: usize = 400;
pub const HOP: usize = 160;
const HERTZ: [f64; 2] = [60.0, 7600.0];
const EMPHASIS: f32 = 0.97;
/// The frames that follow one another in a lane. They share most of their samples, which are moved into it once.
const RUN: usize = 8;
const RUN_SAMPLES: usize = (RUN - 1) * HOP + FRAME;

fn mel(hertz: f64) -> f64 {
    1127.0 * (hertz / 700.0).ln_1p()
}

/// The place of a frequency on a scale where band `b` peaks at `b`.
pub fn band_at(hertz: f64) -> f64 {
    place(hertz, HERTZ, BANDS)
}

fn place(hertz: f64, [low, high]: [f64; 2], bands: usize) -> f64 {
    (mel(hertz) - mel(low)) / (mel(high) - mel(low)) * (bands + 1) as f64 - 1.0
}

/// Of `N` bands, which is a multiple of 8.
pub struct Filterbank<const N: usize = BANDS> {
    fourier: Fourier,
    /// Povey's window, times half the scale of 16-bit samples. It starts at the second sample, since the first has no
    /// weight and a shift changes no power.
    window: [f32; FRAME],
    /// Each band's first bin, and its weights from there.
    triangles: [(usize, Vec<f32>); N],
}

impl Filterbank {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Filterbank> = LazyLock::new(|| Filterbank::new(HERTZ));
        &SHARED
    }

    /// Appends every whole frame of `samples` to `log_mel`, and leaves the samples that later frames need.
    pub fn consume(&self, samples: &mut Vec<f32>, log_mel: &mut LogMel) {
        let count = self.powers(
            samples,
            #[inline(always)]
            |frames| log_mel.extend(frames),
        );
        samples.drain(..count * HOP);
    }
}

impl<const N: usize> Filterbank<N> {
    /// Between these two frequencies.
    pub fn new(hertz: [f64; 2]) -> Self {
        let places: Vec<f64> =
            (0..BINS).map(|bin| place(bin as f64 * f64::from(RATE / 2) / BINS as f64, hertz, N)).collect();
        let triangle = |band: usize| {
            let weights = places.iter().map(|place| (1.0 - (place - band as f64).abs()) as f32);
            (weights.clone().take_while(|&weight| weight <= 0.0).count(), weights.filter(|&w| w > 0.0).collect())
        };
        let hann = |i: usize| 0.5 - 0.5 * (TAU * i as f64 / (FRAME - 1) as f64).cos();
        let window = std::array::from_fn(|i| (hann(i + 1).powf(0.85) * 16384.0) as f32);
        Self { fourier: Fourier::new(), window, triangles: std::array::from_fn(triangle) }
    }

    /// Hands `take` the power in each band of the whole frames, on the scale of 16-bit samples, and counts them.
    pub fn powers(&self, samples: &[f32], take: impl FnMut(&[[f32; N]])) -> usize {
        let count = (samples.len() + HOP).saturating_sub(FRAME) / HOP;
        dispatch!(Level::new(), simd => self.analyse(simd, samples, count, take));
        count
    }

    #[inline(always)]
    fn analyse<S: Simd>(&self, simd: S, samples: &[f32], count: usize, mut take: impl FnMut(&[[f32; N]])) {
        let zero = f32x8::splat(simd, 0.0);
        let (mut lanes, mut points, mut powers) = ([zero; RUN_SAMPLES], [[zero; 2]; BINS], [zero; BINS]);
        let mut frames = [[0.0; N]; LANES * RUN];
        for first in (0..count).step_by(LANES * RUN) {
            let count = (count - first).min(LANES * RUN);
            let run = count.div_ceil(LANES);
            // The last lanes may repeat frames, so as not to pass the end.
            let starts: [usize; LANES] = std::array::from_fn(|lane| (lane * run).min(count - run));
            let (samples, lanes) = (&samples[first * HOP..], &mut lanes[..(run - 1) * HOP + FRAME]);
            for (index, lanes) in lanes.as_chunks_mut().0.iter_mut().enumerate() {
                let mut rows = [zero; LANES];
                for lane in 0..LANES {
                    rows[lane] = f32x8::from_slice(simd, &samples[starts[lane] * HOP + index * LANES..][..LANES]);
                }
                *lanes = transposed(rows);
            }
            for step in 0..run {
                self.fourier.powers(self.shaped(&lanes[step * HOP..].as_chunks().0[0]), &mut points, &mut powers);
                for band in (0..N).step_by(LANES) {
                    let mut sums = [zero; LANES];
                    for (sum, (bin, weights)) in sums.iter_mut().zip(&self.triangles[band..]) {
                        for (power, &weight) in powers[*bin..].iter().zip(weights) {
                            *sum = power.mul_add(weight, *sum);
                        }
                    }
                    for (sums, start) in transposed(sums).into_iter().zip(starts) {
                        sums.store_slice(&mut frames[start + step][band..][..LANES]);
                    }
                }
            }
            take(&frames[..count]);
        }
    }

    /// Removes the offset, emphasises, windows and pads, for a pair of samples at a time.
    #[inline(always)]
    fn shaped<S: Simd>(&self, samples: &[f32x8<S>; FRAME]) -> impl Fn(usize) -> Complex<S> {
        let zero = f32x8::splat(samples[0].simd, 0.0);
        let mut sums = [zero; 8];
        for some in samples.as_chunks::<8>().0 {
            for i in 0..8 {
                sums[i] += some[i];
            }
        }
        let offset =
            (sums[0] + sums[1] + (sums[2] + sums[3]) + (sums[4] + sums[5] + (sums[6] + sums[7]))) / FRAME as f32;
        #[inline(always)]
        move |n| {
            // The window has ended by the last pair.
            if n >= FRAME / 2 - 1 {
                return [zero; 2];
            }
            let [a, b, c] = [samples[2 * n] - offset, samples[2 * n + 1] - offset, samples[2 * n + 2] - offset];
            [a.mul_add(-EMPHASIS, b) * self.window[2 * n], b.mul_add(-EMPHASIS, c) * self.window[2 * n + 1]]
        }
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
