//! The few factorisations that we need: in pure Rust, or by LAPACK under the feature `lapack`.

use crate::simd::vectorised;
use ndarray::{Array1, Array2, ArrayView2};

pub use backend::inverse;

/// The thin decomposition `u · diag(values) · vt`, with the largest value first.
#[derive(Debug, Clone)]
pub struct Svd {
    pub u: Array2<f64>,
    pub values: Array1<f64>,
    pub vt: Array2<f64>,
}

/// A matrix without rows has no singular values, which neither backend allows.
pub fn svd(a: ArrayView2<f64>) -> Option<Svd> {
    let empty =
        || Svd { u: Array2::zeros((a.nrows(), 0)), values: Array1::zeros(0), vt: Array2::zeros((0, a.ncols())) };
    if a.is_empty() { Some(empty()) } else { backend::svd(a) }
}

#[cfg(not(feature = "lapack"))]
mod backend {
    use super::{Array2, ArrayView2, Svd};
    use nalgebra::DMatrix;

    fn import(a: ArrayView2<f64>) -> DMatrix<f64> {
        DMatrix::from_fn(a.nrows(), a.ncols(), |i, j| a[(i, j)])
    }

    fn export(a: &DMatrix<f64>) -> Array2<f64> {
        Array2::from_shape_fn(a.shape(), |index| a[index])
    }

    pub fn svd(a: ArrayView2<f64>) -> Option<Svd> {
        let svd = import(a).try_svd(true, true, 5.0 * f64::EPSILON, 10_000)?;
        Some(Svd { u: export(&svd.u?), values: svd.singular_values.iter().copied().collect(), vt: export(&svd.v_t?) })
    }

    /// The inverse of a symmetric matrix, if it is positive definite.
    pub fn inverse(a: ArrayView2<f64>) -> Option<Array2<f64>> {
        Some(export(&import(a).cholesky()?.inverse()))
    }
}

#[cfg(feature = "lapack")]
mod backend {
    use super::{Array2, ArrayView2, Svd};
    use ndarray_linalg::{InverseC, JobSvd, SVDDC};

    pub fn svd(a: ArrayView2<f64>) -> Option<Svd> {
        let (u, values, vt) = a.to_owned().svddc(JobSvd::Some).ok()?;
        Some(Svd { u: u?, values, vt: vt? })
    }

    /// The inverse of a symmetric matrix, if it is positive definite.
    pub fn inverse(a: ArrayView2<f64>) -> Option<Array2<f64>> {
        a.to_owned().invc().ok()
    }
}

/// The log determinant of a symmetric `size` × `size` matrix, stored by rows and overwritten, if it is positive definite.
///
/// This runs some 10⁵ times an hour on matrices too small for a library's blocking to pay.
pub fn log_determinant(matrix: &mut [f64], size: usize) -> Option<f64> {
    // With the size known, the loops unroll. This is the size for a frame of cepstra.
    const COMMON: usize = 20;
    vectorised!(if size == COMMON { eliminate(matrix, COMMON) } else { eliminate(matrix, size) })
}

#[inline(always)]
fn eliminate(matrix: &mut [f64], size: usize) -> Option<f64> {
    let (mut log, mut product) = (0.0, 1.0);
    let mut rest = &mut matrix[..size * size];
    for k in 0..size {
        let (row, below) = rest.split_at_mut(size);
        let pivot = row[k];
        if pivot.is_nan() || pivot <= 0.0 {
            return None;
        }
        product *= pivot;
        if !(1e-100..1e100).contains(&product) {
            (log, product) = (log + product.ln(), 1.0);
        }
        let reciprocal = 1.0 / pivot;
        for (i, other) in below.chunks_exact_mut(size).enumerate() {
            let factor = row[k + 1 + i] * reciprocal;
            for j in 0..size {
                other[j] -= factor * row[j];
            }
        }
        rest = below;
    }
    Some(log + product.ln())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, normal};
    use ndarray::array;

    #[test]
    fn svd_rebuilds_tall_and_wide_matrices() {
        for (rows, columns) in [(9, 4), (4, 9), (1, 1)] {
            let a = normal(3, rows, columns);
            let Svd { u, values, vt } = svd(a.view()).unwrap();
            assert!(values.iter().is_sorted_by(|a, b| a >= b));
            (&u * &values).dot(&vt).iter().zip(&a).for_each(|(&x, &y)| assert_close(x, y, 1e-12));
        }
    }

    #[test]
    fn inverse_needs_a_positive_definite_matrix() {
        let found = inverse(array![[2.0, 1.0], [1.0, 1.0]].view()).unwrap();
        found.iter().zip([1.0, -1.0, -1.0, 2.0]).for_each(|(&x, y)| assert_close(x, y, 1e-12));
        assert_eq!(inverse(array![[1.0, 2.0], [2.0, 1.0]].view()), None);
    }

    #[test]
    fn log_determinant_is_the_sum_of_log_singular_values() {
        for (size, scale) in [(1, 1.0), (7, 1e-40), (20, 1e40), (33, 1.0)] {
            let x = normal(4, 50, size);
            let a = x.t().dot(&x) * scale;
            let expected = svd(a.view()).unwrap().values.ln().sum();
            assert_close(log_determinant(&mut a.iter().copied().collect::<Vec<_>>(), size).unwrap(), expected, 1e-8);
        }
        assert_eq!(log_determinant(&mut [1.0, 2.0, 2.0, 1.0], 2), None);
    }
}
