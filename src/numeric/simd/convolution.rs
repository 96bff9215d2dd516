//! A layer of the network as a matrix product, in 16-bit integers where those are faster.

use super::cell::{Pair, pair, pairs_are_fast};
use super::math::{largest_magnitude, rounded};
use super::matrix::{Matrix, Place};
use super::vectorised;
use std::cell::RefCell;

/// The integer that the largest input becomes. The weights get the other bits of a 32-bit sum.
const LARGEST_INPUT: f32 = 4095.0;
/// Stands in for the size of all zeros, by which we would divide.
const TINY: f32 = 1e-10;

thread_local! {
    /// Kept between calls, since the allocator would give their pages back to the system each time.
    static SCRATCH: RefCell<(Vec<Pair>, Vec<Place>)> = RefCell::default();
}

pub enum Convolution {
    Floats(Matrix),
    Pairs(Matrix<Pair>),
}

impl Convolution {
    /// As [`Matrix::with_taps`], with outputs clipped to `bounds`. `width` is even.
    pub fn new(
        shape: [usize; 3],
        weight: impl Fn(usize, usize) -> f32,
        bias: impl Fn(usize) -> f32,
        bounds: [f32; 2],
    ) -> Self {
        let [taps, width, columns] = shape;
        if pairs_are_fast() {
            Self::Pairs(quantised(shape, weight).with_bias(bias).with_bounds(bounds))
        } else {
            Self::Floats(Matrix::with_taps(taps, width, columns, weight).with_bias(bias).with_bounds(bounds))
        }
    }

    /// As [`Matrix::apply_taps`], for rows and taps that begin at even places.
    pub fn apply(&self, input: &[f32], places: impl Iterator<Item = Place>, tap_stride: usize, output: &mut [f32]) {
        SCRATCH.with_borrow_mut(|(pairs, listed)| {
            listed.clear();
            match self {
                Self::Floats(matrix) => {
                    places.for_each(|place| listed.push(place));
                    matrix.apply_taps(input, 1.0, listed, tap_stride, output);
                }
                Self::Pairs(matrix) => {
                    pairs.resize(pairs.len().max(input.len() / 2), 0);
                    let pairs = &mut pairs[..input.len() / 2];
                    let unit = vectorised!(fill_pairs(input, pairs));
                    places.for_each(|(source, target)| listed.push((source / 2, target)));
                    matrix.apply_taps(pairs, unit, listed, tap_stride / 2, output);
                }
            }
        });
    }
}

fn quantised([taps, width, columns]: [usize; 3], weight: impl Fn(usize, usize) -> f32) -> Matrix<Pair> {
    let inputs = taps * width;
    // No input can overflow a column's sum, even if every weight is rounded away from zero.
    let budget = i32::MAX as f32 / LARGEST_INPUT - inputs as f32;
    let mut sizes = vec![(0.0, TINY); columns];
    for input in 0..inputs {
        for (column, (total, largest)) in sizes.iter_mut().enumerate() {
            let size = weight(input, column).abs();
            (*total, *largest) = (*total + size, largest.max(size));
        }
    }
    let unit = |(total, largest): (f32, f32)| (total / budget).max(largest / f32::from(i16::MAX));
    let units: Vec<f32> = sizes.into_iter().map(unit).collect();
    let whole = |input: usize, column: usize| rounded(weight(input, column) / units[column]);
    Matrix::with_taps(taps, width / 2, columns, |k, column| pair(whole(2 * k, column), whole(2 * k + 1, column)))
        .with_units(|column| units[column])
}

/// Writes the input as integers, and gives what 1 is worth among them.
#[inline(always)]
fn fill_pairs(input: &[f32], pairs: &mut [Pair]) -> f32 {
    let largest = largest_magnitude(input).max(TINY);
    let (scale, input) = (LARGEST_INPUT / largest, input.as_chunks::<2>().0);
    let pairs = &mut pairs[..input.len()];
    for i in 0..input.len() {
        pairs[i] = pair(rounded(input[i][0] * scale), rounded(input[i][1] * scale));
    }
    largest / LARGEST_INPUT
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(40))]
        #[test]
        fn integers_give_the_literal_product_at_any_scale(
            taps in 1..4usize, pairs in 1..90usize, columns in 1..40usize, decade in -6..6i32,
        ) {
            let (width, size) = (2 * pairs, 10f32.powi(decade));
            let (input, weights) = (noise(1, 640, 1.0), noise(2, taps * width * columns, 1.0));
            let scaled: Vec<f32> = input.iter().map(|x| x * size).collect();
            let weight = |k: usize, column: usize| weights[k * columns + column];
            let mut output = vec![f32::NAN; 3 * columns];
            let places = (0..3).map(|row| (6 * row, columns * row));
            Convolution::Pairs(quantised([taps, width, columns], weight)).apply(&scaled, places, 200, &mut output);
            for (i, found) in output.iter().enumerate() {
                let term = |k: usize| input[6 * (i / columns) + k / width * 200 + k % width] * weight(k, i % columns);
                let literal: f32 = (0..taps * width).map(term).sum();
                assert_close(found / size, literal, 0.002 * ((taps * width) as f64).sqrt());
            }
        }
    }

    #[test]
    fn the_largest_sum_and_silence_come_out_right() {
        let convolution = Convolution::Pairs(quantised([1, 512, 3], |_, column| [0.7, -0.7, 0.0][column]));
        for level in [3.0, -3.0, 0.0] {
            let mut output = [f32::NAN; 3];
            convolution.apply(&[level; 512], [(0, 0)].into_iter(), 0, &mut output);
            for (found, weight) in output.into_iter().zip([0.7, -0.7, 0.0]) {
                assert_close(found, 512.0 * level * weight, 1.0);
            }
        }
    }
}
