//! Three outputs of a convolution of five taps, in 7 products where 15 are plain (Winograd 1980).
//!
//! Taps and outputs are the coefficients of polynomials, which are multiplied by their values at seven points.
#![allow(clippy::needless_range_loop, reason = "these are vector kernels")]

use crate::numeric::simd::{Matrix, vectorised};
use nalgebra::SMatrix;

pub const TAPS: usize = 5;
pub const OUTPUTS: usize = 3;
const SPAN: usize = TAPS + OUTPUTS - 1;
/// Near 1 in size, to lose few digits.
const POINTS: [f64; SPAN] = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5];
/// The threes of outputs that are made at once.
const SLAB: usize = 24;
/// The channels of the output, in whole vectors.
pub const COLUMNS: usize = 64;

pub struct Winograd {
    /// For each point: the weight of each row of input, the product, and its weight in each output.
    into: [[f32; SPAN]; SPAN],
    products: [Matrix; SPAN],
    out_of: [[f32; SPAN]; OUTPUTS],
}

impl Winograd {
    /// `weight(tap, input, output)`. There is no bias.
    pub fn new(inputs: usize, outputs: usize, weight: impl Fn(usize, usize, usize) -> f32) -> Option<Self> {
        let powers = SMatrix::<f64, SPAN, SPAN>::from_fn(|point, power| POINTS[point].powi(power as i32));
        let inverse = powers.try_inverse()?;
        let product = |point: usize| {
            Matrix::new(inputs, COLUMNS, |input, output| {
                let term = |tap: usize| powers[(point, tap)] * f64::from(weight(tap, input, output));
                if output < outputs { (0..TAPS).map(term).sum::<f64>() as f32 } else { 0.0 }
            })
        };
        Some(Self {
            into: std::array::from_fn(|point| std::array::from_fn(|row| inverse[(row, point)] as f32)),
            products: std::array::from_fn(product),
            out_of: std::array::from_fn(|output| std::array::from_fn(|point| powers[(point, output)] as f32)),
        })
    }

    /// Hands `take` each whole three of outputs, in order.
    pub fn apply<const N: usize>(&self, input: &[[f32; N]], mut take: impl FnMut(&[[f32; COLUMNS]; OUTPUTS])) {
        let count = input.len().saturating_sub(TAPS - 1) / OUTPUTS;
        let (mut values, mut products) = ([[[0.0; N]; SPAN]; SLAB], [[[0.0; COLUMNS]; SLAB]; SPAN]);
        for first in (0..count).step_by(SLAB) {
            let length = SLAB.min(count - first);
            vectorised!(for i in 0..length {
                let rows = &input[(first + i) * OUTPUTS..][..SPAN];
                values[i] = mixed(
                    &self.into,
                    #[inline(always)]
                    |row| &rows[row],
                );
            });
            for point in 0..SPAN {
                let values = values.as_flattened()[point..].as_flattened();
                self.products[point].apply(values, SPAN * N, products[point][..length].as_flattened_mut());
            }
            vectorised!(for i in 0..length {
                take(&mixed(
                    &self.out_of,
                    #[inline(always)]
                    |point| &products[point][i],
                ));
            });
        }
    }
}

/// A weighted sum of the rows for each list of `weights`.
#[inline(always)]
fn mixed<'a, const N: usize, const COUNT: usize>(
    weights: &[[f32; SPAN]; COUNT],
    row: impl Fn(usize) -> &'a [f32; N],
) -> [[f32; N]; COUNT] {
    let mut sums = [[0.0; N]; COUNT];
    for (sums, weights) in sums.iter_mut().zip(weights) {
        for i in 0..N {
            sums[i] = weights[0] * row(0)[i];
            for k in 1..SPAN {
                sums[i] += weights[k] * row(k)[i];
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn it_gives_the_literal_convolution() {
        let (weights, input, mut found) = (noise(1, TAPS * 9 * 60, 1.0), noise(2, 90 * 9, 1.0), Vec::new());
        let weight = |tap: usize, input: usize, output: usize| weights[(tap * 9 + input) * 60 + output];
        Winograd::new(9, 60, weight).unwrap().apply(input.as_chunks::<9>().0, |rows| found.extend(*rows));
        assert_eq!(found.len(), 84);
        for (row, output) in (0..84).flat_map(|row| (0..60).map(move |output| (row, output))) {
            let literal: f32 = (0..TAPS * 9).map(|k| input[9 * row + k] * weight(k / 9, k % 9, output)).sum();
            assert_close(found[row][output], literal, 2e-4);
        }
    }
}
