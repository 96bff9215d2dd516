//! The model's first three layers: SincNet (Ravanelli and Bengio 2018).
#![allow(clippy::needless_range_loop, reason = "these are vector kernels")]

use super::tensors::Tensors;
use super::winograd::{OUTPUTS as POOLED, TAPS, Winograd};
use crate::numeric::simd::{Matrix, vectorised};

/// The first layer's filters of each kind, their taps and their stride.
const FILTERS: usize = 40;
const SINC_TAPS: usize = 251;
const SINC_STRIDE: usize = 10;
/// Those up to the middle one, and in whole vectors.
const HALF: usize = SINC_TAPS.div_ceil(2);
const FOLDED: usize = HALF.next_multiple_of(16);
/// Of the other two layers.
const CHANNELS: usize = 60;
/// The pooled frames that are made at once, while their rows are in the cache.
const SLAB: usize = 8;
pub const LEAK: f32 = 0.01;
const LEAST_VARIANCE: f64 = 1e-5;

pub struct SincNet {
    /// Half of the filters are even and half are odd, so each takes half as many sums or differences of samples.
    sincs: [Matrix; 2],
    /// Their biases are left out, since the normalisation would take them away.
    convolutions: [Winograd; 2],
    /// Of the input, and after each layer.
    normalisations: Vec<Normalisation>,
}

/// Each channel's deviation and mean over a window.
struct Normalisation([Vec<f32>; 2]);

impl SincNet {
    pub fn of(tensors: &Tensors) -> Option<Self> {
        let filters = tensors.get("/sincnet/conv1d.0/Concat_2_output_0")?;
        let sinc = |kind: usize| {
            let share = |tap: usize| if tap == HALF - 1 { 0.5 } else { 1.0 };
            Matrix::new(HALF, FILTERS, |tap, filter| share(tap) * filters[(kind * FILTERS + filter) * SINC_TAPS + tap])
        };
        let convolution = |number: usize| {
            let weights = tensors.get(&format!("sincnet.conv1d.{number}.weight"))?;
            let inputs = weights.len() / CHANNELS / TAPS;
            Winograd::new(inputs, CHANNELS, |tap, input, output| weights[(output * inputs + input) * TAPS + tap])
        };
        let normalisation =
            |name| Some(Normalisation(tensors.weights_and_biases(&format!("sincnet.{name}"))?.map(Vec::from)));
        let normalisations = ["wav_norm1d", "norm1d.0", "norm1d.1", "norm1d.2"].into_iter().map(normalisation);
        Some(Self {
            sincs: [0, 1].map(sinc),
            convolutions: [convolution(1)?, convolution(2)?],
            normalisations: normalisations.collect::<Option<_>>()?,
        })
    }

    /// For one window.
    pub fn frames(&self, samples: &[f32]) -> Vec<[f32; CHANNELS]> {
        let mut samples = samples.as_chunks::<1>().0.to_vec();
        vectorised!(self.normalisations[0].apply(&mut samples, 1.0));
        self.convolved(1, &self.convolved(0, &self.filtered(samples.as_flattened())))
    }

    fn filtered(&self, samples: &[f32]) -> Vec<[f32; 2 * FILTERS]> {
        let mut output = vec![[0.0; 2 * FILTERS]; ((samples.len() - SINC_TAPS) / SINC_STRIDE + 1) / POOLED];
        let (mut folded, mut rows) = ([[[0.0; FOLDED]; POOLED * SLAB]; 2], [[[0.0; FILTERS]; POOLED]; SLAB]);
        let backwards = Vec::from_iter(samples.iter().rev().copied());
        for (slab, frames) in output.chunks_mut(SLAB).enumerate() {
            vectorised!(for row in 0..POOLED * frames.len() {
                let first = (slab * SLAB * POOLED + row) * SINC_STRIDE;
                let [early, late] =
                    [&samples[first..][..FOLDED], &backwards[samples.len() - first - SINC_TAPS..][..FOLDED]];
                for tap in 0..FOLDED {
                    (folded[0][row][tap], folded[1][row][tap]) = (early[tap] + late[tap], early[tap] - late[tap]);
                }
            });
            for kind in 0..2 {
                let rows = &mut rows[..frames.len()];
                self.sincs[kind].apply(folded[kind].as_flattened(), FOLDED, rows.as_flattened_mut().as_flattened_mut());
                vectorised!(for (frame, rows) in frames.iter_mut().zip(&*rows) {
                    frame.as_chunks_mut().0[kind] = pooled(rows, f32::abs);
                });
            }
        }
        vectorised!(self.normalisations[1].apply(&mut output, LEAK));
        output
    }

    fn convolved<const INPUTS: usize>(&self, number: usize, input: &[[f32; INPUTS]]) -> Vec<[f32; CHANNELS]> {
        let mut output = Vec::with_capacity(input.len() / POOLED);
        self.convolutions[number].apply(
            input,
            #[inline(always)]
            |rows| output.push(pooled(rows, |value| value).as_chunks().0[0]),
        );
        vectorised!(self.normalisations[2 + number].apply(&mut output, LEAK));
        output
    }
}

#[inline(always)]
fn pooled<const N: usize>([a, b, c]: &[[f32; N]; POOLED], rectified: impl Fn(f32) -> f32) -> [f32; N] {
    let mut largest = [0.0; N];
    for i in 0..N {
        largest[i] = rectified(a[i]).max(rectified(b[i])).max(rectified(c[i]));
    }
    largest
}

impl Normalisation {
    /// What is then negative is scaled by `leak`.
    #[inline(always)]
    fn apply<const N: usize>(&self, frames: &mut [[f32; N]], leak: f32) {
        let ([mut sums, mut squares], count) = ([[0.0; N]; 2], frames.len() as f64);
        for frame in &*frames {
            for i in 0..N {
                sums[i] += f64::from(frame[i]);
                squares[i] += f64::from(frame[i]).powi(2);
            }
        }
        let means = sums.map(|sum| sum / count);
        let deviation = |i: usize| ((squares[i] / count - means[i].powi(2)).max(0.0) + LEAST_VARIANCE).sqrt();
        let scales: [f32; N] = std::array::from_fn(|i| self.0[0][i] / deviation(i) as f32);
        let shifts: [f32; N] = std::array::from_fn(|i| self.0[1][i] - scales[i] * means[i] as f32);
        for frame in frames {
            for i in 0..N {
                let value = frame[i] * scales[i] + shifts[i];
                frame[i] = value.max(leak * value);
            }
        }
    }
}
