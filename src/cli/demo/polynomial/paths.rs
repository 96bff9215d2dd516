//! How the risk moves with the penalty, and with the number of points.

use super::Options;
use super::data::{Data, excess_risk, grid, sine};
use crate::Result;
use crate::models::{Estimator, LinearModel, PointFit, Regulariser};
use crate::selection::{Measure, Validation};
use rayon::prelude::*;

const SIZES: [usize; 7] = [10, 20, 50, 100, 200, 500, 1000];
/// Data sets that are simulated for each size.
const REPEATS: u64 = 60;

pub struct RidgeStep {
    pub fit: PointFit,
    pub leave_one_out: Option<f64>,
    pub true_risk: Option<f64>,
}

/// Penalties from 10⁻¹² to 10³.
pub fn ridge(model: &LinearModel, data: &Data) -> Result<Vec<RidgeStep>> {
    let step = |half_decades: i32| {
        let penalty = Regulariser::Penalty(10f64.powf(f64::from(half_decades) / 2.0));
        let (fit, learner) = (model.ridge(penalty)?, model.learner(Estimator::Ridge(penalty))?);
        let leave_one_out = Validation::LeaveOneOut.estimate(&learner, Measure::Loss).map(|risk| risk.mean);
        Ok(RidgeStep { true_risk: data.true_risk(&fit), fit, leave_one_out })
    };
    (-24..=6).into_par_iter().map(step).collect()
}

/// The excess risk of least squares, in its two parts.
pub struct Excess {
    pub degree: usize,
    /// That of the best polynomial of this degree, which no data can lower.
    pub approximation: f64,
    /// The mean of the rest, for each number of points.
    pub estimation: Vec<(usize, f64)>,
}

pub fn excess(data: &Data, options: &Options) -> Result<Vec<Excess>> {
    let Some(noise) = data.noise else { return Ok(Vec::new()) };
    let excess =
        |x: &[f64], y: &[f64], degree: usize| Ok(excess_risk(&LinearModel::polynomial(x, y, degree)?.least_squares()));
    let of_degree = |degree: usize| {
        let (x, y): (Vec<f64>, Vec<f64>) = grid().map(|x| (x, sine(x))).unzip();
        let approximation = excess(&x, &y, degree)?;
        let of_size = |points: usize| {
            let repeat = |repeat: u64| {
                Data::sine(points, noise, options.seed.wrapping_add(repeat))
                    .and_then(|data| excess(&data.x, &data.y, degree))
            };
            Ok((points, (0..REPEATS).map(repeat).sum::<Result<f64>>()? / REPEATS as f64 - approximation))
        };
        let estimation = SIZES.into_par_iter().filter(|&points| points > degree).map(of_size).collect::<Result<_>>()?;
        Ok(Excess { degree, approximation, estimation })
    };
    let mut degrees = [1, 3, 9].map(|degree| options.max_degree.min(degree)).to_vec();
    degrees.dedup();
    degrees.into_iter().map(of_degree).collect()
}
