//! The layers of the voiceprint network, as `scripts/voiceprint/network.py` defines them.
//!
//! Convolutions are not padded in time, so each trims the ends of its input. Batch normalisation is folded in.

use super::DIMENSIONS;
use crate::features::BANDS;
use crate::simd::{Matrix, vectorised};
use std::sync::LazyLock;

/// Half-precision numbers in the order in which [`Network::load`] takes them. `scripts/voiceprint/export.py` writes it.
const WEIGHTS: &[u8] = include_bytes!("weights.bin");
const WIDTH: usize = 160;
const FEATURES: usize = 512;

/// Frames from one output step to the next.
pub const STRIDE: usize = 4;
/// Frames that an output step sees on each side of its centre.
pub const CONTEXT: usize = 60;

/// [steps, bands, channels]
struct Map {
    values: Vec<f32>,
    bands: usize,
    channels: usize,
}

impl Map {
    fn step_size(&self) -> usize {
        self.bands * self.channels
    }

    fn steps(&self) -> usize {
        self.values.len() / self.step_size()
    }

    fn padded(&self, bands: usize) -> Self {
        let mut values = Vec::with_capacity(self.steps() * (self.bands + 2 * bands) * self.channels);
        for step in self.values.chunks_exact(self.step_size()) {
            values.resize(values.len() + bands * self.channels, 0.0);
            values.extend_from_slice(step);
            values.resize(values.len() + bands * self.channels, 0.0);
        }
        Self { values, bands: self.bands + 2 * bands, channels: self.channels }
    }

    /// The middle `steps` steps.
    fn middle(&self, steps: usize) -> &[f32] {
        &self.values[(self.steps() - steps) / 2 * self.step_size()..][..steps * self.step_size()]
    }
}

/// A convolution over bands and time, and ReLU. A kernel of odd height is padded to keep the bands.
struct Layer {
    matrix: Matrix,
    height: usize,
    taps: usize,
    stride: usize,
    dilation: usize,
}

impl Layer {
    fn apply(&self, input: &Map) -> Map {
        let padded = (self.height > 1 && self.height % 2 == 1).then(|| input.padded(self.height / 2));
        let input = padded.as_ref().unwrap_or(input);
        let steps = (input.steps() - (self.taps - 1) * self.dilation - 1) / self.stride + 1;
        let (bands, channels) = ((input.bands - self.height) / self.stride + 1, self.matrix.columns());
        let places = (0..steps).flat_map(|step| (0..bands).map(move |band| step * input.bands + band));
        let starts: Vec<usize> = places.map(|place| place * self.stride * input.channels).collect();
        let mut values = vec![0.0; starts.len() * channels];
        self.matrix.apply_taps(&input.values, &starts, self.dilation * input.step_size(), &mut values);
        vectorised!(for value in values.iter_mut() {
            *value = if *value > 0.0 { *value } else { 0.0 };
        });
        Map { values, bands, channels }
    }
}

/// What is left of [`WEIGHTS`].
struct Reader(&'static [[u8; 2]]);

impl Reader {
    fn take(&mut self, count: usize) -> Vec<f32> {
        let taken = self.0.split_off(..count).expect("the weights fit the layers");
        taken.iter().map(|&bytes| half::f16::from_le_bytes(bytes).to_f32_const()).collect()
    }

    /// Weights as [taps, width, columns], then a bias for each column.
    fn matrix(&mut self, taps: usize, width: usize, columns: usize) -> Matrix {
        let (weights, biases) = (self.take(taps * width * columns), self.take(columns));
        Matrix::with_taps(taps, width, columns, |input, column| weights[input * columns + column])
            .with_bias(|column| biases[column])
    }

    fn layer(
        &mut self,
        inputs: usize,
        outputs: usize,
        (height, taps): (usize, usize),
        stride: usize,
        dilation: usize,
    ) -> Layer {
        Layer { matrix: self.matrix(taps, height * inputs, outputs), height, taps, stride, dilation }
    }
}

pub struct Network {
    stem: [Layer; 4],
    context: [Layer; 3],
    wide: Layer,
    listen: [Layer; 2],
    speech: Matrix,
    /// Whitened, so that 1.3 s of one speaker vary by 1 in each dimension.
    voice: Matrix,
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
                weights.layer(1, 16, (5, 5), 2, 1),
                weights.layer(16, 32, (3, 3), 2, 1),
                weights.layer(32, 32, (3, 3), 1, 1),
                weights.layer(32, WIDTH, (16, 1), 1, 1),
            ],
            context: [1, 2, 3].map(|dilation| weights.layer(WIDTH, WIDTH, (1, 3), 1, dilation)),
            wide: weights.layer(WIDTH, FEATURES, (1, 1), 1, 1),
            listen: [weights.layer(WIDTH, 32, (1, 3), 1, 2), weights.layer(32, 32, (1, 3), 1, 5)],
            speech: weights.matrix(1, 32, 1),
            voice: weights.matrix(1, FEATURES, DIMENSIONS),
            spread: weights.take(1)[0],
        };
        assert!(weights.0.is_empty(), "the weights fit the layers");
        network
    }

    /// Fills in a voiceprint and the log odds of speech for each step. `frames` begin [`CONTEXT`] before the first
    /// step's centre, and end as far after the last one's.
    pub fn run(&self, frames: Vec<[f32; BANDS]>, voices: &mut [[f32; DIMENSIONS]], speech: &mut [f32]) {
        let input = Map { values: frames.into_flattened(), bands: BANDS, channels: 1 };
        let mut map = self.stem.iter().fold(input, |map, layer| layer.apply(&map));
        for layer in &self.context {
            let mut next = layer.apply(&map);
            let skipped = map.middle(next.steps());
            next.values.iter_mut().zip(skipped).for_each(|(value, skipped)| *value += skipped);
            map = next;
        }
        let features = self.wide.apply(&Map { values: map.middle(voices.len()).to_vec(), ..map });
        self.voice.apply(&features.values, FEATURES, voices.as_flattened_mut());
        let heard = self.listen.iter().fold(map, |map, layer| layer.apply(&map));
        self.speech.apply(&heard.values, heard.channels, speech);
    }
}
