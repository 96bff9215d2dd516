//! Signals at 16 kHz, in blocks. Each block is decoded while the one before it is used.

use super::RATE;
use super::resample::Resampler;
use crate::Result;
use crate::progress::Progress;
use std::time::Duration;

const BLOCK: usize = 10 * RATE as usize;

/// One signal on its way to 16 kHz.
pub struct Lane {
    resampler: Resampler,
    samples: Vec<f32>,
}

impl Lane {
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        self.resampler.push(samples, &mut self.samples)
    }
}

/// `read` pushes some samples into each of `count` lanes, or says that there are no more. Gives the signals' length.
pub fn stream(
    rate: u32,
    count: usize,
    mut read: impl FnMut(&mut [Lane]) -> Result<bool> + Send,
    mut consume: impl FnMut(&[Vec<f32>]) + Send,
) -> Result<Duration> {
    let lane = |_| Ok(Lane { resampler: Resampler::new(rate)?, samples: Vec::new() });
    let mut lanes: Vec<Lane> = (0..count).map(lane).collect::<Result<_>>()?;
    let mut fill = |lanes: &mut [Lane]| -> Result<bool> {
        let _stage = tracing::info_span!("decoding").entered();
        while lanes[0].samples.len() < BLOCK {
            if !read(lanes)? {
                lanes.iter_mut().for_each(|lane| lane.resampler.finish(&mut lane.samples));
                return Ok(false);
            }
        }
        Ok(true)
    };
    let (mut ready, mut more) = (vec![Vec::new(); count], fill(&mut lanes)?);
    loop {
        for (block, lane) in ready.iter_mut().zip(&mut lanes) {
            block.clear();
            std::mem::swap(block, &mut lane.samples);
        }
        if !more {
            consume(&ready);
            return Ok(Duration::from_millis(lanes[0].resampler.milliseconds()));
        }
        more = rayon::join(|| fill(&mut lanes), || consume(&ready)).0?;
    }
}

/// The same for one signal that is in memory.
pub fn of_samples(
    samples: &[f32],
    rate: u32,
    progress: &Progress,
    consume: impl FnMut(&[Vec<f32>]) + Send,
) -> Result<Duration> {
    let mut chunks = samples.chunks(BLOCK);
    let read = |lanes: &mut [Lane]| {
        progress.check()?;
        let Some(chunk) = chunks.next() else { return Ok(false) };
        progress.advance(chunk.len() as f64 / samples.len() as f64);
        lanes[0].push(chunk).map(|()| true)
    };
    stream(rate, 1, read, consume)
}
