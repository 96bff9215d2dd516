//! The audio as the page draws it.

use crate::audio::RATE;
use crate::numeric::simd::largest_magnitude;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// It has a peak for every 5 ms, until that step must be doubled to keep within this many.
const MOST_PEAKS: usize = 500_000;
const SHORTEST_STEP: usize = 80;

pub struct Waveform {
    /// One for each `step` samples, and how many the last still lacks.
    peaks: Vec<f32>,
    step: usize,
    left: usize,
}

impl Default for Waveform {
    fn default() -> Self {
        Self { peaks: Vec::new(), step: SHORTEST_STEP, left: 0 }
    }
}

impl Waveform {
    /// Takes the next samples at 16 kHz.
    #[inline]
    pub fn push(&mut self, mut samples: &[f32]) {
        while !samples.is_empty() {
            if self.left == 0 {
                self.begin_a_peak();
            }
            let (own, last);
            ((own, samples), last) = (samples.split_at(self.left.min(samples.len())), self.peaks.len() - 1);
            (self.peaks[last], self.left) = (self.peaks[last].max(largest_magnitude(own)), self.left - own.len());
        }
    }

    fn begin_a_peak(&mut self) {
        if self.peaks.len() == MOST_PEAKS {
            (self.peaks, self.step) = (self.peaks.chunks(2).map(largest_magnitude).collect(), 2 * self.step);
        }
        self.peaks.push(0.0);
        self.left = self.step;
    }

    pub fn highest(&self) -> f32 {
        largest_magnitude(&self.peaks)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_keeps_its_time_when_the_step_doubles() {
        let (mut waveform, mut block) = (Waveform::default(), vec![0.0; 100_003]);
        block[500] = -0.5;
        (0..410).for_each(|_| waveform.push(&block));
        let clicks = (0..waveform.peaks.len()).filter(|&place| waveform.peaks[place] == 0.5);
        assert_eq!((waveform.step, waveform.peaks.len()), (160, (410 * block.len()).div_ceil(160)));
        assert!(clicks.eq((0..410).map(|number| (number * block.len() + 500) / 160)));
    }
}
