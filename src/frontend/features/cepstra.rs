//! MFCCs of the speech frames, standardised over the recording.

use super::filterbank::band_at;
use super::{BANDS, LogMel};
use crate::numeric::simd::{Matrix, vectorised};
use crate::numeric::statistics::quantile;
use rayon::prelude::*;

/// c1 to c19. c0 is the level, which says little about who speaks.
pub const COEFFICIENTS: usize = 19;
const TELEPHONE_HERTZ: f64 = 3800.0;
/// Clear of a resampler's transition at 4 kHz.
const UPPER_HERTZ: f64 = 4500.0;
/// How far the upper bands of wideband speech can lie under the lower ones, in nats (35 dB).
const UPPER_DROP: f32 = 8.0;
/// How far fricatives must lift the upper bands above their own noise, in nats (3 dB).
const UPPER_SWING: f32 = 0.7;
const BATCH: usize = 256;

/// A row for each of `frames`. On a `telephone` line, only the lower bands are used.
pub fn cepstra(log_mel: &LogMel, frames: &[usize], telephone: bool) -> Vec<[f32; COEFFICIENTS]> {
    let mut rows = mfcc(log_mel, frames, if telephone { band_at(TELEPHONE_HERTZ) as usize } else { BANDS });
    standardise(&mut rows);
    rows
}

/// Whether these speech frames have only the telephone band: the upper bands are nearly empty, or hold steady noise.
pub fn is_telephone(log_mel: &LogMel, frames: &[usize]) -> bool {
    let (lower, upper) = (band_at(TELEPHONE_HERTZ) as usize, band_at(UPPER_HERTZ) as usize + 1);
    let mean = |bands: &[f32]| bands.iter().sum::<f32>() / bands.len() as f32;
    let sample = frames.iter().step_by(frames.len() / 4000 + 1).map(|&frame| log_mel.frame(frame));
    let (mut lows, mut highs): (Vec<f32>, Vec<f32>) =
        sample.map(|bands| (mean(&bands[..lower]), mean(&bands[upper..]))).unzip();
    let peak = quantile(&mut highs, 0.95);
    let (floor, speech) = (quantile(&mut highs, 0.3), quantile(&mut lows, 0.95));
    peak < speech - UPPER_DROP || peak < floor + UPPER_SWING
}

/// The orthonormal DCT-II of the lowest `bands`.
fn mfcc(log_mel: &LogMel, frames: &[usize], bands: usize) -> Vec<[f32; COEFFICIENTS]> {
    let cosines = Matrix::new(bands, COEFFICIENTS, |band, c| {
        let angle = std::f64::consts::PI * (c + 1) as f64 * (band as f64 + 0.5) / bands as f64;
        ((2.0 / bands as f64).sqrt() * angle.cos()) as f32
    });
    let mut rows = vec![[0.0; COEFFICIENTS]; frames.len()];
    rows.par_chunks_mut(BATCH).zip(frames.par_chunks(BATCH)).for_each(|(rows, frames)| {
        let mut input = [[0.0; BANDS]; BATCH];
        vectorised!(for (input, &frame) in input.iter_mut().zip(frames) {
            *input = log_mel.frame(frame);
        });
        cosines.apply(input.as_flattened(), BANDS, rows.as_flattened_mut());
    });
    rows
}

fn standardise(rows: &mut [[f32; COEFFICIENTS]]) {
    let (mut sums, mut squares, count) = ([0.0; COEFFICIENTS], [0.0; COEFFICIENTS], rows.len() as f64);
    for row in rows.iter() {
        for (c, &x) in row.iter().enumerate() {
            sums[c] += f64::from(x);
            squares[c] += f64::from(x).powi(2);
        }
    }
    let means = sums.map(|sum| sum / count);
    let scales: [f32; COEFFICIENTS] =
        std::array::from_fn(|c| (squares[c] / count - means[c].powi(2)).max(1e-6).powf(-0.5) as f32);
    let means = means.map(|mean| mean as f32);
    rows.par_iter_mut().for_each(|row| *row = std::array::from_fn(|c| (row[c] - means[c]) * scales[c]));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, sample, stored};

    #[test]
    fn cepstra_match_kaldi() {
        let (log_mel, kaldi) = (sample().log_mel, include_str!("../../../fixtures/kaldi_mfcc.json"));
        assert_eq!([log_mel.len() as f64], stored(kaldi, "frame_count")[..]);
        let frames: Vec<usize> = stored(kaldi, "frames").iter().map(|&frame| frame as usize).collect();
        let (found, expected) = (mfcc(&log_mel, &frames, BANDS), stored(kaldi, "c1_to_c19"));
        assert_eq!(found.as_flattened().len(), expected.len());
        found.as_flattened().iter().zip(expected).for_each(|(&a, b)| assert_close(a, b, 5e-3));
    }

    #[test]
    fn telephone_cepstra_match_the_literal_transform_of_the_lower_bands() {
        let log_mel = sample().log_mel;
        for (c, &found) in (1..).zip(&mfcc(&log_mel, &[1000], 47)[0]) {
            let terms = (0..47)
                .map(|n| log_mel.frame(1000)[n] * (std::f32::consts::PI / 47.0 * (n as f32 + 0.5) * c as f32).cos());
            assert_close(found, terms.sum::<f32>() * (2.0f32 / 47.0).sqrt(), 1e-3);
        }
    }

    #[test]
    fn each_coefficient_is_standardised() {
        let rows = cepstra(&sample().log_mel, &(100..600).collect::<Vec<_>>(), false);
        for c in 0..COEFFICIENTS {
            assert_close(rows.iter().map(|row| row[c]).sum::<f32>() / 500.0, 0.0, 1e-4);
            assert_close(rows.iter().map(|row| row[c] * row[c]).sum::<f32>() / 500.0, 1.0, 1e-4);
        }
    }
}
