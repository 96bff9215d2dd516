//! Streaming conversion to another rate, with the filter's delay taken out so that times hold.

use super::check_length;
use super::filter::Filter;
use super::time::{Nanos, SECOND, seconds};
use crate::numeric::simd::{largest_magnitude, vectorised};
use crate::{Error, Result};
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
    filter: Option<Filter>,
    /// The input from the margin before the next output on.
    pending: Vec<f32>,
    received: u64,
    produced: u64,
}

impl Resampler {
    pub fn new(rate: u32, target: u32) -> Result<Self> {
        Self::with(rate, target, Filter::new)
    }

    /// It converts `chunk` samples at a time, which must be whole at both rates, and holds back about half as many.
    pub fn in_chunks(rate: u32, target: u32, chunk: usize) -> Result<Self> {
        Self::with(rate, target, |rate, target| Filter::in_chunks(rate, target, chunk))
    }

    fn with(rate: u32, target: u32, filter: impl FnOnce(usize, usize) -> Filter) -> Result<Self> {
        check_rate(rate).and(check_rate(target))?;
        let filter = (rate != target).then(|| filter(rate as usize, target as usize));
        let pending = vec![0.0; filter.as_ref().map_or(0, Filter::lead)];
        Ok(Self { rate, target, earlier: 0, filter, pending, received: 0, produced: 0 })
    }

    /// For input whose samples stand `lag` of a sample after their places. At the right rate they are left as they are.
    pub fn delayed(mut self, lag: f64) -> Self {
        self.filter.iter_mut().for_each(|filter| filter.delay(lag));
        self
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
        let (wanted, silence) =
            (self.received * u64::from(self.target) / u64::from(self.rate), vec![0.0; filter.lead()]);
        while self.produced < wanted {
            self.convert(&silence, output);
        }
        output.truncate(output.len().saturating_sub((self.produced - wanted) as usize));
        self.produced = wanted;
    }

    fn convert(&mut self, samples: &[f32], output: &mut Vec<f32>) {
        let Some(filter) = &mut self.filter else { return output.extend_from_slice(samples) };
        self.pending.extend_from_slice(samples);
        let before = output.len();
        let used = filter.convert(&self.pending, output);
        self.pending.drain(..used);
        self.produced += (output.len() - before) as u64;
    }
}

pub fn check_rate(rate: u32) -> Result<()> {
    let (low, high) = RATES.into_inner();
    let cause = || format!("its sample rate of {rate} Hz is outside the limits of {low} and {high} Hz");
    if RATES.contains(&rate) { Ok(()) } else { Err(Error::Undecodable(cause())) }
}

/// For samples that begin at `start` seconds, with `rate` of them in a second.
pub fn check_samples(samples: &[f32], start: f64, rate: f64) -> Result<()> {
    let usable = |sample: &f32| sample.abs() <= LOUDEST;
    if usable(&vectorised!(largest_magnitude(samples))) {
        return Ok(());
    }
    let place = samples.iter().take_while(|sample| usable(sample)).count();
    let (value, time) = (samples[place], start + place as f64 / rate);
    let cause = format!("the sample at {time:.3} s is {value:e}, which is no sound level");
    Err(Error::unusable(cause, "export the audio again"))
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
        for rate in [4_000, 8_000, 11_025, 16_000, 22_050, 32_003, 44_100, 48_000, 384_000] {
            for hertz in [100.0, 0.45 * f64::from(rate.min(RATE))] {
                let output = resampled(&tone(hertz, rate), rate);
                assert_eq!(output.len(), 16_000);
                let pairs = output.into_iter().zip(tone(hertz, RATE));
                pairs.skip(600).take(14_800).for_each(|(a, b)| assert_close(a, b, 2e-4));
            }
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
