//! An inverse MDCT, as a cosine transform of the fourth kind through a Fourier transform of half its size.

use rustfft::{Fft, FftPlanner, num_complex::Complex32};
use std::f64::consts::PI;
use std::sync::Arc;

pub struct Mdct {
    fourier: Arc<dyn Fft<f32>>,
    turns: Vec<Complex32>,
}

impl Mdct {
    /// Of so many lines.
    pub fn new(size: usize) -> Self {
        Self {
            fourier: FftPlanner::new().plan_fft_forward(size / 2),
            turns: (0..size / 2).map(|i| Complex32::cis((-PI * (i as f64 + 0.125) / size as f64) as f32)).collect(),
        }
    }

    /// Adds the transform of `lines` to twice as many `samples`, under a window that rises and falls by these `slopes`.
    #[inline(always)]
    pub fn add<const SIZE: usize, const HALF: usize>(
        &self,
        lines: &[f32; SIZE],
        slopes: [&[f32]; 2],
        samples: &mut [f32],
    ) {
        let ([mut points, mut scratch], turns) = ([[Complex32::ZERO; HALF]; 2], &self.turns[..HALF]);
        for i in 0..HALF {
            points[i] = Complex32::new(lines[2 * i], lines[SIZE - 1 - 2 * i]) * turns[i];
        }
        self.fourier.process_with_scratch(&mut points, &mut scratch);
        let mut cosines = [0.0; SIZE];
        for i in 0..HALF {
            let point = points[i] * turns[i];
            (cosines[2 * i], cosines[SIZE - 1 - 2 * i]) = (point.re, -point.im);
        }
        let (rise, fall, samples) = (&slopes[0][..SIZE], &slopes[1][..SIZE], &mut samples[..2 * SIZE]);
        for i in 0..HALF {
            samples[i] += cosines[HALF + i] * rise[i];
            samples[HALF + i] -= cosines[SIZE - 1 - i] * rise[HALF + i];
            samples[SIZE + i] -= cosines[HALF - 1 - i] * fall[SIZE - 1 - i];
            samples[SIZE + HALF + i] -= cosines[i] * fall[HALF - 1 - i];
        }
    }
}
