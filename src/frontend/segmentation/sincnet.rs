//! The model's first three layers, which are about half of its time in rten.
//!
//! rten copies each convolution's input into a matrix, 25 times its size for the first. Our product reads it in place.

use crate::frontend::onnx::Onnx;
use crate::numeric::simd::{Matrix, vectorised};

/// Each layer's outputs, the taps of its kernel, and its stride.
const SHAPES: [[usize; 3]; 3] = [[80, 251, 10], [60, 5, 1], [60, 5, 1]];
/// Where the rest of the model takes over, as [windows, channels, frames].
pub const OUTPUT: &str = "/sincnet/LeakyRelu_2_output_0";
pub const CHANNELS: usize = SHAPES[2][0];
const POOLED: usize = 3;
/// The pooled frames that are made at once, while their rows are in the cache.
const SLAB: usize = 16;
const LEAK: f32 = 0.01;
const LEAST_VARIANCE: f64 = 1e-5;

pub struct SincNet {
    input: Normalisation,
    layers: Vec<(Matrix, Normalisation)>,
}

/// Each channel's deviation and mean over a window.
struct Normalisation([Vec<f32>; 2]);

impl SincNet {
    pub fn of(model: &Onnx) -> Result<Self, String> {
        let normalisation = |name: &str| -> Result<_, String> {
            let [scales, means] = ["weight", "bias"].map(|part| model.constant(&format!("sincnet.{name}.{part}")));
            Ok(Normalisation([scales?, means?]))
        };
        let layer = |(number, [outputs, taps, _]): (usize, [usize; 3])| {
            let (weights, biases) = match number {
                0 => (model.constant("/sincnet/conv1d.0/Concat_2_output_0")?, vec![0.0; outputs]),
                _ => (
                    model.constant(&format!("sincnet.conv1d.{number}.weight"))?,
                    model.constant(&format!("sincnet.conv1d.{number}.bias"))?,
                ),
            };
            let inputs = weights.len() / outputs / taps;
            let weight =
                |place: usize, output: usize| weights[(output * inputs + place % inputs) * taps + place / inputs];
            let matrix = Matrix::new(taps * inputs, outputs, weight).with_bias(|output| biases[output]);
            Ok((matrix, normalisation(&format!("norm1d.{number}"))?))
        };
        let layers = SHAPES.into_iter().enumerate().map(layer).collect::<Result<_, String>>()?;
        Ok(Self { input: normalisation("wav_norm1d")?, layers })
    }

    /// For one window.
    pub fn frames(&self, samples: &[f32]) -> Vec<[f32; CHANNELS]> {
        let mut samples = samples.as_chunks::<1>().0.to_vec();
        vectorised!(self.input.apply(&mut samples, 1.0));
        self.layer(2, &self.layer::<_, CHANNELS>(1, &self.layer::<_, { SHAPES[0][0] }>(0, &samples)))
    }

    fn layer<const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        number: usize,
        input: &[[f32; INPUTS]],
    ) -> Vec<[f32; OUTPUTS]> {
        let ([_, taps, stride], (matrix, normalisation)) = (SHAPES[number], &self.layers[number]);
        let mut output = vec![[0.0; OUTPUTS]; ((input.len() - taps) / stride + 1) / POOLED];
        let mut rows = [[[0.0; OUTPUTS]; POOLED]; SLAB];
        for (slab, frames) in output.chunks_mut(SLAB).enumerate() {
            let (input, rows) = (input[slab * SLAB * POOLED * stride..].as_flattened(), &mut rows[..frames.len()]);
            matrix.apply(input, stride * INPUTS, rows.as_flattened_mut().as_flattened_mut());
            let rectified = |value: f32| if number == 0 { value.abs() } else { value };
            vectorised!(for (frame, [a, b, c]) in frames.iter_mut().zip(&*rows) {
                for i in 0..OUTPUTS {
                    frame[i] = rectified(a[i]).max(rectified(b[i])).max(rectified(c[i]));
                }
            });
        }
        vectorised!(normalisation.apply(&mut output, LEAK));
        output
    }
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
