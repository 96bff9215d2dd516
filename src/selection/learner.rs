//! Criteria that refit a model on parts of the data and test it on the rest.

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use rayon::prelude::*;

/// What is measured on an observation that the fit has not seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The learner's own loss. Its mean is the risk, and lower is better.
    Loss,
    /// The log predictive density, in nats. Higher is better.
    LogDensity,
}

/// A way to fit a model, together with its data, which it knows by row number.
pub trait Learner: Sync {
    /// The fitted model.
    type Fitted;

    /// The number of rows.
    fn observations(&self) -> usize;

    /// The fit to these rows alone, if they are enough.
    fn fit(&self, rows: &[usize]) -> Option<Self::Fitted>;

    /// How the fit does on one row, if this learner has that measure.
    fn measure(&self, fitted: &Self::Fitted, row: usize, measure: Measure) -> Option<f64>;

    /// The measure on each row under the fit to all the others. Override it where there is a closed form.
    fn left_out(&self, measure: Measure) -> Option<Vec<f64>> {
        refit_without_each(self, measure)
    }

    /// The log density of each row under the fit to the rows before it. Override it where a fit can be updated.
    fn one_step_log_densities(&self) -> Option<Vec<f64>> {
        let rows: Vec<usize> = (0..self.observations()).collect();
        rows.par_iter().map(|&row| self.measure(&self.fit(&rows[..row])?, row, Measure::LogDensity)).collect()
    }
}

pub(crate) fn refit_without_each(learner: &(impl Learner + ?Sized), measure: Measure) -> Option<Vec<f64>> {
    let count = learner.observations();
    let others = |row: usize| (0..count).filter(|&other| other != row).collect::<Vec<_>>();
    (0..count).into_par_iter().map(|row| learner.measure(&learner.fit(&others(row))?, row, measure)).collect()
}

/// Which rows are kept from the fit. The same seed parts the rows in the same way for every learner.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Validation {
    /// One random part.
    HoldOut {
        /// The part's share of the rows, between 0 and 1.
        fraction: f64,
        /// The seed of the shuffle.
        seed: u64,
    },
    /// Each of several random parts in turn.
    KFold {
        /// At least 2. With more folds than rows, each row is one.
        folds: usize,
        /// The seed of the shuffle.
        seed: u64,
    },
    /// Each row in turn.
    LeaveOneOut,
}

/// A mean over the rows that were held out.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean for one row.
    pub mean: f64,
    /// It takes the rows' results to be independent. Folds share training rows, so for them it tends to be low.
    pub standard_error: f64,
    measure: Measure,
}

impl Estimate {
    /// The mean as a score for [`best`](super::best): a risk is negated, so that higher is better.
    pub fn score(&self) -> f64 {
        match self.measure {
            Measure::Loss => -self.mean,
            Measure::LogDensity => self.mean,
        }
    }
}

impl Validation {
    /// The risk or the log predictive density. It is undefined if a fit or a measure is, or under two rows are held out.
    pub fn estimate(self, learner: &impl Learner, measure: Measure) -> Option<Estimate> {
        let count = learner.observations();
        let values = match self {
            Self::HoldOut { fraction, seed } if (0.0..1.0).contains(&fraction) => {
                held_out(learner, measure, seed, &[0, (fraction * count as f64).round() as usize])?
            }
            Self::KFold { folds, seed } if folds.min(count) >= 2 => {
                let folds = folds.min(count);
                held_out(learner, measure, seed, &(0..=folds).map(|fold| fold * count / folds).collect::<Vec<_>>())?
            }
            Self::LeaveOneOut => learner.left_out(measure)?,
            _ => return None,
        };
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0);
        (n >= 2.0 && variance.is_finite()).then(|| Estimate { mean, standard_error: (variance / n).sqrt(), measure })
    }
}

/// The measure on each part of the shuffled rows between two `edges`, under the fit to the other rows.
fn held_out(learner: &impl Learner, measure: Measure, seed: u64, edges: &[usize]) -> Option<Vec<f64>> {
    let mut rows: Vec<usize> = (0..learner.observations()).collect();
    rows.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let part = |edges: &[usize]| -> Option<Vec<f64>> {
        let fitted = learner.fit(&[&rows[..edges[0]], &rows[edges[1]..]].concat())?;
        rows[edges[0]..edges[1]].iter().map(|&row| learner.measure(&fitted, row, measure)).collect()
    };
    Some(edges.par_windows(2).map(part).collect::<Option<Vec<_>>>()?.concat())
}

/// The sum of the log densities with which each row was predicted from those before it.
///
/// For a Bayesian model this is the log evidence, in any order of the rows.
pub fn prequential(learner: &impl Learner) -> Option<f64> {
    Some(learner.one_step_log_densities()?.iter().sum()).filter(|sum: &f64| sum.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    /// Predicts each number by the mean of the training rows.
    struct Mean(Vec<f64>);

    impl Learner for Mean {
        type Fitted = (f64, Vec<usize>);

        fn observations(&self) -> usize {
            self.0.len()
        }

        fn fit(&self, rows: &[usize]) -> Option<Self::Fitted> {
            Some((rows.iter().map(|&row| self.0[row]).sum::<f64>() / rows.len() as f64, rows.to_vec()))
        }

        fn measure(&self, (mean, seen): &Self::Fitted, row: usize, measure: Measure) -> Option<f64> {
            assert!(!seen.contains(&row));
            (measure == Measure::Loss).then(|| (self.0[row] - mean).powi(2))
        }
    }

    #[test]
    fn leave_one_out_by_hand() {
        // The losses are 9, 2.25 and 20.25.
        let learner = Mean(vec![0.0, 1.0, 5.0]);
        for validation in [Validation::LeaveOneOut, Validation::KFold { folds: 7, seed: 4 }] {
            let risk = validation.estimate(&learner, Measure::Loss).unwrap();
            assert_close(risk.score(), -10.5, 1e-12);
            assert_close(risk.standard_error, (165.375f64 / 2.0 / 3.0).sqrt(), 1e-12);
        }
    }

    #[test]
    fn the_seed_decides_the_parts() {
        let learner = Mean((0..30).map(f64::from).collect());
        let risk = |seed| Validation::HoldOut { fraction: 0.3, seed }.estimate(&learner, Measure::Loss).unwrap();
        assert!(risk(1) == risk(1) && risk(1) != risk(2));
    }

    #[test]
    fn what_cannot_be_estimated_is_undefined() {
        let learner = Mean(vec![0.0, 1.0, 5.0]);
        let hold_out = [0.0, 0.3, 0.99, 1.5, f64::NAN].map(|fraction| Validation::HoldOut { fraction, seed: 0 });
        for validation in hold_out.into_iter().chain([Validation::KFold { folds: 1, seed: 0 }]) {
            assert_eq!(validation.estimate(&learner, Measure::Loss), None, "{validation:?}");
        }
        assert_eq!(Validation::LeaveOneOut.estimate(&learner, Measure::LogDensity), None);
        assert_eq!(prequential(&learner), None);
    }
}
