//! A bidirectional LSTM, with its weights as ONNX lays them out.

use crate::numeric::simd::{Matrix, exp2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::f32::consts::LOG2_E;

const HIDDEN: usize = 128;
/// Input, output, forget and cell.
type Gates = [[f32; HIDDEN]; 4];
const COLUMNS: usize = 4 * HIDDEN;
/// The steps whose inputs are multiplied together.
const STEPS: usize = 16;

pub struct Lstm {
    width: usize,
    /// Forwards and backwards: the maps to the gates from the input, and from the last output.
    directions: [[Matrix; 2]; 2],
}

impl Lstm {
    /// The weights are [directions, gates, inputs], and each direction has two sets of biases.
    pub fn new(input: &[f32], recurrent: &[f32], biases: &[f32]) -> Self {
        let matrix = |weights: &[f32], direction: usize, set: usize| {
            let width = weights.len() / (2 * COLUMNS);
            Matrix::new(width, COLUMNS, |k, gate| weights[(direction * COLUMNS + gate) * width + k])
                .with_bias(|gate| biases[(2 * direction + set) * COLUMNS + gate])
        };
        let directions = [0, 1].map(|direction| [matrix(input, direction, 0), matrix(recurrent, direction, 1)]);
        Self { width: input.len() / (2 * COLUMNS), directions }
    }

    /// From [steps, count, width] to [steps, count, the outputs of both directions].
    pub fn apply(&self, input: &[f32], count: usize, output: &mut Vec<f32>) {
        let steps = input.len() / (count * self.width);
        output.resize(steps * count * 2 * HIDDEN, 0.0);
        let output = output.as_chunks_mut().0.as_chunks_mut::<2>().0;
        let (mut ahead, mut gates) = (vec![[[0.0; HIDDEN]; 4]; STEPS * count], vec![[[0.0; HIDDEN]; 4]; count]);
        for (direction, [from_input, from_last]) in self.directions.iter().enumerate() {
            let (mut last, mut cells, mut held) = (vec![[0.0; HIDDEN]; count], vec![[0.0; HIDDEN]; count], None);
            for step in (0..steps).map(|step| if direction == 0 { step } else { steps - 1 - step }) {
                let first = step / STEPS * STEPS;
                if held.replace(first) != Some(first) {
                    let ahead = ahead[..STEPS.min(steps - first) * count].as_flattened_mut().as_flattened_mut();
                    from_input.apply(&input[first * count * self.width..], self.width, ahead);
                }
                from_last.apply(last.as_flattened(), HIDDEN, gates.as_flattened_mut().as_flattened_mut());
                dispatch!(Level::new(), simd => for row in 0..count {
                    advance(simd, [&ahead[(step - first) * count + row], &gates[row]], &mut cells[row], &mut last[row]);
                    output[step * count + row][direction] = last[row];
                });
            }
        }
    }
}

/// The gates are the sum of the two `parts`.
#[inline(always)]
fn advance<S: Simd>(simd: S, parts: [&Gates; 2], cells: &mut [f32; HIDDEN], output: &mut [f32; HIDDEN]) {
    for (i, cells) in cells.as_chunks_mut().0.iter_mut().enumerate() {
        let kept = f32x16::simd_from(simd, *cells) / (falling(gate(simd, parts, 2, i), 1.0) + 1.0);
        *cells = (kept + gated(gate(simd, parts, 0, i), gate(simd, parts, 3, i))).into();
    }
    for (i, (output, cells)) in output.as_chunks_mut().0.iter_mut().zip(cells.as_chunks().0).enumerate() {
        *output = gated(gate(simd, parts, 1, i), f32x16::simd_from(simd, *cells)).into();
    }
}

#[inline(always)]
fn gate<S: Simd>(simd: S, [a, b]: [&Gates; 2], kind: usize, vector: usize) -> f32x16<S> {
    f32x16::simd_from(simd, a[kind].as_chunks().0[vector]) + f32x16::simd_from(simd, b[kind].as_chunks().0[vector])
}

/// e to the power of −`rate`·x, as far as a product of two stays finite and normal.
#[inline(always)]
fn falling<S: Simd>(x: f32x16<S>, rate: f32) -> f32x16<S> {
    exp2((x * (-rate * LOG2_E)).max(-40.0).min(40.0))
}

/// The sigmoid of `gate` times the tanh of `value`, in one division.
#[inline(always)]
fn gated<S: Simd>(gate: f32x16<S>, value: f32x16<S>) -> f32x16<S> {
    let twice = falling(value, 2.0);
    (1.0 - twice) / ((twice + 1.0) * (falling(gate, 1.0) + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn both_directions_follow_the_literal_equations() {
        let (w, r, b) =
            (noise(1, 2 * COLUMNS * 3, 1.0), noise(2, 2 * COLUMNS * HIDDEN, 0.1), noise(3, 4 * COLUMNS, 0.5));
        let input = noise(4, 20 * 2 * 3, 1.0);
        let mut found = Vec::new();
        Lstm::new(&w, &r, &b).apply(&input, 2, &mut found);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let logistic = |x: f32| 1.0 / (1.0 + (-x).exp());
        for (d, steps) in [Vec::from_iter(0..20), Vec::from_iter((0..20).rev())].into_iter().enumerate() {
            let (mut h, mut c) = ([0.0; HIDDEN], [0.0; HIDDEN]);
            for row in steps.into_iter().map(|step| 2 * step + 1) {
                let gate = |g: usize| {
                    let sums = dot(&input[3 * row..][..3], &w[3 * (d * COLUMNS + g)..])
                        + dot(&h, &r[HIDDEN * (d * COLUMNS + g)..]);
                    sums + b[2 * d * COLUMNS + g] + b[(2 * d + 1) * COLUMNS + g]
                };
                c = std::array::from_fn(|i| logistic(gate(256 + i)) * c[i] + logistic(gate(i)) * gate(384 + i).tanh());
                h = std::array::from_fn(|i| logistic(gate(128 + i)) * c[i].tanh());
                found[(2 * row + d) * HIDDEN..].iter().zip(h).for_each(|(&a, b)| assert_close(a, b, 1e-4));
            }
        }
    }
}
