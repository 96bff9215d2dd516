//! The cepstral mean: the mean cepstrum of the speech. It hears the microphone and the seat, which the embedding was taught to
//! ignore, and which within one recording often tell people apart.
//!
//! It is whitened by how neighbouring stretches of this recording differ. Those are mostly one person's, so what is
//! left large is what changes between people (within-class covariance normalisation, Hatch et al. 2006).

use crate::frontend::activity::Activity;
use crate::frontend::features::{COEFFICIENTS, Rows};
use crate::frontend::speech::Speech;
use nalgebra::{SMatrix, SVector};
use std::ops::Range;

type Cepstrum = SVector<f32, COEFFICIENTS>;
type Covariance = SMatrix<f32, COEFFICIENTS, COEFFICIENTS>;

/// The frames that are summed together, and those in each of the stretches that are compared.
const STEP: usize = 8;
const STRETCH: usize = 48;
/// Added to each variance of the standardised cepstra's differences, so that little speech still has a covariance.
const RIDGE: f32 = 0.04;
const BATCH: usize = 256;

/// Cepstra that are summed by their SNR, since a frame of noise says nothing of the speaker, and that SNR.
type Sum = (Cepstrum, f32);

pub struct CepstralMeans {
    /// For every step of the recording.
    sums: Vec<Sum>,
    centre: Cepstrum,
    whitening: Covariance,
}

fn mean<'a>(sums: impl IntoIterator<Item = &'a Sum>) -> Option<Cepstrum> {
    let (sum, weight) = sums.into_iter().fold((Cepstrum::zeros(), 0.0), |all, own| (all.0 + own.0, all.1 + own.1));
    (weight > 0.0).then(|| sum / weight)
}

impl CepstralMeans {
    pub fn new(cepstra: Rows, speech: &Speech, activity: &Activity) -> Self {
        let mut sums = vec![(Cepstrum::zeros(), 0.0); activity.length.div_ceil(STEP)];
        let batch = |first: usize| cepstra(first..speech.frames.len().min(first + BATCH));
        for (row, &frame) in (0..speech.frames.len()).step_by(BATCH).flat_map(batch).zip(&speech.frames) {
            let (snr, (sum, weight)) = (activity.at(frame).snr, &mut sums[frame / STEP]);
            *sum += Cepstrum::from(row) * snr;
            *weight += snr;
        }
        let spoken: Vec<&Sum> = sums.iter().filter(|sum| sum.1 > 0.0).collect();
        let means: Vec<Cepstrum> =
            spoken.chunks_exact(STRETCH / STEP).filter_map(|own| mean(own.iter().copied())).collect();
        let differences = means.windows(2).map(|pair| pair[1] - pair[0]);
        let within = differences.map(|difference| difference * difference.transpose()).sum::<Covariance>();
        let within = within / means.len().max(1) as f32 + Covariance::identity() * RIDGE;
        let whitening = within.cholesky().and_then(|factor| factor.l().try_inverse()).unwrap_or_else(Covariance::zeros);
        Self { centre: mean(spoken).unwrap_or_else(Cepstrum::zeros), whitening, sums }
    }

    /// Over these frames of the recording, less that of all the speech.
    pub fn mean(&self, frames: Range<usize>) -> [f32; COEFFICIENTS] {
        let own = mean(&self.sums[frames.start / STEP..frames.end.div_ceil(STEP)]).unwrap_or(self.centre);
        (self.whitening * (own - self.centre)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn a_lasting_difference_outweighs_a_larger_one_that_comes_and_goes() {
        // Of 100 stretches, c1 is ±2 in turn, and c2 is 1 in the first half and −1 in the second.
        let row = |frame: usize| {
            let mut row = [0.0; COEFFICIENTS];
            row[..2].copy_from_slice(&[[2.0, -2.0][frame / STRETCH % 2], [1.0, -1.0][frame / (50 * STRETCH)]]);
            row
        };
        let (speech, activity) = (Speech { frames: (0..4800).collect() }, Activity::of_runs(&[(9.0, 1.0, 1200)]));
        let found = CepstralMeans::new(&|own| own.map(row).collect(), &speech, &activity).mean(0..STRETCH);
        assert_close(found[0], 2.0 / (0.99 * 16.0 + RIDGE).sqrt(), 0.01);
        assert_close(found[1], 1.0 / (0.01 * 4.0 + RIDGE).sqrt(), 0.1);
    }
}
