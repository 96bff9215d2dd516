//! A regression problem in the basis of its design's singular vectors.

use crate::numeric::linalg::svd;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

#[derive(Debug, Clone)]
pub struct Spectrum {
    /// The singular values that are not zero to rounding, and for each its right vector and uᵀy.
    pub values: Array1<f64>,
    pub directions: Array2<f64>,
    pub projections: Array1<f64>,
    /// The sum of squares that no weights can explain. It is exactly 0 for a perfect fit.
    pub residual: f64,
    pub observations: usize,
}

impl Spectrum {
    /// With the left singular vectors.
    pub fn of(design: ArrayView2<f64>, targets: ArrayView1<f64>) -> Option<(Array2<f64>, Self)> {
        let svd = svd(design)?;
        let rank = svd.values.iter().take_while(|&&value| value > 16.0 * f64::EPSILON * svd.values[0]).count();
        let u = svd.u.slice_move(s![.., ..rank]);
        let projections = targets.dot(&u);
        let residual = (&targets - &u.dot(&projections)).pow2().sum();
        let residual = if residual > 1e-24 * targets.dot(&targets) { residual } else { 0.0 };
        let (values, directions) = (svd.values.slice_move(s![..rank]), svd.vt.slice_move(s![..rank, ..]));
        Some((u, Self { values, directions, projections, residual, observations: targets.len() }))
    }

    pub fn parameters(&self) -> usize {
        self.directions.ncols()
    }

    /// The directions of weight space about which the data say nothing.
    pub fn free(&self) -> usize {
        self.parameters() - self.values.len()
    }

    /// The minimiser of ‖y − Φw‖² + λ‖w‖², along each direction.
    fn coordinates(&self, penalty: f64) -> Array1<f64> {
        &self.values * &self.projections / (self.values.pow2() + penalty)
    }

    pub fn weights(&self, penalty: f64) -> Vec<f64> {
        self.coordinates(penalty).dot(&self.directions).to_vec()
    }

    /// ‖w‖² at that minimiser.
    pub fn squared_norm(&self, penalty: f64) -> f64 {
        self.coordinates(penalty).pow2().sum()
    }

    /// ‖y − Φw‖² there.
    pub fn squared_error(&self, penalty: f64) -> f64 {
        self.residual + (&self.projections * penalty / (self.values.pow2() + penalty)).pow2().sum()
    }

    /// How much of the data each direction keeps: s² / (s² + λ).
    pub fn shrinkage(&self, penalty: f64) -> Array1<f64> {
        self.values.mapv(|value| value * value / (value * value + penalty))
    }
}
