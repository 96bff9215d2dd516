//! Linear regression on any basis, y = Φw + noise, with polynomials as the usual case.
//!
//! One SVD of Φ serves every fit. In its basis the weights decouple, and the normal equations never arise.

mod bayesian;
mod least_squares;
mod variational;

use crate::linalg::svd;
use crate::{Error, Result};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

/// The design matrix of a polynomial: a row of 1, x, x², … for each x.
pub fn monomials(x: &[f64], degree: usize) -> Array2<f64> {
    Array2::from_shape_fn((x.len(), degree + 1), |(i, power)| x[i].powi(power as i32))
}

/// A design matrix with its targets, factorised and ready to fit.
#[derive(Debug, Clone)]
pub struct LinearModel {
    /// The singular values that are not zero to rounding, and for each its right vector and uᵀy.
    values: Array1<f64>,
    directions: Array2<f64>,
    projections: Array1<f64>,
    /// The sum of squares that no weights can explain. It is exactly 0 for a perfect fit.
    residual: f64,
    observations: usize,
}

impl LinearModel {
    /// Takes a row of `design` for each target.
    ///
    /// # Errors
    /// If the sizes differ, there are no rows or columns, or a number is not finite.
    pub fn new(design: ArrayView2<f64>, targets: &[f64]) -> Result<Self> {
        let (rows, columns) = design.dim();
        if rows != targets.len() || design.is_empty() {
            return Err(Error::Invalid(format!(
                "a {rows} × {columns} design cannot fit {} targets; give a row for each",
                targets.len()
            )));
        }
        let unusable = || {
            Error::Invalid(
                "the data hold a number that is not finite, or too large to square; rescale or drop it".into(),
            )
        };
        if !design.iter().chain(targets).all(|value| value.abs() < 1e150) {
            return Err(unusable());
        }
        let (svd, targets) = (svd(design).ok_or_else(unusable)?, ArrayView1::from(targets));
        let rank = svd.values.iter().take_while(|&&value| value > 4.0 * f64::EPSILON * svd.values[0]).count();
        let u = svd.u.slice(ndarray::s![.., ..rank]);
        let projections = u.t().dot(&targets);
        let residual = (&targets - &u.dot(&projections)).pow2().sum();
        Ok(Self {
            values: svd.values.slice_move(ndarray::s![..rank]),
            directions: svd.vt.slice_move(ndarray::s![..rank, ..]),
            projections,
            residual: if residual > 1e-24 * targets.dot(&targets) { residual } else { 0.0 },
            observations: rows,
        })
    }

    fn parameters(&self) -> usize {
        self.directions.ncols()
    }

    /// The minimiser of ‖y − Φw‖² + λ‖w‖², in the basis of the right singular vectors.
    fn coordinates(&self, penalty: f64) -> Array1<f64> {
        &self.values * &self.projections / (self.values.pow2() + penalty)
    }

    /// ‖y − Φw‖² at that minimiser.
    fn squared_error(&self, penalty: f64) -> f64 {
        self.residual + (&self.projections * penalty / (self.values.pow2() + penalty)).pow2().sum()
    }
}

fn check_precision(name: &str, value: f64) -> Result<f64> {
    crate::error::check_range(name, value, 1e-100..=1e100)
}

#[cfg(test)]
mod tests;
