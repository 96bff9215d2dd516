//! A linear map that weakens what a new day, room or microphone does to an embedding.

use super::{DIMENSIONS, Embedding};
use crate::numeric::simd::Matrix;
use std::sync::LazyLock;

/// How the name of every built-in model begins.
pub const FAMILY: &str = "whospoke-";
/// Names the trained network and this map, so that stored voices outlive a new rounding. A test says when it is stale.
pub const VERSION: &str = include_str!("version.txt");

/// `scripts/training/occasions.py` writes a line of JSON, then a row for each input and one of biases, in half precision.
static WEIGHTS: &[u8] = include_bytes!("occasions.bin");
static MAP: LazyLock<Matrix> = LazyLock::new(|| {
    let numbers = WEIGHTS.as_rchunks().1;
    let numbers = &numbers[numbers.len() - (DIMENSIONS + 1) * DIMENSIONS..];
    let number = |row: usize, column: usize| {
        // The same bits in single precision are too small by the difference of the exponents' biases.
        let half = u32::from(u16::from_le_bytes(numbers[row * DIMENSIONS + column]));
        f32::from_bits((half & 0x8000) << 16 | (half & 0x7fff) << 13) * 2f32.powi(127 - 15)
    };
    Matrix::new(DIMENSIONS, DIMENSIONS, number).with_bias(|column| number(DIMENSIONS, column))
});

/// Only the direction of either embedding has a meaning.
pub fn across_occasions(embedding: Embedding) -> Embedding {
    let length = embedding.iter().map(|x| x * x).sum::<f32>().max(f32::MIN_POSITIVE).sqrt();
    let mut mapped = [0.0; DIMENSIONS];
    MAP.apply(&embedding.map(|x| x / length), DIMENSIONS, &mut mapped);
    mapped
}

#[cfg(all(test, feature = "overlap"))]
mod tests {
    use crate::frontend::onnx::sha256;

    #[test]
    fn the_version_is_a_hash_of_the_trained_network_and_the_map() {
        let trained = std::fs::read("scripts/training/weights/embedding.bin").unwrap();
        assert_eq!(super::VERSION, format!("whospoke-{:.8}", sha256(&[&trained, super::WEIGHTS].concat())));
    }
}
