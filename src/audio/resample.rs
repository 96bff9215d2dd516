//! Streaming conversion to another rate, with the filter's delay taken out so that times hold.

use super::check_length;
use super::time::{Nanos, SECOND, seconds};
use crate::{Error, Result};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};
use std::ops::RangeInclusive;

pub const RATES: RangeInclusive<u32> = 4_000..=384_000;
/// Far above any real level, even of floats on an integer's scale, and low enough for squares to stay finite.
const LOUDEST: f32 = 1e10;

pub struct Resampler {
    rate: u32,
    target: u32,
    /// The length of the input before its rate last changed.
    earlier: Nanos,
    /// None when the rate is right already.
    filter: Option<Fft<f32>>,
    pending: Vec<f32>,
    received: u64,
    /// Counts the delay too.
    produced: u64,
}

impl Resampler {
    pub fn new(rate: u32, target: u32) -> Result<Self> {
        // A whole number of samples at both rates, times a power of two, since a large prime makes an FFT slow.
        let mut lengths = 1..rate.min(*RATES.end());
        let period = lengths.find(|samples| (u64::from(target) * u64::from(*samples)).is_multiple_of(rate.into()));
        let period = period.unwrap_or(rate).max(1) as usize;
        Self::in_chunks(rate, target, period * 1024usize.div_ceil(period).next_power_of_two())
    }

    /// It converts `chunk` samples at a time, and holds back half as many.
    pub fn in_chunks(rate: u32, target: u32, chunk: usize) -> Result<Self> {
        let refusal = || {
            let (low, high) = RATES.into_inner();
            Error::Undecodable(format!("its sample rate of {rate} Hz is outside the limits of {low} and {high} Hz"))
        };
        if !RATES.contains(&rate) || !RATES.contains(&target) {
            return Err(refusal());
        }
        let window = WindowFunction::BlackmanHarris2;
        let filter = || Fft::new_custom(rate as usize, target as usize, chunk, 1, 1, window, FixedSync::Both);
        let filter = (rate != target).then(filter).transpose().map_err(|_| refusal())?;
        Ok(Self { rate, target, earlier: 0, filter, pending: Vec::new(), received: 0, produced: 0 })
    }

    /// The length of the input so far.
    pub fn length(&self) -> Nanos {
        self.earlier + Nanos::from(self.received) * SECOND / Nanos::from(self.rate)
    }

    /// Checks the samples and the length, and appends to `output` what can be converted so far.
    pub fn push(&mut self, samples: &[f32], rate: u32, output: &mut Vec<f32>) -> Result<()> {
        if rate != self.rate {
            self.finish(output);
            *self = Self { earlier: self.length(), ..Self::new(rate, self.target)? };
        }
        check_samples(samples, seconds(self.length()), rate.into())?;
        self.push_checked(samples, output);
        check_length(self.length())
    }

    /// The same for samples that have been checked, with no limit on the length.
    pub fn push_checked(&mut self, samples: &[f32], output: &mut Vec<f32>) {
        self.received += samples.len() as u64;
        self.convert(samples, output);
    }

    /// Appends the rest.
    pub fn finish(&mut self, output: &mut Vec<f32>) {
        let Some(filter) = &self.filter else { return };
        let wanted = self.received * u64::from(self.target) / u64::from(self.rate) + filter.output_delay() as u64;
        let silence = vec![0.0; filter.input_frames_max()];
        while self.produced < wanted {
            self.convert(&silence, output);
        }
        output.truncate(output.len().saturating_sub((self.produced - wanted) as usize));
        self.produced = wanted;
    }

    fn convert(&mut self, samples: &[f32], output: &mut Vec<f32>) {
        let Some(filter) = &mut self.filter else { return output.extend_from_slice(samples) };
        self.pending.extend_from_slice(samples);
        let (taken, given) = (filter.input_frames_next(), filter.output_frames_next());
        let mut converted = vec![0.0; given];
        for chunk in self.pending.chunks_exact(taken) {
            let from = InterleavedSlice::new(chunk, 1, taken).expect("one channel of its own length");
            let mut to = InterleavedSlice::new_mut(&mut converted, 1, given).expect("one channel of its own length");
            filter.process_into_buffer(&from, &mut to, None).expect("the sizes are the filter's own");
            let delay = (filter.output_delay() as u64).saturating_sub(self.produced) as usize;
            output.extend_from_slice(&converted[delay.min(given)..]);
            self.produced += given as u64;
        }
        self.pending.drain(..self.pending.len() / taken * taken);
    }
}

/// For samples that begin at `start` seconds, with `rate` of them in a second.
pub fn check_samples(samples: &[f32], start: f64, rate: f64) -> Result<()> {
    let usable = |sample: &f32| sample.abs() <= LOUDEST;
    // The fold has no early exit, so it is vectorised.
    if samples.iter().fold(true, |all, sample| all & usable(sample)) {
        return Ok(());
    }
    let place = samples.iter().take_while(|sample| usable(sample)).count();
    let (value, time) = (samples[place], start + place as f64 / rate);
    let cause = format!("the sample at {time:.3} s is {value:e}, which is no sound level; export the audio again");
    Err(Error::Unusable(cause))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::RATE;
    use crate::testing::assert_close;

    fn tone(hertz: f64, rate: u32) -> Vec<f32> {
        (0..rate).map(|i| (std::f64::consts::TAU * hertz * f64::from(i) / f64::from(rate)).sin() as f32).collect()
    }

    fn resampled(samples: &[f32], rate: u32) -> Vec<f32> {
        let (mut resampler, mut output) = (Resampler::new(rate, RATE).unwrap(), Vec::new());
        samples.chunks(777).for_each(|chunk| resampler.push(chunk, rate, &mut output).unwrap());
        resampler.finish(&mut output);
        output
    }

    #[test]
    fn a_tone_keeps_its_length_pitch_and_time() {
        for rate in [8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 96_000] {
            let output = resampled(&tone(100.0, rate), rate);
            assert_eq!(output.len(), 16_000);
            // One sample late would be an error of 0.04.
            output.iter().zip(tone(100.0, RATE)).skip(500).take(15_000).for_each(|(&a, b)| assert_close(a, b, 0.04));
        }
    }

    #[test]
    fn a_change_of_rate_keeps_the_time() {
        let (mut resampler, mut output) = (Resampler::new(44_100, RATE).unwrap(), Vec::new());
        for rate in [44_100, RATE, 8_000] {
            resampler.push(&tone(100.0, rate), rate, &mut output).unwrap();
        }
        resampler.finish(&mut output);
        assert_eq!((output.len(), resampler.length()), (48_000, 3 * SECOND));
        output[32_500..47_500].iter().zip(&tone(100.0, RATE)[500..]).for_each(|(&a, &b)| assert_close(a, b, 0.04));
    }

    #[test]
    fn a_tone_above_8_khz_does_not_alias() {
        assert!(resampled(&tone(9_000.0, 48_000), 48_000)[500..15_500].iter().all(|x| x.abs() < 1e-3));
    }

    #[test]
    fn a_bad_sample_is_named_by_its_time() {
        let mut samples = vec![0.0; 8_000];
        samples[4_000] = f32::NAN;
        let error = Resampler::new(8_000, RATE).unwrap().push(&samples, 8_000, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("0.500 s is NaN"), "{error}");
    }
}
