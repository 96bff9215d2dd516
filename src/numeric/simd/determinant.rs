//! The determinant of a small symmetric matrix.
//!
//! This runs some 10⁵ times an hour, on matrices too small for a library's blocking to pay.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

/// The size for a frame of cepstra, which has code of its own, and the vectors in one of its rows.
const COMMON: usize = 20;
const VECTORS: usize = COMMON / 4;

/// The log determinant of a `size` × `size` matrix, stored by rows and overwritten, if it is positive definite.
pub fn log_determinant(matrix: &mut [f64], size: usize) -> Option<f64> {
    if size == COMMON {
        dispatch!(Level::new(), simd => eliminate_common(simd, &mut matrix.as_chunks_mut().0[..COMMON]));
    } else {
        eliminate(matrix, size);
    }
    let (mut log, mut product) = (0.0, 1.0);
    for &pivot in matrix.iter().step_by(size + 1) {
        product *= Some(pivot).filter(|&pivot| pivot > 0.0)?;
        if !(1e-100..1e100).contains(&product) {
            (log, product) = (log + product.ln(), 1.0);
        }
    }
    Some(log + product.ln())
}

/// Gaussian elimination, which leaves the pivots on the diagonal.
fn eliminate(matrix: &mut [f64], size: usize) {
    for k in 0..size {
        let (row, below) = matrix[k * size..].split_at_mut(size);
        for (other, i) in below.chunks_exact_mut(size).zip(k + 1..) {
            let factor = row[i] / row[k];
            other[i..].iter_mut().zip(&row[i..]).for_each(|(other, value)| *other -= factor * value);
        }
    }
}

#[inline(always)]
fn eliminate_common<S: Simd>(simd: S, rows: &mut [[f64; COMMON]]) {
    let reciprocals = &mut [0.0; COMMON];
    four_rows::<S, 0>(simd, rows, reciprocals);
    four_rows::<S, 1>(simd, rows, reciprocals);
    four_rows::<S, 2>(simd, rows, reciprocals);
    four_rows::<S, 3>(simd, rows, reciprocals);
    four_rows::<S, 4>(simd, rows, reciprocals);
}

/// Holds the rows of a `BAND` in registers, from the diagonal on, and takes out all rows above them.
#[inline(always)]
fn four_rows<S: Simd, const BAND: usize>(simd: S, rows: &mut [[f64; COMMON]], reciprocals: &mut [f64; COMMON]) {
    let mut band = [[f64x4::splat(simd, 0.0); VECTORS]; 4];
    for r in 0..4 {
        for v in BAND..VECTORS {
            band[r][v] = f64x4::from_slice(simd, &rows[4 * BAND + r][4 * v..][..4]);
        }
    }
    for k in 0..4 * BAND {
        take_out::<S, BAND>(simd, &mut band, &rows[k], reciprocals[k], 0);
    }
    for r in 0..4 {
        let k = 4 * BAND + r;
        for v in BAND..VECTORS {
            band[r][v].store_slice(&mut rows[k][4 * v..][..4]);
        }
        reciprocals[k] = 1.0 / rows[k][k];
        take_out::<S, BAND>(simd, &mut band, &rows[k], reciprocals[k], r + 1);
    }
}

#[inline(always)]
fn take_out<S: Simd, const BAND: usize>(
    simd: S,
    band: &mut [[f64x4<S>; VECTORS]; 4],
    above: &[f64; COMMON],
    reciprocal: f64,
    first: usize,
) {
    for r in first..4 {
        let factor = f64x4::splat(simd, -above[4 * BAND + r] * reciprocal);
        for v in BAND..VECTORS {
            band[r][v] = factor.mul_add(f64x4::from_slice(simd, &above[4 * v..][..4]), band[r][v]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::svd;
    use crate::testing::{assert_close, normal};

    #[test]
    fn it_is_the_sum_of_log_singular_values() {
        for (size, scale) in [(1, 1.0), (7, 1e-40), (COMMON, 1.0), (COMMON, 1e40), (33, 1.0)] {
            let x = normal(4, 50, size);
            let mut a = x.t().dot(&x) * scale;
            let found = |a: &ndarray::Array2<f64>| log_determinant(&mut a.iter().copied().collect::<Vec<_>>(), size);
            assert_close(found(&a).unwrap(), svd(a.view()).unwrap().values.ln().sum(), 1e-8);
            a[(size / 2, size / 2)] = 0.0;
            assert_eq!(found(&a), None);
        }
    }
}
