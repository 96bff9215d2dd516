//! A regression problem in the basis of its design's singular vectors.

use crate::numeric::linalg::svd;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, aview1, s};

const BLOCK: usize = 1024;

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

    /// Of these `rows` alone. A block at a time, they are folded into a triangle with the same sums of squares and
    /// products, so that the SVD is small and the work stays in the cache.
    pub fn of_rows(design: ArrayView2<f64>, targets: ArrayView1<f64>, rows: &[usize]) -> Option<Self> {
        let width = design.ncols();
        // The columns of the design, and then the targets.
        let mut columns: Vec<Vec<f64>> = vec![Vec::new(); width + 1];
        for block in rows.chunks(BLOCK) {
            if columns[0].len() > columns.len() {
                triangulate(&mut columns);
            }
            for &row in block {
                let values = design.row(row).into_iter().chain([&targets[row]]);
                columns.iter_mut().zip(values).for_each(|(column, &value)| column.push(value));
            }
        }
        let folded = Array2::from_shape_fn((columns[0].len(), width), |(row, column)| columns[column][row]);
        Some(Self { observations: rows.len(), ..Self::of(folded.view(), aview1(&columns[width]))?.1 })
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

/// Leaves the R of their QR factorisation, by modified Gram-Schmidt.
fn triangulate(columns: &mut [Vec<f64>]) {
    let mut triangle = vec![vec![0.0; columns.len()]; columns.len()];
    for k in 0..columns.len() {
        let pivot = Array1::from(std::mem::take(&mut columns[k]));
        let length = pivot.dot(&pivot).sqrt();
        triangle[k][k] = length;
        let pivot = pivot / length.max(f64::MIN_POSITIVE);
        for (later, own) in columns.iter_mut().zip(&mut triangle).skip(k + 1) {
            own[k] = pivot.dot(&aview1(later));
            ndarray::aview_mut1(later).scaled_add(-own[k], &pivot);
        }
    }
    columns.swap_with_slice(&mut triangle);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, normal};
    use ndarray::Axis;

    #[test]
    fn folded_rows_have_the_spectrum_of_the_rows() {
        let (mut design, targets) = (normal(0, 5000, 4), normal(1, 5000, 1));
        design.column_mut(1).fill(0.0);
        let (targets, rows) = (targets.column(0), Vec::from_iter((0..5000).rev().step_by(2)));
        let folded = Spectrum::of_rows(design.view(), targets, &rows).unwrap();
        let (_, whole) =
            Spectrum::of(design.select(Axis(0), &rows).view(), targets.select(Axis(0), &rows).view()).unwrap();
        assert_eq!((folded.free(), folded.observations), (1, 2500));
        assert_close(folded.residual, whole.residual, 1e-8);
        folded.weights(3.0).into_iter().zip(whole.weights(3.0)).for_each(|(a, b)| assert_close(a, b, 1e-12));
    }
}
