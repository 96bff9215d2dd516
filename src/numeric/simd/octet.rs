//! Eight products of bytes for each of two rows and two columns at once, on ARM's `i8mm`.

use super::dot::Matrices;
use fearless_simd::{i32x16, prelude::*};

/// Eight signed bytes for each of 16 columns, in pairs of columns.
pub type Octets = [[[i8; 8]; 2]; 8];

/// The rows of a tile, whose sums fill three quarters of the registers.
pub const ROWS: usize = 6;

/// From two quads for each column.
pub fn joined(first: &[i8; 64], second: &[i8; 64]) -> Octets {
    let column = |column: usize| std::array::from_fn(|i| [first, second][i / 4][4 * column + i % 4]);
    std::array::from_fn(|pair| [column(2 * pair), column(2 * pair + 1)])
}

/// For each of the `rows`, the sum of its octets at the even `offsets` times their `weights`.
#[inline(always)]
pub fn sums<S: Simd>(matrices: Matrices, rows: &[&[u8]], offsets: &[u32], weights: &[Octets], all: &mut [i32x16<S>]) {
    let mut sums = [[[0; 4]; 8]; ROWS / 2];
    for (&[offset, _], weights) in offsets.as_chunks().0.iter().zip(weights) {
        let octet = |row: usize| rows[row][offset as usize..offset as usize + 8].as_chunks().0[0];
        let inputs = [[octet(0), octet(1)], [octet(2), octet(3)], [octet(4), octet(5)]];
        for pair in 0..8 {
            for i in 0..ROWS / 2 {
                sums[i][pair] = matrices.add(sums[i][pair], inputs[i], weights[pair]);
            }
        }
    }
    for row in 0..ROWS {
        let mut own = [0; 16];
        for column in 0..16 {
            own[column] = sums[row / 2][column / 2][row % 2 * 2 + column % 2];
        }
        all[row] = own.simd_into(all[row].simd);
    }
}
