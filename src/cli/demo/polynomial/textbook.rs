//! The two views that give the textbook's picture (Bishop 2006, sections 1.1 and 3.5).
//!
//! Many points hide overfitting, so one view takes few. Monomials on [0, 1] are nearly collinear, so a spare one costs
//! almost no evidence, and the other view takes an orthogonal basis.

use super::{Data, Options};
use crate::Result;
use crate::models::{LinearModel, PointFit};
use crate::selection::{Criterion, best, posterior};
use ndarray::Array2;

/// As many as degree 9 has weights, so that it passes through them all.
const FEW_POINTS: usize = 10;

/// The evidence of each degree, with Legendre polynomials as the basis.
#[derive(serde::Serialize)]
pub struct Orthogonal {
    pub evidence: Vec<Option<f64>>,
    pub posterior: Option<Vec<f64>>,
    pub selected: Option<usize>,
}

impl Orthogonal {
    pub fn new(data: &Data, max_degree: usize, alpha: Option<f64>, beta: Option<f64>) -> Result<Self> {
        let rows: Vec<Vec<f64>> = data.x.iter().map(|&x| legendre(x, max_degree)).collect();
        let of_degree = |degree: usize| {
            let design = Array2::from_shape_fn((rows.len(), degree + 1), |(row, column)| rows[row][column]);
            let fit = LinearModel::new(design.view(), &data.y)?.empirical_bayes(alpha, beta)?;
            Ok(Criterion::Evidence.score(&fit))
        };
        let evidence: Vec<Option<f64>> = (0..=max_degree).map(of_degree).collect::<Result<_>>()?;
        Ok(Self { posterior: posterior(&evidence), selected: best(&evidence), evidence })
    }
}

/// The same sine on few points, with half the noise: under all of it, they would hardly tell a cubic from a line.
pub struct SmallSample {
    pub data: Data,
    /// By least squares, for each degree.
    pub fits: Vec<PointFit>,
    /// The expected squared error of each fit on a new point.
    pub test_errors: Vec<Option<f64>>,
    pub orthogonal: Orthogonal,
}

impl SmallSample {
    pub fn new(noise: f64, options: &Options) -> Result<Self> {
        let (data, max_degree) =
            (Data::sine(FEW_POINTS, noise / 2.0, options.seed)?, options.max_degree.min(FEW_POINTS - 1));
        let fit = |degree: usize| Ok(LinearModel::polynomial(&data.x, &data.y, degree)?.least_squares());
        let fits: Vec<PointFit> = (0..=max_degree).map(fit).collect::<Result<_>>()?;
        let test_errors = fits.iter().map(|fit| data.true_risk(fit)).collect();
        Ok(Self { orthogonal: Orthogonal::new(&data, max_degree, None, None)?, data, fits, test_errors })
    }
}

/// The Legendre polynomials up to `degree`, scaled to be orthonormal on [0, 1], by Bonnet's recurrence.
fn legendre(x: f64, degree: usize) -> Vec<f64> {
    let (t, mut previous, mut current) = (2.0 * x - 1.0, 0.0, 1.0);
    let next = |n: f64| {
        let value = current * (2.0 * n + 1.0).sqrt();
        (previous, current) = (current, ((2.0 * n + 1.0) * t * current - n * previous) / (n + 1.0));
        value
    };
    (0..=degree).map(|n| n as f64).map(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_basis_matches_its_closed_forms_and_is_orthonormal() {
        let (t, found) = (2.0 * 0.3 - 1.0, legendre(0.3, 3));
        let plain: [f64; 4] = [1.0, t, (3.0 * t * t - 1.0) / 2.0, (5.0 * t * t * t - 3.0 * t) / 2.0];
        assert!((0..4).all(|n| (found[n] - plain[n] * (2.0 * n as f64 + 1.0).sqrt()).abs() < 1e-12), "{found:?}");

        let rows: Vec<Vec<f64>> = (0..5000).map(|i| legendre((f64::from(i) + 0.5) / 5000.0, 9)).collect();
        for (a, b) in (0..10).flat_map(|a| (0..10).map(move |b| (a, b))) {
            let integral = rows.iter().map(|row| row[a] * row[b]).sum::<f64>() / 5000.0;
            assert!((integral - f64::from(a == b)).abs() < 1e-3, "{a} {b} {integral}");
        }
    }
}
