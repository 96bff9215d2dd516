//! A stream at 16 kHz, cut at fixed times. What follows from it then does not depend on how its samples arrived.

use super::RATE;
use super::channel::{Channel, Mixer};
use super::resample::{RATES, Resampler, check_samples};
use crate::Result;
use std::time::Duration;

/// The chunks in a second. Each is resampled by itself, which holds back only half of one.
const CHUNKS: u32 = 25;

pub struct Ticks {
    rate: u32,
    /// When the next tick ends, and how long each after it is. Both are whole chunks.
    next: Duration,
    length: Duration,
    /// When the last one ended.
    last: Duration,
    /// The samples since then, with the channels interleaved.
    pending: Vec<f32>,
    channels: usize,
    mixer: Mixer,
    resamplers: Vec<Resampler>,
}

/// Each signal's samples since the last tick, and the time that has been heard with them.
pub type Tick = (Vec<Vec<f32>>, Duration);

impl Ticks {
    pub fn new(rate: u32, (channel, channels): (Channel, usize), first: Duration, length: Duration) -> Result<Self> {
        // A rate that fills no whole chunks is rounded to one that does, by dropping or repeating a tick's last samples.
        let even = if RATES.contains(&rate) { (rate + CHUNKS / 2) / CHUNKS * CHUNKS } else { rate };
        let mut mixer = Mixer::new(channel, channels);
        mixer.signals(&vec![Vec::new(); channels])?;
        let resamplers = (0..mixer.count()).map(|_| Resampler::in_chunks(even, RATE, (even / CHUNKS) as usize));
        let resamplers = resamplers.collect::<Result<_>>()?;
        Ok(Self { rate, next: first, length, last: Duration::ZERO, pending: Vec::new(), channels, mixer, resamplers })
    }

    pub fn signals(&self) -> usize {
        self.resamplers.len()
    }

    /// Of one channel, up to this time.
    fn samples_until(&self, time: Duration) -> usize {
        (time.as_millis() * u128::from(self.rate)).div_ceil(1000) as usize
    }

    /// Rounded down to a millisecond.
    pub fn heard(&self) -> Duration {
        let samples = self.samples_until(self.last) + self.pending.len() / self.channels;
        Duration::from_millis(samples as u64 * 1000 / u64::from(self.rate))
    }

    /// Hands each tick that these samples complete to `take`. After an error, none of them has been taken.
    pub fn push(&mut self, mut samples: &[f32], mut take: impl FnMut(Tick)) -> Result<()> {
        let channels = self.channels;
        check_samples(samples, self.heard().as_secs_f64(), f64::from(self.rate) * channels as f64)?;
        loop {
            let wanted = (self.samples_until(self.next) - self.samples_until(self.last)) * channels;
            let Some(rest) = samples.split_off(..wanted - self.pending.len()) else { break };
            self.pending.extend_from_slice(rest);
            take(self.cut(self.next));
            self.next += self.length;
        }
        self.pending.extend_from_slice(samples);
        Ok(())
    }

    pub fn finish(mut self) -> Tick {
        let (mut signals, heard) = self.cut(self.heard());
        self.resamplers.iter_mut().zip(&mut signals).for_each(|(resampler, signal)| resampler.finish(signal));
        (signals, heard)
    }

    fn cut(&mut self, end: Duration) -> Tick {
        let (channels, even) = (self.channels, (self.rate + CHUNKS / 2) / CHUNKS * CHUNKS);
        let count = (end - self.last).as_millis() as usize * even as usize / 1000;
        let plane = |channel: usize| {
            let mut own: Vec<f32> = self.pending.chunks_exact(channels).map(|frame| frame[channel]).collect();
            own.resize(count, own.last().copied().unwrap_or(0.0));
            own
        };
        let planes: Vec<Vec<f32>> = (0..channels).map(plane).collect();
        let converted = |(own, resampler): (&Vec<f32>, &mut Resampler)| {
            let mut output = Vec::new();
            resampler.push_checked(own, &mut output);
            output
        };
        let mixed = self.mixer.signals(&planes).expect("the channel was checked");
        let signals = mixed.iter().zip(&mut self.resamplers).map(converted).collect();
        self.pending.clear();
        self.last = end;
        (signals, end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn a_tone_keeps_its_time_at_any_rate_and_at_most_20_ms_are_held_back() {
        let tone = |rate: u32, i: usize| (std::f64::consts::TAU * 20.0 * i as f64 / f64::from(rate)).sin() as f32;
        for rate in [8_000, 11_025, 16_000, 22_051, 44_100, 47_989] {
            let samples: Vec<f32> = (0..5 * rate as usize).flat_map(|i| [0.0, tone(rate, i)]).collect();
            let mut ticks =
                Ticks::new(rate, (Channel::Split, 2), Duration::from_millis(80), Duration::from_millis(160)).unwrap();
            let mut output = Vec::new();
            let mut take = |(signals, heard): Tick| {
                output.extend_from_slice(&signals[1]);
                assert!((0..=320).contains(&(16 * heard.as_millis() as usize - output.len())), "{rate}");
            };
            samples.chunks(777).for_each(|piece| ticks.push(piece, &mut take).unwrap());
            take(ticks.finish());
            assert_eq!(output.len(), 80_000);
            (500..79_500).for_each(|i| assert_close(output[i], tone(RATE, i), 0.03));
        }
    }
}
