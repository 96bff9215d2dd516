//! The audio as the page draws and plays it.
//!
//! It is embedded as plain WAV, whatever the source: every browser plays that, and seeks in it exactly.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::Cursor;
use std::time::Duration;
use whospoke::Result;
use whospoke::audio::{Channel, RATE, Reader, Source};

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
        let mut reader = Reader::new(source, if channel == Channel::Split { Channel::Mix } else { channel })?;
        let mut pending = Vec::new();
        reader.resample(|signals| {
            pending.extend_from_slice(&signals[0]);
            let whole = pending.len() / step * step;
            sound.take(pending.drain(..whole).as_slice());
        })?;
        sound.take(&pending);
        Ok(sound)
    }

    fn take(&mut self, samples: &[f32]) {
        let peak = |samples: &[f32]| samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        self.peaks.extend(samples.chunks(self.step).map(peak));
        self.samples.iter_mut().for_each(|all| all.extend_from_slice(samples));
    }

    pub fn is_embedded(&self) -> bool {
        self.samples.is_some()
    }

    /// Peaks as bytes, on a scale that a few clicks do not set.
    pub fn waveform(&self) -> Value {
        let mut sorted = self.peaks.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let rank = (sorted.len().saturating_sub(1) as f32 * 0.999).round() as usize;
        let full = sorted.get(rank).map_or(1.0, |peak| peak.max(1e-4));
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
