//! The few numbers of each frame that are kept in place of its bands.

use super::cepstra::{Cepstrum, WIDTH};
use super::{BANDS, COEFFICIENTS, LogMel, Scaling, halves, is_telephone};
use crate::numeric::packed::{PAGE, Packed};
use crate::numeric::simd::{Matrix, vectorised};
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

/// The bands up to 3.8 kHz, which every recording has, are also kept as the means of groups of eight.
pub const GROUPS: usize = 6;
const GROUP: usize = BANDS / 8;
/// Two sets of cepstra and the groups, in whole vectors.
const COLUMNS: usize = 48;
const BATCH: usize = 64;

static REDUCTION: LazyLock<Matrix> = LazyLock::new(|| {
    let [lower, upper] = halves();
    let mean = |band: usize, bands: Range<usize>| if bands.contains(&band) { 1.0 / bands.len() as f32 } else { 0.0 };
    // The orthonormal DCT-II of the lowest `bands`.
    let cosine = |band: usize, c: usize, bands: usize| {
        let angle = PI * (c + 1) as f64 * (band as f64 + 0.5) / bands as f64;
        if band < bands { ((2.0 / bands as f64).sqrt() * angle.cos()) as f32 } else { 0.0 }
    };
    Matrix::new(BANDS, COLUMNS, |band, column| match (column / WIDTH, column % WIDTH) {
        (0, COEFFICIENTS) => mean(band, upper.clone()),
        (1, COEFFICIENTS) => mean(band, lower.clone()),
        (0, c) => cosine(band, c, BANDS),
        (1, c) => cosine(band, c, lower.end),
        (_, group) => mean(band, group * GROUP..(group + 1) * GROUP),
    })
});

/// Only the end of a recording tells whether it is a telephone call, so there are cepstra for either case.
#[derive(Default)]
pub struct Features {
    wide: Packed<WIDTH>,
    narrow: Packed<WIDTH>,
    /// Empty unless it was made to be used `alone`.
    pub groups: Vec<[f32; GROUPS]>,
}

impl Features {
    /// A byte for each number is enough beside the networks. To be used `alone`, they get two.
    pub fn new(log_mel: &LogMel, frames: Range<usize>, alone: bool) -> Self {
        let (mut features, mut wide, mut narrow) = (Self::default(), Vec::new(), Vec::new());
        let (mut input, mut output) = ([[0.0; BANDS]; BATCH], [[0.0; COLUMNS]; BATCH]);
        for first in frames.clone().step_by(BATCH) {
            let output = &mut output[..BATCH.min(frames.end - first)];
            vectorised!(for (frame, input) in (first..frames.end).zip(&mut input) {
                *input = log_mel.frame(frame);
            });
            REDUCTION.apply(input.as_flattened(), BANDS, output.as_flattened_mut());
            wide.extend(output.iter().map(|row| row.as_chunks::<WIDTH>().0[0]));
            narrow.extend(output.iter().map(|row| row.as_chunks::<WIDTH>().0[1]));
            features
                .groups
                .extend(output.iter().filter(|_| alone).map(|row| row[2 * WIDTH..].as_chunks::<GROUPS>().0[0]));
            if wide.len() == PAGE || first + BATCH >= frames.end {
                features.wide.push(&wide, alone);
                features.narrow.push(&narrow, alone);
                wide.clear();
                narrow.clear();
            }
        }
        features
    }

    /// So far there must be whole [pages](PAGE).
    pub fn append(&mut self, later: &Self) {
        self.wide.append(&later.wide);
        self.narrow.append(&later.narrow);
        self.groups.extend_from_slice(&later.groups);
    }

    pub fn is_telephone(&self, frames: &[usize]) -> bool {
        is_telephone(frames, |frame| [&self.narrow, &self.wide].map(|own| own.row(frame)[COEFFICIENTS]))
    }

    /// Frees the cepstra of the other case.
    pub fn keep(&mut self, telephone: bool) {
        *(if telephone { &mut self.wide } else { &mut self.narrow }) = Packed::default();
    }

    pub fn scaling(&self, frames: &[usize], telephone: bool) -> Scaling {
        Scaling::new(self.packed(telephone), frames, telephone)
    }

    /// Gives the standardised cepstra of any range of these `frames`.
    pub fn cepstra(&self, frames: &[usize], scaling: &Scaling) -> impl Fn(Range<usize>) -> Vec<Cepstrum> + Sync {
        move |indices| scaling.rows(self.packed(scaling.telephone), &frames[indices])
    }

    fn packed(&self, telephone: bool) -> &Packed<WIDTH> {
        if telephone { &self.narrow } else { &self.wide }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, sample, stored};

    #[test]
    fn cepstra_match_kaldi() {
        let (log_mel, kaldi) = (sample().log_mel, include_str!("../../../fixtures/kaldi_mfcc.json"));
        assert_eq!([log_mel.len() as f64], stored(kaldi, "frame_count")[..]);
        let (frames, expected) = (stored(kaldi, "frames"), stored(kaldi, "c1_to_c19"));
        assert_eq!(frames.len() * COEFFICIENTS, expected.len());
        for (alone, tolerance) in [(true, 5e-3), (false, 0.15)] {
            let features = Features::new(&log_mel, 0..log_mel.len(), alone);
            for (&frame, expected) in frames.iter().zip(expected.chunks(COEFFICIENTS)) {
                features
                    .wide
                    .row(frame as usize)
                    .iter()
                    .zip(expected)
                    .for_each(|(&a, &b)| assert_close(a, b, tolerance));
            }
        }
    }

    #[test]
    fn telephone_cepstra_and_the_means_match_their_literal_formulas() {
        let log_mel = sample().log_mel;
        let (features, bands) = (Features::new(&log_mel, 900..1100, true), log_mel.frame(1000));
        for (c, &found) in (1..).zip(&features.narrow.row(100)[..COEFFICIENTS]) {
            let terms = (0..47).map(|n| bands[n] * (std::f32::consts::PI / 47.0 * (n as f32 + 0.5) * c as f32).cos());
            assert_close(found, terms.sum::<f32>() * (2.0f32 / 47.0).sqrt(), 1e-3);
        }
        assert_close(features.narrow.row(100)[COEFFICIENTS], bands[..47].iter().sum::<f32>() / 47.0, 1e-3);
        assert_close(features.groups[100][5], bands[40..48].iter().sum::<f32>() / 8.0, 1e-3);
    }
}
