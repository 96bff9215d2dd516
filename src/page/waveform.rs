//! The audio as the page draws it.

use crate::audio::RATE;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::time::Duration;

/// It has a peak for every 5 ms, or as few as keep it within this many.
const MOST_PEAKS: u64 = 500_000;
const SHORTEST_STEP: u64 = 80;

pub struct Waveform {
    /// One for each `step` samples, and how many the last still lacks.
    peaks: Vec<f32>,
    step: u64,
    left: u64,
}

impl Waveform {
    pub fn new(duration: Duration) -> Self {
        let step = ((duration.as_secs() + 1) * u64::from(RATE)).div_ceil(MOST_PEAKS).max(SHORTEST_STEP);
        Self { peaks: Vec::new(), step, left: 0 }
    }

    /// Takes the next sample at 16 kHz.
    #[inline]
    pub fn push(&mut self, sample: f32) {
        match self.peaks.last_mut().filter(|_| self.left > 0) {
            Some(peak) => (*peak, self.left) = (peak.max(sample.abs()), self.left - 1),
            None => {
                self.peaks.push(sample.abs());
                self.left = self.step - 1;
            }
        }
    }

    pub fn highest(&self) -> f32 {
        self.peaks.iter().copied().fold(0.0, f32::max)
    }

    /// Peaks as bytes, on a scale that a few clicks do not set.
    pub(super) fn json(&self) -> Value {
        let mut sorted = self.peaks.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let rank = (sorted.len().saturating_sub(1) as f32 * 0.999).round() as usize;
        let full = sorted.get(rank).map_or(1.0, |peak| peak.max(1e-4));
        let peaks: Vec<u8> = self.peaks.iter().map(|peak| (255.0 * peak / full).round() as u8).collect();
        json!({"step": self.step as f64 / f64::from(RATE), "peaks": BASE64_STANDARD.encode(peaks)})
    }
}
