//! The resampler's low-pass filter, by overlap-save: a window's spectrum is cut or padded to the new rate.
//!
//! The filter is real, so two windows go through each transform, as its real and imaginary parts.

use crate::numeric::simd::vectorised;
use rustfft::{Fft, FftPlanner, num_complex::Complex32};
use std::f64::consts::{SQRT_2, TAU};
use std::sync::Arc;

/// The samples on each side, at the lower rate, by which the impulse response has fallen by 90 dB.
const REACH: usize = 128;
/// The response falls as a normal distribution function. Half of the lower rate lies this many deviations out (−80 dB).
const DEVIATIONS: f64 = 3.7;

pub struct Filter {
    transforms: [Arc<dyn Fft<f32>>; 2],
    /// For the frequencies from 0 to just under half of the lower rate. It moves the first output to the front, too.
    response: Vec<Complex32>,
    /// From one window to the next, in the input and in the output.
    hops: [usize; 2],
    /// The windows in a transform.
    together: usize,
    /// Outputs that are still to be dropped, since they lie before the first input.
    early: usize,
    buffers: [Vec<Complex32>; 3],
}

impl Filter {
    pub fn new(rate: usize, target: usize) -> Self {
        // Windows are whole samples at both rates, times a power of two, since a large prime makes a transform slow.
        let period = (1..rate).find(|samples| (target as u64 * *samples as u64).is_multiple_of(rate as u64));
        let period = period.unwrap_or(rate);
        let margin = ((2 * REACH + 2) * rate).div_ceil(rate.min(target)).div_ceil(period);
        let periods = if period > 4096 { 2 * margin } else { (6 * margin).next_power_of_two() };
        Self::with(rate, target, [periods * period, margin * period], 2)
    }

    pub fn in_chunks(rate: usize, target: usize, chunk: usize) -> Self {
        Self::with(rate, target, [2 * chunk, chunk], 1)
    }

    /// A window of the input has `length` samples, and shares `margin` with the next.
    fn with(rate: usize, target: usize, [length, margin]: [usize; 2], together: usize) -> Self {
        let converted = |samples: usize| (samples as u64 * target as u64 / rate as u64) as usize;
        let (sizes, early) = ([length, converted(length)], converted(margin) / 2);
        let (lower, reach) = (sizes[0].min(sizes[1]), REACH.min(margin.min(converted(margin)) / 2));
        let (deviation, first) = (0.5 / reach as f64, (converted(margin) - early) as f64 / sizes[1] as f64);
        let response = |bin: usize| {
            let beyond = (bin as f64 / lower as f64 - 0.5) / deviation + DEVIATIONS;
            let gain = libm::erfc(beyond / SQRT_2) / 2.0 / length as f64;
            Complex32::from_polar(gain as f32, (TAU * (bin as f64 * first).fract()) as f32)
        };
        let mut planner = FftPlanner::new();
        let transforms = [planner.plan_fft_forward(sizes[0]), planner.plan_fft_inverse(sizes[1])];
        let scratch = transforms[0].get_inplace_scratch_len().max(transforms[1].get_inplace_scratch_len());
        Self {
            transforms,
            response: (0..lower.div_ceil(2)).map(response).collect(),
            hops: [length - margin, converted(length - margin)],
            together,
            early,
            buffers: [sizes[0], sizes[1], scratch].map(|size| vec![Complex32::ZERO; size]),
        }
    }

    /// For input whose samples stand `lag` of a sample after their places.
    pub fn delay(&mut self, lag: f64) {
        let turn = -TAU * lag / self.buffers[0].len() as f64;
        (0..).zip(&mut self.response).for_each(|(bin, gain)| *gain *= Complex32::cis((turn * f64::from(bin)) as f32));
    }

    /// The zeros that go before the first sample.
    pub fn lead(&self) -> usize {
        self.buffers[0].len() - self.hops[0]
    }

    /// Appends what the whole windows in `input` give. It says how many samples later windows do not need.
    pub fn convert(&mut self, input: &[f32], output: &mut Vec<f32>) -> usize {
        let (stride, [hop, kept]) = (self.together * self.hops[0], self.hops);
        let (used, start) = (input.len().saturating_sub(self.lead()) / stride * stride, output.len());
        let [window, converted, scratch] = &mut self.buffers;
        for first in (0..used).step_by(stride) {
            vectorised!(for ((point, &re), &im) in
                window.iter_mut().zip(&input[first..]).zip(&input[first + stride - hop..])
            {
                *point = Complex32 { re, im };
            });
            self.transforms[0].process_with_scratch(window, scratch);
            vectorised!(weigh(window, &self.response, converted));
            self.transforms[1].process_with_scratch(converted, scratch);
            output.extend(converted[..kept].iter().map(|point| point.re));
            if self.together == 2 {
                output.extend(converted[..kept].iter().map(|point| point.im));
            }
        }
        let dropped = self.early.min(output.len() - start);
        output.drain(start..start + dropped);
        self.early -= dropped;
        used
    }
}

#[inline(always)]
fn weigh(spectrum: &[Complex32], response: &[Complex32], weighted: &mut [Complex32]) {
    let middle = response.len()..weighted.len() + 1 - response.len();
    weighted[middle].fill(Complex32::ZERO);
    for ((weighted, point), gain) in weighted.iter_mut().zip(spectrum).zip(response) {
        *weighted = point * gain;
    }
    for ((weighted, point), gain) in weighted.iter_mut().rev().zip(spectrum.iter().rev()).zip(&response[1..]) {
        *weighted = point * gain.conj();
    }
}
