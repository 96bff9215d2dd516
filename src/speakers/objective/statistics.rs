//! What is summed over speech.

pub use crate::frontend::embedding::DIMENSIONS;

pub type Vector = [f32; DIMENSIONS];
const LANES: usize = 24;
const _: () = assert!(DIMENSIONS.is_multiple_of(LANES));

/// The embeddings of some speech, summed over its `seconds`. Unclear speech counts for less in both.
#[derive(Debug, Clone, Copy)]
pub struct Statistics {
    pub sum: Vector,
    pub seconds: f32,
}

impl Statistics {
    pub const EMPTY: Self = Self { sum: [0.0; DIMENSIONS], seconds: 0.0 };

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.sum.iter_mut().zip(&other.sum).for_each(|(sum, other)| *sum += weight * other);
        self.seconds += weight * other.seconds;
    }
}

/// In lanes, so that it compiles to vector instructions.
#[inline(always)]
pub fn dot(a: &Vector, b: &Vector) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    for lane in 0..8 {
        lanes[lane] = lanes[lane] + lanes[lane + 8] + lanes[lane + 16];
    }
    for lane in 0..4 {
        lanes[lane] += lanes[lane + 4];
    }
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

/// For vectors of any length.
pub fn inner(a: &[f32], b: &[f32]) -> f64 {
    let ((a, rest_a), (b, rest_b), mut lanes) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.into_iter().chain(rest_a.iter().zip(rest_b).map(|(a, b)| a * b)).map(f64::from).sum()
}

/// In the same direction with a length of 1, unless it is zero.
pub fn unit(vector: &[f32]) -> Vec<f32> {
    let scale = inner(vector, vector).max(1e-30).powf(-0.5) as f32;
    vector.iter().map(|x| scale * x).collect()
}

pub fn add_scaled(sum: &mut [f32], other: &[f32], weight: f32) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += weight * other);
}
