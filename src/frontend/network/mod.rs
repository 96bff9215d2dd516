//! Runs a convolutional network, in bytes, that a file of weights describes. Both built-in networks are such files.

mod layer;
mod running;

pub use layer::Map;
pub use running::Running;

use crate::numeric::simd::convolution::LARGEST;
use crate::numeric::simd::rounded;
use layer::{Layer, Layout, Shape};
use serde::Deserialize;
use std::cell::Cell;
use std::ops::Range;

const VERSION: u32 = 3;
/// The byte for an input of 0, and the steps from there to an input of 1.
pub const ZERO: u8 = 54;
const STEPS: f32 = 18.0;

thread_local! {
    /// Layers write into these in turn, since the allocator would give their pages back to the system each time.
    static SPARE: Cell<[Vec<u8>; 2]> = Cell::default();
}

/// The byte for an input, which is clipped at −3 and just over 4.
#[inline(always)]
pub fn byte(input: f32) -> u8 {
    let steps = input * STEPS + f32::from(ZERO);
    rounded(if steps > 0.0 { steps } else { 0.0 }).min(LARGEST.into()) as u8
}

/// A file of weights is this, as one line of JSON, and then each [layer's](Layer::new) numbers.
#[derive(Deserialize)]
struct Header {
    version: u32,
    /// The frames that a step sees before and after its own.
    context: [usize; 2],
    layers: Vec<Shape>,
}

pub struct Network {
    context: [usize; 2],
    hidden: Vec<Layer>,
    last: Layer,
}

impl Network {
    /// For input with `row_size` values in a frame. None if the file is of another version or size, or could overflow.
    pub fn load(bytes: &[u8], row_size: usize) -> Option<Self> {
        let (header, mut numbers) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let header = serde_json::from_slice(header).ok().filter(|header: &Header| header.version == VERSION)?;
        let mut layers: Vec<Layer> = Vec::new();
        for shape in header.layers {
            let input = layers.last().map_or(Layout { row_size, spacing: 1 }, |layer| layer.output);
            layers.push(Layer::new(shape, input, &mut numbers)?);
        }
        numbers.is_empty().then_some(Self { context: header.context, last: layers.pop()?, hidden: layers })
    }

    /// The frames of input for the steps that are centred from frame `first` to frame `last`.
    pub fn field(&self, first: usize, last: usize) -> Range<isize> {
        first as isize - self.context[0] as isize..(last + self.context[1] + 1) as isize
    }

    /// The outputs for a [field](Self::field) of a recording of `length` frames, a step after another.
    pub fn run(&self, input: &Map, length: usize) -> Vec<f32> {
        let ([mut one, mut other], mut map) = (SPARE.take(), input.view());
        let (pairs, rest) = self.hidden.as_chunks();
        for [first, second] in pairs {
            map = second.apply(first.apply(map, length, &mut one), length, &mut other);
        }
        if let [layer] = rest {
            map = layer.apply(map, length, &mut one);
        }
        let outputs = self.last.outputs(map);
        SPARE.set([one, other]);
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2·x[t − 1] − x[t] + 1 from the first of four channels, clipped to [0, 6] in each of 16, and then half their sum.
    fn file(version: u32) -> Vec<u8> {
        let layer = |shape: &str, past: usize| {
            format!(r#"{{"shape":{shape},"stride":[1,1],"gap":1,"past":{past},"margin":0,"residual":false}}"#)
        };
        let layers = [layer("[2,1,4,16]", 1), layer("[1,1,16,1]", 0)].join(",");
        let header = format!("{{\"version\":{version},\"context\":[1,0],\"layers\":[{layers}]}}\n");
        let column = |numbers: [f32; 3]| numbers.map(f32::to_le_bytes).concat();
        let weights = [2, 0, 0, 0, -1i8 as u8, 0, 0, 0].map(|weight| [weight; 16]).concat();
        [header.into_bytes(), weights, column([1.0, 1.0, 6.0]).repeat(16), vec![1; 16], column([0.5, 0.0, 0.0])]
            .concat()
    }

    #[test]
    fn a_file_runs_as_its_header_says() {
        let network = Network::load(&file(VERSION), 4).unwrap();
        assert_eq!(network.field(0, 3), -1..4);
        let input = Map { values: [0, 3, 4, 1, 1].map(|x| [x, 9, 9, 9]).concat(), first: -1 };
        assert_eq!(network.run(&input, 3), [0.0, 24.0, 48.0, 0.0]);
    }

    #[test]
    fn a_file_of_another_version_or_size_is_refused() {
        let whole = file(VERSION);
        for file in [&file(VERSION + 1), &whole[..whole.len() - 1], &[&whole[..], &[0]].concat()] {
            assert!(Network::load(file, 4).is_none());
        }
    }
}
