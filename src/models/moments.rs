//! A Gaussian's sufficient statistics, and from them its maximised likelihood and its exact evidence.

use crate::numeric::linalg::inverse;
use crate::numeric::simd::{log_determinant, vectorised};
use crate::selection::{Fit, Likelihood};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use ndarray::{Array2, ArrayView1, ArrayView2};
use std::f64::consts::{PI, TAU};

/// Sufficient statistics: Σ z·zᵀ over the points z = (1, x), which holds the count, the sums and the products.
///
/// Its determinant is the count times that of the centred scatter, so no mean is ever subtracted.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    size: usize,
    sums: Vec<f64>,
}

impl Moments {
    pub fn empty(dimensions: usize) -> Self {
        Self { size: dimensions + 1, sums: vec![0.0; (dimensions + 1).pow(2)] }
    }

    /// Of `count` points with this mean and covariance.
    pub fn of(count: f64, mean: ArrayView1<f64>, covariance: ArrayView2<f64>) -> Self {
        let (size, z) = (mean.len() + 1, |i: usize| if i == 0 { 1.0 } else { mean[i - 1] });
        let sum =
            |(i, j): (usize, usize)| count * (z(i) * z(j) + if i * j > 0 { covariance[(i - 1, j - 1)] } else { 0.0 });
        Self { size, sums: (0..size * size).map(|k| sum((k / size, k % size))).collect() }
    }

    /// Becomes `earlier` with `sums` added, which were gathered in single precision in the same layout.
    pub(crate) fn continue_from(&mut self, earlier: &Self, sums: &[f32]) {
        vectorised!(for ((own, earlier), &sum) in self.sums.iter_mut().zip(&earlier.sums).zip(sums) {
            *own = f64::from(sum) + earlier;
        });
    }

    pub(crate) fn from_doubles(sums: Vec<f64>) -> Self {
        Self { size: sums.len().isqrt(), sums }
    }

    pub fn count(&self) -> f64 {
        self.sums[0]
    }

    pub fn dimensions(&self) -> usize {
        self.size - 1
    }

    /// With the other's points, each at this weight. A weight of −1 takes them out.
    pub fn plus(&self, other: &Self, weight: f64) -> Self {
        let sums = self.sums.iter().zip(&other.sums).map(|(own, other)| own + weight * other);
        Self { size: self.size, sums: vectorised!(sums.collect()) }
    }

    pub fn scaled(&self, weight: f64) -> Self {
        self.plus(self, weight - 1.0)
    }

    /// That of the best Gaussian. It is undefined where the points do not span the space.
    pub fn likelihood(mut self) -> Option<Likelihood> {
        let (n, d) = (self.count(), self.dimensions());
        let log_covariance = log_determinant(&mut self.sums, self.size)? - (d + 1) as f64 * n.ln();
        Some(Likelihood::new(-n / 2.0 * (d as f64 * (TAU.ln() + 1.0) + log_covariance), d + d * (d + 1) / 2, n))
    }

    /// Coefficients whose dot product with the sums of any points is their log likelihood under this fit.
    pub(crate) fn log_density(&self) -> Option<Vec<f64>> {
        let sums = ArrayView2::from_shape((self.size, self.size), &self.sums).ok()?;
        // zᵀ·(Σ z·zᵀ / N)⁻¹·z is 1 plus the squared Mahalanobis distance.
        let mut coefficients: Array2<f64> = inverse(sums)? * (-self.count() / 2.0);
        let each = self.clone().likelihood()?.log_likelihood / self.count();
        coefficients[(0, 0)] += each + self.size as f64 / 2.0;
        Some(coefficients.iter().copied().collect())
    }
}

/// The sums of [`Moments`] for a few `points`, in single precision. `SIZE` is `D + 1`, and at most 24.
pub(crate) fn gather<const D: usize, const SIZE: usize>(points: &[[f32; D]]) -> [[f32; SIZE]; SIZE] {
    let (mut sums, mut padded) = ([[0.0; 24]; SIZE], [[1.0; 24]; 16]);
    dispatch!(Level::new(), simd => for points in points.chunks(padded.len()) {
        for (z, point) in padded.iter_mut().zip(points) {
            z[1..SIZE].copy_from_slice(point);
        }
        // Rows in pairs, for enough sums to be under way at once.
        for (pair, sums) in sums.chunks_mut(2).enumerate() {
            let mut rows = [[f32x8::splat(simd, 0.0); 3]; 2];
            for z in &padded[..points.len()] {
                for (i, row) in rows.iter_mut().enumerate() {
                    for (v, row) in row.iter_mut().enumerate() {
                        *row = f32x8::from_slice(simd, &z[8 * v..][..8]).mul_add(z[2 * pair + i], *row);
                    }
                }
            }
            for (&row, sums) in rows.as_flattened().iter().zip(sums.as_flattened_mut().chunks_exact_mut(8)) {
                (row + f32x8::from_slice(simd, sums)).store_slice(sums);
            }
        }
    });
    sums.map(|row| row.as_chunks().0[0])
}

/// The conjugate prior Σ ~ IW(ν·I, ν) and μ ~ N(0, Σ/κ), which suits standardised data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct NormalInverseWishart {
    /// κ: how many points the prior on the mean is worth.
    pub mean_strength: f64,
    /// ν: the same for the covariance. It must exceed the dimensions less one.
    pub covariance_strength: f64,
}

/// The exact posterior under a [`NormalInverseWishart`] prior, where the ELBO and the evidence are one number.
#[derive(Debug, Clone, Copy)]
pub struct BayesianGaussian(Option<f64>);

impl NormalInverseWishart {
    /// From κ and ν.
    pub fn new(mean_strength: f64, covariance_strength: f64) -> Self {
        Self { mean_strength, covariance_strength }
    }

    pub(crate) fn fit(self, mut moments: Moments) -> BayesianGaussian {
        let (n, d, size) = (moments.count(), moments.dimensions(), moments.size);
        let (kappa, nu) = (self.mean_strength, self.covariance_strength);
        for i in 0..size {
            moments.sums[i * (size + 1)] += if i == 0 { kappa } else { nu };
        }
        let log_gamma = |nu: f64| (0..d).map(|j| libm::lgamma((nu - j as f64) / 2.0)).sum::<f64>();
        BayesianGaussian(log_determinant(&mut moments.sums, size).map(|determinant| {
            let (d, log_scatter) = (d as f64, determinant - (kappa + n).ln());
            log_gamma(nu + n) - log_gamma(nu) + nu / 2.0 * d * nu.ln() - (nu + n) / 2.0 * log_scatter
                + d / 2.0 * ((kappa / (kappa + n)).ln() - n * PI.ln())
        }))
    }
}

impl Fit for BayesianGaussian {
    fn log_evidence(&self) -> Option<f64> {
        self.0
    }
}

#[cfg(test)]
mod tests;
