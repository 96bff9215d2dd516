//! The power spectrum of a frame, by Kaldi's conventions.
//!
//! Even and odd samples are the two parts of one complex signal of half the length. realfft does the same, but untangles
//! the result one bin at a time, which takes twice as long as the transform itself.

use super::FRAME;
use crate::numeric::simd::{fold_sum, vectorised};
use rustfft::{Fft, FftPlanner, num_complex::Complex32};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

/// Half of the 512 points. The bin at 8 kHz has no weight in any band.
pub const BINS: usize = 256;
/// A frame, rounded up to whole vectors of pairs.
const PADDED: usize = FRAME.next_multiple_of(32);
const EMPHASIS: f32 = 0.97;
/// Frames that go through each pass together, so that no pass waits for the stores of the one before.
const GROUP: usize = 8;

pub struct Spectrum {
    fft: Arc<dyn Fft<f32>>,
    /// Povey's window, times half the scale of 16-bit samples. It starts at the second sample, since the first has no
    /// weight and a shift changes no power.
    window: [f32; PADDED],
    cosines: [f32; BINS],
    sines: [f32; BINS],
}

impl Spectrum {
    pub fn new() -> Self {
        let hann = |i: usize| if i < FRAME { 0.5 - 0.5 * (TAU * i as f64 / (FRAME - 1) as f64).cos() } else { 0.0 };
        let wave = |wave: fn(f64) -> f64| std::array::from_fn(|k| wave(PI * k as f64 / BINS as f64) as f32);
        Self {
            fft: FftPlanner::new().plan_fft_forward(BINS),
            window: std::array::from_fn(|i| (hann(i + 1).powf(0.85) * 16384.0) as f32),
            cosines: wave(f64::cos),
            sines: wave(f64::sin),
        }
    }

    /// Fills `powers` from frames of `samples` that lie `hop` apart.
    pub fn powers(&self, samples: &[f32], hop: usize, powers: &mut [[f32; BINS]]) {
        let (mut packed, mut scratch) = ([[Complex32::ZERO; BINS]; GROUP], self.scratch());
        for (powers, first) in powers.chunks_mut(GROUP).zip((0..).step_by(GROUP)) {
            let packed = &mut packed[..powers.len()];
            vectorised!(for (i, packed) in packed.iter_mut().enumerate() {
                self.shape(&samples[(first + i) * hop..][..FRAME], packed);
            });
            self.fft.process_with_scratch(packed.as_flattened_mut(), &mut scratch);
            vectorised!(for (packed, power) in packed.iter().zip(powers.iter_mut()) {
                self.untangle(packed, power);
            });
        }
    }

    fn scratch(&self) -> Vec<Complex32> {
        vec![Complex32::ZERO; self.fft.get_inplace_scratch_len()]
    }

    /// Removes the offset, emphasises, windows and pads.
    #[inline(always)]
    fn shape(&self, samples: &[f32], packed: &mut [Complex32; BINS]) {
        let (offset, mut centred, mut shaped) = (fold_sum(samples) / FRAME as f32, [0.0; PADDED + 1], [0.0; PADDED]);
        for i in 0..FRAME {
            centred[i] = samples[i] - offset;
        }
        for i in 0..PADDED {
            shaped[i] = (centred[i + 1] - EMPHASIS * centred[i]) * self.window[i];
        }
        for (packed, &[re, im]) in packed.iter_mut().zip(shaped.as_chunks().0) {
            *packed = Complex32 { re, im };
        }
        packed[PADDED / 2..].fill(Complex32::ZERO);
    }

    /// 2·X(k) = (Z(k) + Z*(N − k)) − i·exp(−iπk/N)·(Z(k) − Z*(N − k))
    #[inline(always)]
    fn untangle(&self, packed: &[Complex32; BINS], power: &mut [f32; BINS]) {
        let (mut re, mut im) = ([packed[0].re; BINS + 1], [packed[0].im; BINS + 1]);
        for k in 0..BINS {
            (re[k], im[k]) = (packed[k].re, packed[k].im);
        }
        for k in 0..BINS {
            let (even, odd) =
                ((re[k] + re[BINS - k], im[k] - im[BINS - k]), (im[k] + im[BINS - k], re[BINS - k] - re[k]));
            let real = even.0 + self.cosines[k] * odd.0 + self.sines[k] * odd.1;
            let imaginary = even.1 + self.cosines[k] * odd.1 - self.sines[k] * odd.0;
            power[k] = real * real + imaginary * imaginary;
        }
    }
}
