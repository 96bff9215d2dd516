//! One convolution of the network, over bands and time, with batch normalisation folded in.

use crate::numeric::simd::{Convolution, vectorised};
use serde::Deserialize;
use std::ops::Range;

/// Activations, [rows, bands, channels], and the frames at which the rows stand.
pub struct Map {
    pub values: Vec<f32>,
    pub row_size: usize,
    /// The first row's frame, which is negative before the recording, and the frames from one row to the next.
    pub first: isize,
    pub spacing: usize,
}

impl Map {
    fn rows(&self) -> usize {
        self.values.len() / self.row_size
    }

    /// The values of `rows` rows, from the one at this frame.
    fn at(&self, frame: isize, rows: usize) -> &[f32] {
        &self.values[(frame - self.first) as usize / self.spacing * self.row_size..][..rows * self.row_size]
    }

    /// Zeroes the rows outside these frames, as the padding did in training.
    fn confine(&mut self, frames: Range<isize>) {
        for (row, frame) in self.values.chunks_mut(self.row_size).zip((self.first..).step_by(self.spacing)) {
            if !frames.contains(&frame) {
                row.fill(0.0);
            }
        }
    }
}

/// A layer as the header of the weights describes it.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    /// The kernel's rows and bands, then its channels in and out.
    shape: [usize; 4],
    /// In rows and in bands.
    stride: [usize; 2],
    /// Rows from one tap to the next, and from the first tap to the output's place.
    gap: usize,
    past: usize,
    /// Bands of zeros on each side of the output, for the next layer.
    margin: usize,
    /// The top of a clipped ReLU. Without it the layer is linear.
    ceiling: Option<f32>,
    residual: bool,
}

impl Shape {
    /// The weights and biases that it has.
    pub fn size(&self) -> usize {
        self.shape.iter().product::<usize>() + self.shape[3]
    }

    /// Bands that are computed as one row of output. With few channels, one would leave half of each tile empty.
    fn together(&self) -> usize {
        if self.shape[1] > 1 && self.shape[3] <= 16 { 2 } else { 1 }
    }
}

pub struct Layer {
    convolution: Convolution,
    shape: Shape,
}

impl Layer {
    /// `numbers` are the weights as [taps, height, inputs, outputs], then a bias for each output.
    pub fn new(shape: Shape, numbers: &[f32]) -> Self {
        let ([taps, height, inputs, outputs], shift) = (shape.shape, shape.stride[1] * shape.shape[2]);
        let (weights, biases) = numbers.split_at(numbers.len() - outputs);
        let (own, columns) = (height * inputs, shape.together() * outputs);
        // Integers are multiplied in pairs, so an odd row gets one more input, of no weight.
        let width = (own + (shape.together() - 1) * shift).next_multiple_of(2);
        let spread = |i: usize| {
            let (input, column) = (i / columns, i % columns);
            let shifted = (input % width).checked_sub(column / outputs * shift).filter(|&k| k < own);
            shifted.map_or(0.0, |k| weights[(input / width * own + k) * outputs + column % outputs])
        };
        let weights = if width == own { weights.to_vec() } else { (0..taps * width * columns).map(spread).collect() };
        let convolution = Convolution::new(
            [taps, width, columns],
            |input, column| weights[input * columns + column],
            |column| biases[column % outputs],
            shape.ceiling.map_or([f32::MIN, f32::MAX], |ceiling| [0.0, ceiling]),
        );
        Self { convolution, shape }
    }

    /// The rows that `input` gives, and the rows of it that later output does not need.
    pub fn reach(&self, input: &Map) -> [usize; 2] {
        let Shape { shape: [taps, ..], stride, gap, .. } = self.shape;
        let rows = input.rows().saturating_sub((taps - 1) * gap).div_ceil(stride[0]);
        [rows, rows * stride[0]]
    }

    /// The output lacks the rows whose taps would fall outside `input`. The recording has `length` frames.
    /// `values` lends the output its memory.
    pub fn apply(&self, input: &Map, length: usize, mut values: Vec<f32>) -> Map {
        let Shape { shape: [_, height, inputs, outputs], stride, gap, past, margin, .. } = self.shape;
        let [rows, _] = self.reach(input);
        let bands = (input.row_size / inputs - height) / stride[1] + 1;
        let row_size = (bands + 2 * margin) * outputs;
        let places = (0..rows).flat_map(|row| {
            (0..bands).step_by(self.shape.together()).map(move |band| {
                let source = stride[0] * row * input.row_size + stride[1] * band * inputs;
                (source, row * row_size + (margin + band) * outputs)
            })
        });
        let (first, spacing) = (input.first + (past * input.spacing) as isize, input.spacing * stride[0]);
        values.clear();
        values.resize(rows * row_size, 0.0);
        let mut map = Map { values, row_size, first, spacing };
        self.convolution.apply(&input.values, places, gap * input.row_size, &mut map.values);
        if self.shape.residual {
            let skipped = input.at(first, rows);
            vectorised!(for (value, skipped) in map.values.iter_mut().zip(skipped) {
                *value += skipped;
            });
        }
        map.confine(0..length as isize);
        map
    }
}
