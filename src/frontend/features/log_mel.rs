//! Log-mel frames in a row, stored compactly.

use crate::numeric::simd::{fold_sum, ln, lns, rounded};
use std::ops::Range;

pub const BANDS: usize = 64;
/// Stored units in a nat. Steps of 0.008 dB lose nothing, and halve the memory of `f32`.
const UNITS: f32 = 512.0;
/// Kaldi's floor, which keeps the log of digital silence finite.
const LEAST_POWER: f32 = f32::EPSILON;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct LogMel {
    bands: Vec<[i16; BANDS]>,
    energies: Vec<f32>,
}

impl LogMel {
    pub fn len(&self) -> usize {
        self.bands.len()
    }

    /// The natural log of the power in each band.
    #[inline(always)]
    pub fn frame(&self, index: usize) -> [f32; BANDS] {
        let mut frame = [0.0; BANDS];
        for (value, &stored) in frame.iter_mut().zip(&self.bands[index]) {
            *value = f32::from(stored) / UNITS;
        }
        frame
    }

    /// The log of each frame's total power.
    pub fn energies(&self) -> &[f32] {
        &self.energies
    }

    /// Drops the first `count` frames.
    pub fn forget(&mut self, count: usize) {
        self.bands.drain(..count);
        self.energies.drain(..count);
    }

    pub fn part(&self, frames: Range<usize>) -> Self {
        Self { bands: self.bands[frames.clone()].to_vec(), energies: self.energies[frames].to_vec() }
    }

    /// The frames from `first` on, with room for as many as this has.
    pub fn rest(&self, first: usize) -> Self {
        let mut rest =
            Self { bands: Vec::with_capacity(self.bands.capacity()), energies: self.energies[first..].to_vec() };
        rest.bands.extend_from_slice(&self.bands[first..]);
        rest
    }

    pub fn truncate(&mut self, length: usize) {
        self.bands.truncate(length);
        self.energies.truncate(length);
    }

    pub fn append(&mut self, later: &Self) {
        self.bands.extend_from_slice(&later.bands);
        self.energies.extend_from_slice(&later.energies);
    }

    /// Adds frames from the power in each of their bands.
    #[inline(always)]
    pub(super) fn extend(&mut self, powers: &[[f32; BANDS]]) {
        let start = self.len();
        self.bands.resize(start + powers.len(), [0; BANDS]);
        for (bands, powers) in self.bands[start..].iter_mut().zip(powers) {
            let mut logs = [0.0; BANDS];
            for (log, power) in logs.iter_mut().zip(powers) {
                *log = power.clamp(LEAST_POWER, 1e27);
            }
            for (band, log) in bands.iter_mut().zip(lns(logs)) {
                *band = rounded(log * UNITS);
            }
            self.energies.push(fold_sum(powers));
        }
        for energy in &mut self.energies[start..] {
            *energy = ln(energy.clamp(LEAST_POWER, 1e29));
        }
    }
}
