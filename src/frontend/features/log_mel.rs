//! The log-mel frames of a whole recording, stored compactly.

use super::BANDS;
use crate::numeric::simd::{fold_sum, ln, rounded, vectorised};
use rayon::prelude::*;

/// Stored units in a nat. Steps of 0.008 dB lose nothing, and halve the memory of `f32`.
const UNITS: f32 = 512.0;
/// Kaldi's floor, which keeps the log of digital silence finite.
const LEAST_POWER: f32 = f32::EPSILON;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct LogMel {
    bands: Vec<[i16; BANDS]>,
    energies: Vec<f32>,
}

/// Room for a few new frames.
pub struct Slots<'a> {
    bands: &'a mut [[i16; BANDS]],
    energies: &'a mut [f32],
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

    /// Adds `count` frames, to be filled `batch` at a time.
    pub(super) fn grow(&mut self, count: usize, batch: usize) -> impl IndexedParallelIterator<Item = Slots<'_>> {
        let start = self.len();
        self.bands.resize(start + count, [0; BANDS]);
        self.energies.resize(start + count, 0.0);
        let batches = self.bands[start..].par_chunks_mut(batch).zip(self.energies[start..].par_chunks_mut(batch));
        batches.map(|(bands, energies)| Slots { bands, energies })
    }
}

impl Slots<'_> {
    pub fn len(&self) -> usize {
        self.bands.len()
    }

    pub fn fill(self, powers: &[[f32; BANDS]]) {
        vectorised!(for ((bands, energy), power) in self.bands.iter_mut().zip(self.energies.iter_mut()).zip(powers) {
            for (band, &power) in bands.iter_mut().zip(power) {
                *band = rounded(ln(power.clamp(LEAST_POWER, 1e27)) * UNITS);
            }
            *energy = ln(fold_sum(power).clamp(LEAST_POWER, 1e29));
        });
    }
}
