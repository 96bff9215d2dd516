//! The few factorisations that we need: in pure Rust, or by LAPACK under the feature `lapack`.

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
}
