//! The segmentation model's layers: SincNet (Ravanelli and Bengio 2018), four bidirectional LSTMs, and three linear ones.
//!
//! The file is pinned by its hash, so only its weights are read. A general ONNX runtime makes the build a third longer.

use super::Segmentation;
use super::lstm::Lstm;
use super::window::CLASSES;
use crate::numeric::simd::{Matrix, softmax, vectorised};
use rten_onnx::onnx::ModelProto;
use std::collections::BTreeMap;

/// Each convolution's taps, channels in and out, and stride.
const CONVOLUTIONS: [[usize; 4]; 3] = [[251, 1, 80, 10], [5, 80, 60, 1], [5, 60, 60, 1]];
/// The rows that are pooled into one, and the pooled rows that are computed at a time.
const POOL: usize = 3;
const SLAB: usize = 48;
const EPSILON: f64 = 1e-5;
const LEAK: f32 = 0.01;

/// The scale and the shift of each channel, after instance normalisation.
type Norm = [Vec<f32>; 2];

pub struct PyanNet {
    input: Norm,
    convolutions: Vec<(Matrix, Norm)>,
    lstms: Vec<Lstm>,
    /// Each with its columns.
    linear: Vec<(Matrix, usize)>,
}

impl PyanNet {
    /// None if it is not the pinned file.
    pub fn load(onnx: &[u8]) -> Option<Self> {
        let tensors = ModelProto::parse_buf(onnx).ok()?.graph?.initializer.into_iter();
        let tensors: BTreeMap<String, _> = tensors.filter_map(|tensor| tensor.name.zip(tensor.raw_data)).collect();
        let floats = |name: &str| -> Option<Vec<f32>> {
            Some(tensors.get(name)?.borrow().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        };
        let both = |layer: &str| Some([floats(&format!("{layer}.weight"))?, floats(&format!("{layer}.bias"))?]);

        let convolution = |(index, [taps, inputs, outputs, _]): (usize, [usize; 4])| {
            let [weights, bias] = match index {
                0 => [floats("/sincnet/conv1d.0/Concat_2_output_0")?, vec![0.0; outputs]],
                _ => both(&format!("sincnet.conv1d.{index}"))?,
            };
            let weight = |k: usize, output: usize| weights[(output * inputs + k % inputs) * taps + k / inputs];
            let matrix = Matrix::new(taps * inputs, outputs, weight).with_bias(|output| bias[output]);
            Some((matrix, both(&format!("sincnet.norm1d.{index}"))?))
        };
        let lstm = |number: usize| {
            let part = |index: usize| floats(&format!("onnx::LSTM_{}", number + index));
            Some(Lstm::new(&part(1)?, &part(2)?, &part(0)?))
        };
        let linear = |(number, layer): (usize, &str)| {
            let (weights, bias) = (floats(&format!("onnx::MatMul_{number}"))?, floats(&format!("{layer}.bias"))?);
            Some((Matrix::of_rows(&weights, bias.len()).with_bias(|column| bias[column]), bias.len()))
        };
        Some(Self {
            input: both("sincnet.wav_norm1d")?,
            convolutions: CONVOLUTIONS.into_iter().enumerate().map(convolution).collect::<Option<_>>()?,
            lstms: [783, 826, 869, 912].into_iter().map(lstm).collect::<Option<_>>()?,
            linear: (915..).zip(["linear.0", "linear.1", "classifier"]).map(linear).collect::<Option<_>>()?,
        })
    }

    /// [frames, channels] for one window.
    fn sincnet(&self, samples: &[f32]) -> Vec<f32> {
        let mut values = samples.to_vec();
        normalise::<1>(&mut values, &self.input);
        for (index, ((matrix, norm), shape)) in self.convolutions.iter().zip(CONVOLUTIONS).enumerate() {
            let [taps, inputs, outputs, stride] = shape;
            let rows = ((values.len() / inputs - taps) / stride + 1) / POOL;
            let (mut pooled, mut sums) = (vec![f32::MIN; rows * outputs], vec![0.0; SLAB * POOL * outputs]);
            for (slab, pooled) in pooled.chunks_mut(SLAB * outputs).enumerate() {
                let sums = &mut sums[..POOL * pooled.len()];
                matrix.apply(&values[slab * SLAB * POOL * stride * inputs..], stride * inputs, sums);
                vectorised!(for (row, sums) in sums.chunks_exact(outputs).enumerate() {
                    for (most, &sum) in pooled[row / POOL * outputs..].iter_mut().zip(sums) {
                        *most = most.max(if index == 0 { sum.abs() } else { sum });
                    }
                });
            }
            values = pooled;
            if index == 0 {
                normalise::<80>(&mut values, norm)
            } else {
                normalise::<60>(&mut values, norm)
            }
            rectify(&mut values);
        }
        values
    }
}

impl Segmentation for PyanNet {
    fn run(&self, samples: &[f32], count: usize) -> Vec<[f32; CLASSES]> {
        let windows: Vec<Vec<f32>> = samples.chunks(samples.len() / count).map(|own| self.sincnet(own)).collect();
        // From here on it is [frames, windows, channels], so that each step of an LSTM takes all windows.
        let mut width = CONVOLUTIONS[2][2];
        let frames = windows[0].len() / width;
        let row = |index: usize| &windows[index % count][index / count * width..][..width];
        let mut values = (0..frames * count).map(row).collect::<Vec<_>>().concat();
        for lstm in &self.lstms {
            values = lstm.apply(&values, count);
        }
        for (matrix, columns) in &self.linear {
            width = values.len() / (frames * count);
            let mut outputs = vec![0.0; frames * count * columns];
            matrix.apply(&values, width, &mut outputs);
            values = outputs;
            if *columns != CLASSES {
                rectify(&mut values);
            }
        }
        let log_chances = |index: usize| {
            let logits: [f32; CLASSES] = values.as_chunks().0[index % frames * count + index / frames];
            let total = softmax(&mut logits.clone());
            logits.map(|logit| logit - total)
        };
        (0..count * frames).map(log_chances).collect()
    }
}

/// Gives each channel a mean of 0 and a variance of 1 over the window, and then its scale and shift.
fn normalise<const CHANNELS: usize>(values: &mut [f32], [scales, shifts]: &Norm) {
    let (rows, mut sums, mut squares) = (values.as_chunks_mut::<CHANNELS>().0, [0.0; CHANNELS], [0.0; CHANNELS]);
    for row in rows.iter() {
        for (c, &x) in row.iter().enumerate() {
            sums[c] += f64::from(x);
            squares[c] += f64::from(x) * f64::from(x);
        }
    }
    let means = sums.map(|sum| sum / rows.len() as f64);
    let deviation = |c: usize| ((squares[c] / rows.len() as f64 - means[c].powi(2)).max(0.0) + EPSILON).sqrt();
    let scales: [f32; CHANNELS] = std::array::from_fn(|c| scales[c] / deviation(c) as f32);
    let means = means.map(|mean| mean as f32);
    for row in rows {
        *row = std::array::from_fn(|c| (row[c] - means[c]) * scales[c] + shifts[c]);
    }
}

fn rectify(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value *= if *value < 0.0 { LEAK } else { 1.0 });
}
