//! The points: a noisy sine, or the user's own.

use crate::check_setting;
use crate::cli::demo::normal_draws;
use crate::cli::demo::points::MOST_ROWS;
use crate::models::{PointFit, monomials};
use crate::tasks::plot::spaced;
use crate::{Error, Result};
use std::f64::consts::TAU;

/// Midpoints over [0, 1], on which risks are integrated.
const GRID: usize = 500;

pub struct Data {
    /// Mapped to [0, 1].
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// The original x at 0 and at 1.
    pub span: [f64; 2],
    /// The standard deviation around the sine. None for the user's points, whose truth is unknown.
    pub noise: Option<f64>,
}

pub fn sine(x: f64) -> f64 {
    (TAU * x).sin()
}

pub fn grid() -> impl Iterator<Item = f64> {
    (0..GRID).map(|i| (i as f64 + 0.5) / GRID as f64)
}

/// The mean squared distance from the sine: the true risk less that of the noise.
pub fn excess_risk(fit: &PointFit) -> f64 {
    grid().map(|x| (super::curve(fit, x) - sine(x)).powi(2)).sum::<f64>() / GRID as f64
}

impl Data {
    /// sin(2πx) with Gaussian noise, at evenly spaced x.
    pub fn sine(points: usize, noise: f64, seed: u64) -> Result<Self> {
        let (points, noise) =
            (check_setting("points", points, 2..=MOST_ROWS)?, check_setting("noise", noise, 0.0..=1e6)?);
        let (x, y) =
            spaced(0.0, 1.0, points).zip(normal_draws(seed)).map(|(x, draw)| (x, sine(x) + noise * draw)).unzip();
        Ok(Self { x, y, span: [0.0, 1.0], noise: Some(noise) })
    }

    pub fn own(x: &[f64], y: Vec<f64>) -> Result<Self> {
        let (low, high) = x.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        if low >= high {
            return Err(Error::unusable("it has fewer than two different x, so no curve can be fitted", "add rows"));
        }
        Ok(Self { x: x.iter().map(|x| (x - low) / (high - low)).collect(), y, span: [low, high], noise: None })
    }

    pub fn original(&self, x: f64) -> f64 {
        self.span[0] + x * (self.span[1] - self.span[0])
    }

    /// The expected squared error on a new point, for x uniform on [0, 1].
    pub fn true_risk(&self, fit: &PointFit) -> Option<f64> {
        Some(self.noise?.powi(2) + excess_risk(fit))
    }

    /// Where the risk bound cuts off the squared error. It must not depend on the data to be strictly valid, so the
    /// sine gets its squared amplitude; the user's points have only their variance to go by.
    pub fn loss_bound(&self) -> f64 {
        self.noise.map_or_else(|| ndarray::aview1(&self.y).var(0.0), |_| 1.0)
    }
}

pub struct Options {
    pub max_degree: usize,
    pub alpha: Option<f64>,
    pub beta: Option<f64>,
    /// Of the folds and the simulations.
    pub seed: u64,
}

/// The polynomial with these weights, at `x`.
pub fn curve(fit: &PointFit, x: f64) -> f64 {
    fit.predict(&monomials(x, fit.weights.len() - 1))
}
