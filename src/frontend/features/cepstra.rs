//! MFCCs of the speech frames, standardised over the recording.

use crate::numeric::packed::Packed;
use crate::numeric::simd::vectorised;
use rayon::prelude::*;
use std::ops::Range;

/// c1 to c19. c0 is the level, which says little about who speaks.
pub const COEFFICIENTS: usize = 19;
/// Cepstra, and then the mean of one of the [`halves`](super::halves).
pub(super) const WIDTH: usize = COEFFICIENTS + 1;
const BATCH: usize = 4096;

pub type Cepstrum = [f32; COEFFICIENTS];

/// Gives the cepstra of a few speech frames. Those of all would take too much memory.
pub type Rows<'a> = &'a (dyn Fn(Range<usize>) -> Vec<Cepstrum> + Sync);

/// Which cepstra are used, and what standardises them.
pub struct Scaling {
    /// On a telephone line, only the lower bands are.
    pub telephone: bool,
    means: [f32; WIDTH],
    scales: [f32; WIDTH],
}

impl Scaling {
    pub(super) fn new(packed: &Packed<WIDTH>, frames: &[usize], telephone: bool) -> Self {
        let moments = |frames: &[usize]| {
            let (mut sums, mut squares) = ([0.0; WIDTH], [0.0; WIDTH]);
            vectorised!(for &frame in frames {
                for (c, x) in packed.row(frame).into_iter().enumerate() {
                    sums[c] += f64::from(x);
                    squares[c] += f64::from(x) * f64::from(x);
                }
            });
            [sums, squares]
        };
        let parts: Vec<_> = frames.par_chunks(BATCH).map(moments).collect();
        let mean = |power: usize, c: usize| parts.iter().map(|part| part[power][c]).sum::<f64>() / frames.len() as f64;
        let scales = std::array::from_fn(|c| (mean(1, c) - mean(0, c).powi(2)).max(1e-6).powf(-0.5) as f32);
        Self { telephone, means: std::array::from_fn(|c| mean(0, c) as f32), scales }
    }

    pub(super) fn rows(&self, packed: &Packed<WIDTH>, frames: &[usize]) -> Vec<Cepstrum> {
        let mut rows = vec![[0.0; COEFFICIENTS]; frames.len()];
        vectorised!(for (row, &frame) in rows.iter_mut().zip(frames) {
            let mut own = packed.row(frame);
            for (c, x) in own.iter_mut().enumerate() {
                *x = (*x - self.means[c]) * self.scales[c];
            }
            row.copy_from_slice(&own[..COEFFICIENTS]);
        });
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::features::Features;
    use crate::testing::{assert_close, sample};

    #[test]
    fn each_coefficient_is_standardised() {
        let features = Features::new(&sample().log_mel, 0..5000, false);
        let frames = Vec::from_iter(100..4600);
        let rows = features.cepstra(&frames, &features.scaling(&frames, false))(0..4500);
        for c in 0..COEFFICIENTS {
            assert_close(rows.iter().map(|row| row[c]).sum::<f32>() / 4500.0, 0.0, 1e-4);
            assert_close(rows.iter().map(|row| row[c] * row[c]).sum::<f32>() / 4500.0, 1.0, 1e-4);
        }
    }
}
