//! The layers of the voiceprint network, as `scripts/voiceprint/network.py` defines them.
//!
//! Convolutions are not padded in time, so each trims the ends of its input. Batch normalisation is folded in.

use super::DIMENSIONS;
use crate::frontend::features::BANDS;
use crate::numeric::simd::{Convolution, vectorised};
use std::sync::LazyLock;

/// Half-precision numbers in the order in which [`Network::load`] takes them. `scripts/voiceprint/export.py` writes it.
pub const WEIGHTS: &[u8] = include_bytes!("weights.bin");
const WIDTH: usize = 160;
const FEATURES: usize = 512;

/// Frames from one output step to the next.
pub const STRIDE: usize = 4;
/// Frames that an output step sees on each side of its centre.
pub const CONTEXT: usize = 60;
/// The zeros on each side of a frame's bands.
pub const MARGIN: usize = 2;

pub type Frame = [f32; BANDS + 2 * MARGIN];

/// [steps, bands, channels]
struct Map {
    values: Vec<f32>,
    step_size: usize,
}

impl Map {
    fn steps(&self) -> usize {
        self.values.len() / self.step_size
    }

    /// The middle `steps` steps.
    fn middle(&self, steps: usize) -> &[f32] {
        &self.values[(self.steps() - steps) / 2 * self.step_size..][..steps * self.step_size]
    }
}

/// A convolution over bands and time.
#[derive(Clone, Copy)]
struct Shape {
    inputs: usize,
    outputs: usize,
    /// The kernel's bands and steps.
    height: usize,
    taps: usize,
    stride: usize,
    dilation: usize,
    /// Bands of zeros on each side of the output, for the next layer.
    margin: usize,
    /// Bands that are computed as one row of output. With few channels, one would leave half of each tile empty.
    together: usize,
    /// 0 for ReLU.
    floor: f32,
}

const PLAIN: Shape = Shape {
    inputs: WIDTH,
    outputs: WIDTH,
    height: 1,
    taps: 1,
    stride: 1,
    dilation: 1,
    margin: 0,
    together: 1,
    floor: 0.0,
};
const LINEAR: Shape = Shape { floor: f32::NEG_INFINITY, ..PLAIN };

struct Layer {
    convolution: Convolution,
    shape: Shape,
}

impl Layer {
    fn apply(&self, input: &[f32], step_size: usize) -> Map {
        let Shape { inputs, outputs, height, taps, stride, dilation, margin, together, .. } = self.shape;
        let steps = (input.len() / step_size - (taps - 1) * dilation - 1) / stride + 1;
        let bands = (step_size / inputs - height) / stride + 1;
        let mut map = Map { values: Vec::new(), step_size: (bands + 2 * margin) * outputs };
        let mut places = Vec::with_capacity(steps * bands);
        for step in 0..steps {
            let place = |band: usize| {
                (stride * (step * step_size + band * inputs), step * map.step_size + (margin + band) * outputs)
            };
            places.extend((0..bands / together).map(|row| place(row * together)));
        }
        map.values.resize(steps * map.step_size, 0.0);
        self.convolution.apply(input, places, dilation * step_size, &mut map.values);
        map
    }

    fn after(&self, input: &Map) -> Map {
        self.apply(&input.values, input.step_size)
    }
}

/// What is left of [`WEIGHTS`].
struct Reader(&'static [[u8; 2]]);

impl Reader {
    fn take(&mut self, count: usize) -> Vec<f32> {
        let taken = self.0.split_off(..count).expect("the weights fit the layers");
        taken.iter().map(|&bytes| half::f16::from_le_bytes(bytes).to_f32_const()).collect()
    }

    /// Weights as [taps, height, inputs, outputs], then a bias for each output.
    fn layer(&mut self, shape: Shape) -> Layer {
        let Shape { inputs, outputs, height, taps, stride, together, floor, .. } = shape;
        let (weights, biases) = (self.take(taps * height * inputs * outputs), self.take(outputs));
        let (own, columns) = (height * inputs, together * outputs);
        // Integers are multiplied in pairs, so an odd row gets one more input, of no weight.
        let width = ((height + (together - 1) * stride) * inputs).next_multiple_of(2);
        let weights = if together == 1 {
            weights
        } else {
            let weight = |i: usize| {
                let (input, column) = (i / columns, i % columns);
                let shifted = (input % width).checked_sub(column / outputs * stride * inputs).filter(|&k| k < own);
                shifted.map_or(0.0, |k| weights[(input / width * own + k) * outputs + column % outputs])
            };
            (0..taps * width * columns).map(weight).collect()
        };
        let weight = |input: usize, column: usize| weights[input * columns + column];
        let convolution = Convolution::new([taps, width, columns], weight, |column| biases[column % outputs], floor);
        Layer { convolution, shape }
    }
}

pub struct Network {
    stem: [Layer; 4],
    context: [Layer; 3],
    wide: Layer,
    listen: [Layer; 2],
    speech: Layer,
    /// Whitened, so that 1.3 s of one speaker vary by 1 in each dimension.
    voice: Layer,
    /// The variance between speakers, in the same units.
    pub spread: f32,
}

impl Network {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Network> = LazyLock::new(Network::load);
        &SHARED
    }

    fn load() -> Self {
        let mut weights = Reader(WEIGHTS.as_chunks().0);
        let network = Self {
            stem: [
                Shape { inputs: 1, outputs: 16, height: 5, taps: 5, stride: 2, margin: 1, together: 2, ..PLAIN },
                Shape { inputs: 16, outputs: 32, height: 3, taps: 3, stride: 2, margin: 1, ..PLAIN },
                Shape { inputs: 32, outputs: 32, height: 3, taps: 3, ..PLAIN },
                Shape { inputs: 32, height: 16, ..PLAIN },
            ]
            .map(|shape| weights.layer(shape)),
            context: [1, 2, 3].map(|dilation| weights.layer(Shape { taps: 3, dilation, ..PLAIN })),
            wide: weights.layer(Shape { outputs: FEATURES, ..PLAIN }),
            listen: [(WIDTH, 2), (32, 5)]
                .map(|(inputs, dilation)| weights.layer(Shape { inputs, outputs: 32, taps: 3, dilation, ..PLAIN })),
            speech: weights.layer(Shape { inputs: 32, outputs: 1, ..LINEAR }),
            voice: weights.layer(Shape { inputs: FEATURES, outputs: DIMENSIONS, ..LINEAR }),
            spread: weights.take(1)[0],
        };
        assert!(weights.0.is_empty(), "the weights fit the layers");
        network
    }

    /// Fills in a voiceprint and the log odds of speech for each step. `frames` begin [`CONTEXT`] before the first
    /// step's centre, and end as far after the last one's.
    pub fn run(&self, frames: Vec<Frame>, voices: &mut [[f32; DIMENSIONS]], speech: &mut [f32]) {
        let input = Map { values: frames.into_flattened(), step_size: BANDS + 2 * MARGIN };
        let mut map = self.stem.iter().fold(input, |map, layer| layer.after(&map));
        for layer in &self.context {
            let mut next = layer.after(&map);
            let skipped = map.middle(next.steps());
            vectorised!(for (value, skipped) in next.values.iter_mut().zip(skipped) {
                *value += skipped;
            });
            map = next;
        }
        let features = self.wide.apply(map.middle(voices.len()), WIDTH);
        voices.as_flattened_mut().copy_from_slice(&self.voice.after(&features).values);
        let heard = self.listen.iter().fold(map, |map, layer| layer.after(&map));
        speech.copy_from_slice(&self.speech.after(&heard).values);
    }
}
