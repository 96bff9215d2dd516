//! Models to select among: each takes data and gives a fit.
//!
//! Each reports to [`selection`](crate::selection) through its public traits, as yours can.
//!
//! ```
//! use whospoke::models::LinearModel;
//! use whospoke::selection::{Criterion, best};
//!
//! let x: Vec<f64> = (0..40).map(|i| f64::from(i) / 39.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| 4.0 * x * (1.0 - x) + 0.05 * (1000.0 * x).sin()).collect();
//! let mut scores = Vec::new();
//! for degree in 0..7 {
//!     scores.push(Criterion::Bic.score(&LinearModel::polynomial(&x, &y, degree)?.least_squares()));
//! }
//! assert_eq!(best(&scores), Some(2));
//! # Ok::<(), whospoke::Error>(())
//! ```
//!
//! Matrices are those of [`ndarray`], with a row for each observation.

mod components;
mod gaussian;
pub(crate) mod hmm;
mod linear;
mod mixture;
pub(crate) mod moments;
mod radius;
mod svm;

pub use gaussian::Gaussian;
pub use linear::{Bayesian, Estimator, LinearModel, PointFit, Variational, monomials};
pub use mixture::Mixture;
pub use moments::NormalInverseWishart;
pub use radius::Regulariser;
pub use svm::{Svm, SvmFit};

use crate::{Error, Result};

/// Checks that there is a `matrix`, and that its numbers can be squared.
fn check_data(matrix: ndarray::ArrayView2<f64>) -> Result<()> {
    if matrix.is_empty() {
        return Err(Error::invalid("the data are empty", "give at least one row and one column"));
    }
    matrix.indexed_iter().find(|(_, value)| value.is_nan() || value.abs() > 1e100).map_or(
        Ok(()),
        |((row, column), value)| {
            Err(Error::invalid(
                format!("row {row}, column {column} of the data is {value:e}"),
                "drop it, or rescale to under 1e100",
            ))
        },
    )
}

fn check_rows(rows: usize, targets: usize) -> Result<()> {
    let message =
        || Error::invalid(format!("there are {rows} rows and {targets} targets"), "give one target for each row");
    (rows == targets).then_some(()).ok_or_else(message)
}
