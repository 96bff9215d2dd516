//! Signals at 16 kHz, in blocks.

use super::RATE;
use super::resample::Resampler;
use super::time::MILLISECOND;
use crate::Result;
use std::time::Duration;

const BLOCK: usize = 10 * RATE as usize;

/// Signals on their way to one rate, whatever rates they come at.
pub struct Lanes {
    resamplers: Vec<Resampler>,
    /// What has been converted, for each signal.
    pub samples: Vec<Vec<f32>>,
}

impl Lanes {
    /// The samples that come stand `lag` of a sample after their places.
    pub fn new(count: usize, rate: u32, lag: f64, target: u32) -> Result<Self> {
        let resamplers = (0..count).map(|_| Ok(Resampler::new(rate, target)?.delayed(lag))).collect::<Result<_>>()?;
        Ok(Self { resamplers, samples: vec![Vec::new(); count] })
    }

    pub fn push(&mut self, signals: &[impl AsRef<[f32]>], rate: u32) -> Result<()> {
        let mut lanes = self.resamplers.iter_mut().zip(&mut self.samples).zip(signals);
        lanes.try_for_each(|((resampler, output), signal)| resampler.push(signal.as_ref(), rate, output))
    }

    pub fn finish(&mut self) {
        self.resamplers.iter_mut().zip(&mut self.samples).for_each(|(resampler, output)| resampler.finish(output));
    }
}

/// `read` pushes some samples into the `lanes`, or says that there are no more. Gives the signals' length.
///
/// `consume` takes out of each block what it uses, and the next begins with the rest.
pub fn stream(
    mut lanes: Lanes,
    mut read: impl FnMut(&mut Lanes) -> Result<bool>,
    mut consume: impl FnMut(&mut [Vec<f32>]),
) -> Result<Duration> {
    let mut fill = |lanes: &mut Lanes| -> Result<bool> {
        let _stage = tracing::info_span!("decoding").entered();
        while lanes.samples[0].len() < BLOCK {
            if !read(lanes)? {
                lanes.finish();
                return Ok(false);
            }
        }
        Ok(true)
    };
    loop {
        let more = fill(&mut lanes)?;
        consume(&mut lanes.samples);
        if !more {
            return Ok(Duration::from_millis((lanes.resamplers[0].length() / MILLISECOND) as u64));
        }
    }
}
