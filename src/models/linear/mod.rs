//! Linear regression on any basis, y = Φw + noise, with polynomials as the usual case.
//!
//! One SVD of Φ serves every fit. In its basis the weights decouple, and the normal equations never arise.

mod bayesian;
mod learners;
mod point;
mod spectrum;
mod variational;

pub use bayesian::Bayesian;
pub use learners::Estimator;
pub use point::PointFit;
pub use variational::Variational;

use super::{check_data, check_rows};
use crate::{Error, Result};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use spectrum::Spectrum;

/// The row of a polynomial's design matrix for one `x`: 1, x, x², …
pub fn monomials(x: f64, degree: usize) -> Vec<f64> {
    (0..=degree).map(|power| x.powi(power as i32)).collect()
}

/// A design matrix Φ with its targets y, factorised and ready to fit.
#[derive(Debug, Clone)]
pub struct LinearModel {
    design: Array2<f64>,
    targets: Array1<f64>,
    /// The left singular vectors, [rows, rank].
    u: Array2<f64>,
    spectrum: Spectrum,
}

impl LinearModel {
    /// # Errors
    /// If there are no rows or columns, a number is not finite, or there is not one target for each row.
    pub fn new(design: ArrayView2<f64>, targets: &[f64]) -> Result<Self> {
        let targets = ArrayView1::from(targets);
        check_rows(design.nrows(), targets.len())
            .and(check_data(design))
            .and(check_data(targets.insert_axis(Axis(1))))?;
        let failed = || Error::invalid("the design matrix could not be factorised", "rescale its columns");
        let (u, spectrum) = Spectrum::of(design, targets).ok_or_else(failed)?;
        Ok(Self { design: design.to_owned(), targets: targets.to_owned(), u, spectrum })
    }

    /// The [`monomials`] of `x` up to `degree`. They are well conditioned only for x within about ±1, so map it there.
    ///
    /// # Errors
    /// As for [`LinearModel::new`], or if the degree is above 30, where double precision has nothing left.
    pub fn polynomial(x: &[f64], y: &[f64], degree: usize) -> Result<Self> {
        let columns = crate::error::check_range("the degree", degree, 0..=30)? + 1;
        Self::new(Array2::from_shape_fn((x.len(), columns), |(row, power)| x[row].powi(power as i32)).view(), y)
    }
}

fn check_precision(name: &str, value: f64) -> Result<f64> {
    crate::error::check_range(name, value, 1e-100..=1e100)
}

#[cfg(test)]
mod tests;
