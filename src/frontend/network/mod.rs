//! Runs a convolutional network that a file of weights describes. Both built-in networks are such files.

mod layer;
mod running;

pub use layer::Map;
pub use running::Running;

use layer::{Layer, Shape};
use serde::Deserialize;
use std::cell::Cell;
use std::ops::Range;

const VERSION: u32 = 2;

thread_local! {
    /// Layers write into these in turn. With new memory for each, page faults would take a fifth of all the time.
    static SPARE: Cell<[Vec<f32>; 2]> = Cell::default();
}

/// A file of weights is this, as one line of JSON, and then each layer's numbers in half precision.
#[derive(Deserialize)]
struct Header {
    version: u32,
    /// The frames that a step sees before and after its own.
    context: [usize; 2],
    layers: Vec<Shape>,
}

pub struct Network {
    context: [usize; 2],
    layers: Vec<Layer>,
}

impl Network {
    /// None if the file is of another version, or not of the size that its header says.
    pub fn load(bytes: &[u8]) -> Option<Self> {
        let (header, numbers) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let header = serde_json::from_slice(header).ok().filter(|header: &Header| header.version == VERSION)?;
        let mut numbers = numbers.as_chunks().0;
        let layer = |&shape: &Shape| {
            let own = numbers.split_off(..shape.size())?.iter();
            let own: Vec<f32> = own.map(|&bytes| half::f16::from_le_bytes(bytes).to_f32_const()).collect();
            Some(Layer::new(shape, &own))
        };
        let layers = header.layers.iter().map(layer).collect::<Option<_>>()?;
        numbers.is_empty().then_some(Self { context: header.context, layers })
    }

    /// The frames of input for the steps that are centred from frame `first` to frame `last`.
    pub fn field(&self, first: usize, last: usize) -> Range<isize> {
        first as isize - self.context[0] as isize..(last + self.context[1] + 1) as isize
    }

    /// The outputs for a [field](Self::field) of a recording of `length` frames, a step after another.
    pub fn run(&self, input: Map, length: usize) -> Vec<f32> {
        let ([first, mut spare], (stem, rest)) = (SPARE.take(), self.layers.split_first().expect("it has layers"));
        let mut map = stem.apply(&input, length, first);
        for layer in rest {
            let next = layer.apply(&map, length, spare);
            spare = std::mem::replace(&mut map, next).values;
        }
        let outputs = map.values.clone();
        SPARE.set([map.values, spare]);
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2·x[t − 1] − x[t] + ½ for the first of two channels, clipped to [0, 6].
    fn file(version: u32, numbers: &[f32]) -> Vec<u8> {
        let layer = r#"{"shape":[2,1,2,1],"stride":[1,1],"gap":1,"past":1,"margin":0,"ceiling":6,"residual":false}"#;
        let header = format!("{{\"version\":{version},\"context\":[1,0],\"layers\":[{layer}]}}\n");
        header.bytes().chain(numbers.iter().flat_map(|&x| half::f16::from_f32(x).to_le_bytes())).collect()
    }

    const NUMBERS: [f32; 5] = [2.0, 0.0, -1.0, 0.0, 0.5];

    #[test]
    fn a_file_runs_as_its_header_says() {
        let network = Network::load(&file(VERSION, &NUMBERS)).unwrap();
        assert_eq!(network.field(0, 2), -1..3);
        let input = Map { values: vec![0.0, 9.0, 3.0, 9.0, 4.0, 9.0, 1.0, 9.0], row_size: 2, first: -1, spacing: 1 };
        let found: Vec<f32> = network.run(input, 3).iter().map(|x| (x * 10.0).round() / 10.0).collect();
        assert_eq!(found, [0.0, 2.5, 6.0]);
    }

    #[test]
    fn a_file_of_another_version_or_size_is_refused() {
        for file in [file(VERSION + 1, &NUMBERS), file(VERSION, &NUMBERS[..4]), file(VERSION, &[0.0; 6])] {
            assert!(Network::load(&file).is_none());
        }
    }
}
