//! One convolution of the network, over bands and time, with batch normalisation folded in.

use crate::numeric::simd::convolution::{Column, Convolution, GROUP, Output, Place};
use serde::Deserialize;
use std::ops::Range;

/// The rows that share one list of places, which is whole tiles of every height.
const SLAB: usize = 96;

/// Activations, [rows, bands, channels], and the frame at which the first row stands.
#[derive(Clone, Copy, Default)]
pub struct Map<Values = Vec<u8>> {
    pub values: Values,
    /// It is negative before the recording.
    pub first: isize,
}

impl Map {
    pub fn view(&self) -> Map<&[u8]> {
        Map { values: &self.values, first: self.first }
    }
}

/// How the rows of a [`Map`] lie: the values in each, and the frames from one to the next.
#[derive(Clone, Copy)]
pub struct Layout {
    pub row_size: usize,
    pub spacing: usize,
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
    residual: bool,
}

pub struct Layer {
    convolution: Convolution,
    shape: Shape,
    pub input: Layout,
    pub output: Layout,
    /// For a slab.
    places: Vec<Place>,
}

impl Layer {
    /// Takes from `bytes` the weights as [taps, height, inputs, outputs], then three floats for each output: a [`Column`].
    pub fn new(shape: Shape, input: Layout, bytes: &mut &[u8]) -> Option<Self> {
        let Shape { shape: [taps, height, inputs, outputs], stride, gap, margin, .. } = shape;
        let weights = bytes.split_off(..shape.shape.iter().product())?;
        let weights: Vec<i8> = weights.iter().map(|&byte| byte as i8).collect();
        let column = |numbers: &[[u8; 4]; 3]| {
            let [scale, bias, ceiling] = numbers.map(f32::from_le_bytes);
            Column { scale, bias, ceiling: ceiling as u8 }
        };
        let columns: Vec<_> = bytes.split_off(..12 * outputs)?.as_chunks().0.as_chunks().0.iter().map(column).collect();
        let taps: Vec<usize> = (0..taps).map(|tap| tap * gap * input.row_size).collect();

        let bands = (input.row_size / inputs - height) / stride[1] + 1;
        let output = Layout { row_size: (bands + 2 * margin) * outputs, spacing: input.spacing * stride[0] };
        let place = |index: usize| {
            let (row, band) = (index / bands, index % bands);
            let source = stride[0] * row * input.row_size + stride[1] * band * inputs;
            (source, row * output.row_size + (margin + band) * outputs)
        };
        let convolution = Convolution::new(&taps, height * inputs, &weights, &columns)?;
        Some(Self { convolution, shape, input, output, places: (0..SLAB * bands).map(place).collect() })
    }

    /// The rows that `input` gives. The output lacks those whose taps would fall outside it.
    fn rows(&self, input: Map<&[u8]>) -> usize {
        let Shape { shape: [taps, ..], stride, gap, .. } = self.shape;
        (input.values.len() / self.input.row_size).saturating_sub((taps - 1) * gap).div_ceil(stride[0])
    }

    /// Drops the rows of `input` that later output does not need.
    pub fn pass(&self, input: &mut Map) {
        let used = self.rows(input.view()) * self.shape.stride[0];
        input.values.drain(..used * self.input.row_size);
        input.first += (used * self.input.spacing) as isize;
    }

    /// The output is the start of `room`, which only grows, so that it is seldom cleared.
    ///
    /// Rows outside the recording's `length` frames are zeros, as the padding was in training.
    pub fn apply<'a>(&self, input: Map<&[u8]>, length: usize, room: &'a mut Vec<u8>) -> Map<&'a [u8]> {
        let (first, size) =
            (input.first + (self.shape.past * self.input.spacing) as isize, self.rows(input) * self.output.row_size);
        room.resize(room.len().max(size), 0);
        let output = Map { values: &mut room[..size], first };
        let row = |frame: isize| ((frame - output.first).max(0) as usize).div_ceil(self.output.spacing);
        let inside = row(0)..row(length as isize).min(self.rows(input));
        let margin = self.shape.margin * self.shape.shape[3];
        for (row, values) in output.values.chunks_exact_mut(self.output.row_size).enumerate() {
            if !inside.contains(&row) {
                values.fill(0);
            } else {
                // In pieces of a known size, which need no call.
                for first in (0..margin).step_by(GROUP) {
                    values[first..][..GROUP].fill(0);
                    values[self.output.row_size - margin + first..][..GROUP].fill(0);
                }
            }
        }
        for (row, inputs, places) in self.slabs(input, inside) {
            let skipped = self.shape.residual.then(|| &inputs[self.shape.past * self.input.row_size..]);
            let values = &mut output.values[row * self.output.row_size..];
            self.convolution.apply(inputs, places, Output::Bytes { values, skipped });
        }
        Map { values: output.values, first }
    }

    /// As the last layer, which is linear.
    pub fn outputs(&self, input: Map<&[u8]>) -> Vec<f32> {
        let mut values = vec![0.0; self.rows(input) * self.output.row_size];
        for (row, inputs, places) in self.slabs(input, 0..self.rows(input)) {
            self.convolution.apply(inputs, places, Output::Floats(&mut values[row * self.output.row_size..]));
        }
        values
    }

    /// Each slab's first row, the input from there on, and its places.
    fn slabs<'a>(
        &'a self,
        input: Map<&'a [u8]>,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (usize, &'a [u8], &'a [Place])> {
        rows.clone().step_by(SLAB).map(move |row| {
            let places = &self.places[..self.places.len() / SLAB * SLAB.min(rows.end - row)];
            (row, &input.values[row * self.shape.stride[0] * self.input.row_size..], places)
        })
    }
}
