//! The audio as the page draws and plays it.
//!
//! It is embedded as plain WAV, whatever the source: every browser plays that, and seeks in it exactly.

use crate::Result;
use crate::audio::{Channel, Decoder, Mixer, RATE, Resampler, Source};
use crate::numeric::simd::largest_magnitude;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::Cursor;
use std::time::Duration;

/// That is 48 MB of samples.
const LONGEST_EMBEDDED: Duration = Duration::from_secs(25 * 60);
/// The waveform has a peak for every 5 ms, or as few as keep it within this many.
const MOST_PEAKS: usize = 500_000;
const SHORTEST_STEP: usize = 80;

pub struct Sound {
    /// Of a recording that is short enough.
    samples: Option<Vec<f32>>,
    /// One for each `step` samples.
    peaks: Vec<f32>,
    step: usize,
}

impl Sound {
    pub fn read(source: Source, channel: Channel, duration: Duration) -> Result<Self> {
        let step = ((duration.as_secs() as usize + 1) * RATE as usize).div_ceil(MOST_PEAKS).max(SHORTEST_STEP);
        let mut sound = Self { samples: (duration <= LONGEST_EMBEDDED).then(Vec::new), peaks: Vec::new(), step };
        let mut decoder = Decoder::open(source)?;
        let mut mixer = Mixer::new(if channel == Channel::Split { Channel::Mix } else { channel });
        let (mut resampler, mut pending) = (Resampler::new(decoder.rate)?, Vec::new());
        while decoder.read()? {
            mixer.signals(&decoder.planes)?.iter().try_for_each(|signal| resampler.push(signal, &mut pending))?;
            let whole = pending.len() / step * step;
            sound.take(pending.drain(..whole).as_slice());
        }
        resampler.finish(&mut pending);
        sound.take(&pending);
        Ok(sound)
    }

    fn take(&mut self, samples: &[f32]) {
        self.peaks.extend(samples.chunks(self.step).map(largest_magnitude));
        self.samples.iter_mut().for_each(|all| all.extend_from_slice(samples));
    }

    pub fn is_embedded(&self) -> bool {
        self.samples.is_some()
    }

    /// Peaks as bytes, on a scale that a few clicks do not set.
    pub fn waveform(&self) -> Value {
        let full = crate::numeric::statistics::quantile(&mut self.peaks.clone(), 0.999).max(1e-4);
        let peaks: Vec<u8> = self.peaks.iter().map(|peak| (255.0 * peak / full).round() as u8).collect();
        json!({"step": self.step as f64 / f64::from(RATE), "peaks": BASE64_STANDARD.encode(peaks)})
    }

    /// A quiet recording is raised by up to 20 dB, and one past full scale is lowered.
    pub fn data_url(&self) -> Option<String> {
        let (samples, peak) = (self.samples.as_ref()?, self.peaks.iter().copied().fold(0.1, f32::max));
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut wav = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut wav, spec).ok()?;
        samples.iter().try_for_each(|sample| writer.write_sample((sample * 30_000.0 / peak).round() as i16)).ok()?;
        writer.finalize().ok()?;
        Some(format!("data:audio/wav;base64,{}", BASE64_STANDARD.encode(wav.into_inner())))
    }
}
