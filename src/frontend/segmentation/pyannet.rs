//! The segmentation model's layers: SincNet, four bidirectional LSTMs, and three linear ones.
//!
//! The file is pinned by its hash, so only its weights are read. rten, which runs the embedding model, is slower on it.

use super::Segmentation;
use super::lstm::Lstm;
use super::sincnet::{LEAK, SincNet};
use super::tensors::Tensors;
use super::window::CLASSES;
use crate::numeric::simd::{Matrix, softmax};

pub struct PyanNet {
    sincnet: SincNet,
    lstms: Vec<Lstm>,
    /// Each with its columns.
    linear: Vec<(Matrix, usize)>,
}

impl PyanNet {
    /// None if it is not the pinned file.
    pub fn load(onnx: &[u8]) -> Option<Self> {
        let tensors = Tensors::of(onnx)?;
        let lstm = |number: usize| {
            let part = |index: usize| tensors.get(&format!("onnx::LSTM_{}", number + index));
            Some(Lstm::new(part(1)?, part(2)?, part(0)?))
        };
        let linear = |(number, layer): (usize, &str)| {
            let weights = tensors.get(&format!("onnx::MatMul_{number}"))?;
            let bias = tensors.get(&format!("{layer}.bias"))?;
            Some((Matrix::of_rows(weights, bias.len()).with_bias(|column| bias[column]), bias.len()))
        };
        Some(Self {
            sincnet: SincNet::of(&tensors)?,
            lstms: [783, 826, 869, 912].into_iter().map(lstm).collect::<Option<_>>()?,
            linear: (915..).zip(["linear.0", "linear.1", "classifier"]).map(linear).collect::<Option<_>>()?,
        })
    }
}

impl Segmentation for PyanNet {
    fn run(&self, samples: &[f32], count: usize) -> Vec<[f32; CLASSES]> {
        let windows = Vec::from_iter(samples.chunks(samples.len() / count).map(|own| self.sincnet.frames(own)));
        // From here on it is [frames, windows, channels], so that each step of an LSTM takes all windows.
        let (frames, rows) = (windows[0].len(), windows[0].len() * count);
        let mut values = Vec::from_iter((0..rows).map(|row| windows[row % count][row / count])).into_flattened();
        let mut next = Vec::new();
        for lstm in &self.lstms {
            lstm.apply(&values, count, &mut next);
            std::mem::swap(&mut values, &mut next);
        }
        for (matrix, columns) in &self.linear {
            next.resize(rows * columns, 0.0);
            matrix.apply(&values, values.len() / rows, &mut next);
            std::mem::swap(&mut values, &mut next);
            if *columns != CLASSES {
                values.iter_mut().for_each(|value| *value = value.max(LEAK * *value));
            }
        }
        let log_chances = |index: usize| {
            let logits: [f32; CLASSES] = values.as_chunks().0[index % frames * count + index / frames];
            let total = softmax(&mut logits.clone());
            logits.map(|logit| logit - total)
        };
        (0..rows).map(log_chances).collect()
    }
}
