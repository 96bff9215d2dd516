//! The thin convolutions over bands and time that speaker models begin with.
//!
//! rten gathers their inputs one number at a time, which takes longer than their products. With the channels last, a
//! patch is one run of memory.

use super::tensor::floats;
use crate::numeric::simd::Matrix;
use ndarray::{Array3, ArrayView3, Axis};
use rten_onnx::onnx::{GraphProto, NodeProto, TensorProto};
use std::collections::HashMap;

/// With more outputs, rten shares each gathered number among enough products.
const MOST_OUTPUTS: usize = 64;

/// [bands, times, channels]
type Image = Array3<f32>;

pub struct Stem {
    /// The graph's names for what it takes and gives.
    pub input: String,
    pub output: String,
    /// The input is value 0, and each step gives the next.
    steps: Vec<Step>,
}

enum Step {
    Convolve(usize, Convolution),
    Rectify(usize),
    Add(usize, usize),
}

impl Stem {
    /// The first thin convolution, and all that follows from it alone by more of them, ReLUs and sums.
    pub fn of(graph: &GraphProto) -> Option<Self> {
        let tensors: HashMap<_, _> =
            graph.initializer.iter().filter_map(|own| Some((own.name.as_ref()?, own))).collect();
        let (mut names, mut steps) = (Vec::<&String>::new(), Vec::new());
        for node in graph.node.iter().filter(|node| node.output.len() == 1) {
            let value = |input: usize| names.iter().position(|&name| Some(name) == node.input.get(input));
            let step = match (node.op_type.as_deref(), value(0).or(names.is_empty().then_some(0)), value(1)) {
                (Some("Conv"), Some(input), _) => Convolution::of(node, &tensors).map(|own| Step::Convolve(input, own)),
                (Some("Relu"), Some(input), _) if !names.is_empty() => Some(Step::Rectify(input)),
                (Some("Add"), Some(first), Some(second)) => Some(Step::Add(first, second)),
                _ => None,
            };
            let Some(step) = step else { continue };
            names.extend(names.is_empty().then(|| &node.input[0]));
            names.push(&node.output[0]);
            steps.push(step);
        }
        Some(Self { input: names.first()?.to_string(), output: names.last()?.to_string(), steps })
    }

    /// Both are [channels, bands, times]. None if the shapes do not fit the steps.
    pub fn apply(&self, input: ArrayView3<f32>) -> Option<Array3<f32>> {
        let mut values = vec![Some(input.permuted_axes([1, 2, 0]).as_standard_layout().into_owned())];
        for (index, step) in self.steps.iter().enumerate() {
            let output = match *step {
                Step::Convolve(input, ref convolution) => convolution.apply(values[input].as_ref()?)?,
                Step::Rectify(input) => self.owned(index, input, &mut values)?.mapv_into(|value| value.max(0.0)),
                Step::Add(first, second) => {
                    let (first, second) = (self.owned(index, first, &mut values)?, values[second].as_ref()?);
                    (first.dim() == second.dim()).then(|| first + second)?
                }
            };
            (0..=index).filter(|&value| !self.is_read_after(index, value)).for_each(|value| values[value] = None);
            values.push(Some(output));
        }
        Some(values.pop()??.permuted_axes([2, 0, 1]).as_standard_layout().into_owned())
    }

    /// A value for this `step` to write over.
    fn owned(&self, step: usize, value: usize, values: &mut [Option<Image>]) -> Option<Image> {
        if self.is_read_after(step, value) { values[value].clone() } else { values[value].take() }
    }

    fn is_read_after(&self, step: usize, value: usize) -> bool {
        self.steps[step + 1..].iter().any(|later| match *later {
            Step::Convolve(input, _) | Step::Rectify(input) => input == value,
            Step::Add(first, second) => first == value || second == value,
        })
    }
}

/// Its pairs are of bands and times.
struct Convolution {
    matrix: Matrix,
    channels: [usize; 2],
    kernel: [usize; 2],
    strides: [usize; 2],
    /// Zeros on each side.
    padding: [usize; 2],
}

impl Convolution {
    fn of(node: &NodeProto, tensors: &HashMap<&String, &TensorProto>) -> Option<Self> {
        let weights = tensors.get(node.input.get(1)?)?;
        let sizes = |all: &[i64]| Vec::from_iter(all.iter().map(|&own| own as usize));
        let [outputs @ 1..=MOST_OUTPUTS, inputs @ 1..=MOST_OUTPUTS, height @ 1..=7, width @ 1..=7] =
            sizes(&weights.dims)[..]
        else {
            return None;
        };
        let (mut strides, mut padding) = ([1; 2], [0; 2]);
        for attribute in &node.attribute {
            match (attribute.name.as_deref()?, &sizes(&attribute.ints)[..], attribute.i) {
                ("strides", &[bands @ 1..=7, times @ 1..=7], _) => strides = [bands, times],
                ("pads", &[top @ ..7, left @ ..7, bottom, right], _) if (top, left) == (bottom, right) => {
                    padding = [top, left]
                }
                ("kernel_shape", ..) | ("dilations", [1, 1], _) | ("group", _, Some(1)) => {}
                _ => return None,
            }
        }
        let weights = floats(weights).filter(|own| own.len() == outputs * inputs * height * width)?;
        let biases = node.input.get(2).map_or(Some(vec![0.0; outputs]), |name| floats(tensors.get(name)?));
        let biases = biases.filter(|own| own.len() == outputs)?;
        // A patch is [times, bands, channels].
        let weight = |row: usize, output: usize| {
            let (time, band, input) = (row / inputs / height, row / inputs % height, row % inputs);
            weights[((output * inputs + input) * height + band) * width + time]
        };
        let matrix = Matrix::new(height * width * inputs, outputs, weight).with_bias(|output| biases[output]);
        Some(Self { matrix, channels: [inputs, outputs], kernel: [height, width], strides, padding })
    }

    fn apply(&self, input: &Image) -> Option<Image> {
        let (&Self { channels: [inputs, outputs], kernel, strides, padding, .. }, sizes) = (self, input.shape());
        let size = |axis: usize| Some((sizes[axis] + 2 * padding[axis]).checked_sub(kernel[axis])? / strides[axis] + 1);
        let mut output = (sizes[2] == inputs).then_some(Image::zeros([size(0)?, size(1)?, outputs]))?;
        let mut strip = vec![0.0; (sizes[1] + 2 * padding[1]) * kernel[0] * inputs];
        for (band, mut output) in output.outer_iter_mut().enumerate() {
            for tap in 0..kernel[0] {
                let places = strip.chunks_exact_mut(inputs).skip(padding[1] * kernel[0] + tap).step_by(kernel[0]);
                match (band * strides[0] + tap).checked_sub(padding[0]).filter(|&own| own < sizes[0]) {
                    Some(own) => {
                        let values = input.index_axis(Axis(0), own).to_slice()?.chunks_exact(inputs);
                        places.zip(values).for_each(|(place, values)| place.copy_from_slice(values));
                    }
                    None => places.for_each(|place| place.fill(0.0)),
                }
            }
            self.matrix.apply(&strip, strides[1] * kernel[0] * inputs, output.as_slice_mut()?);
        }
        Some(output)
    }
}
