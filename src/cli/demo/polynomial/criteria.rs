//! The criteria that the demo compares.

use super::Data;
use crate::cli::demo::{DELTA, FOLDS};
use crate::models::{Bayesian, Estimator, LinearModel, PointFit};
use crate::selection::{Criterion, Measure, Validation, prequential};

/// The share of the points that hold-out keeps from the fit.
const HELD_OUT: f64 = 0.3;

/// One degree's fits, and what each of [`CRITERIA`] makes of it.
pub struct Candidate {
    pub model: LinearModel,
    pub squares: PointFit,
    pub bayesian: Option<Bayesian>,
    pub verdicts: Vec<Option<Verdict>>,
}

/// What a criterion measures, which decides its table and its axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Likelihood,
    Risk,
    Density,
}

#[derive(Debug, Clone, Copy)]
enum Method {
    Aic,
    Bic,
    Evidence,
    Elbo,
    Prequential,
    HoldOut,
    KFold,
    LeaveOneOut,
    Structural,
}

pub struct Entry {
    pub key: &'static str,
    pub name: &'static str,
    pub kind: Kind,
    method: Method,
}

const fn entry(key: &'static str, name: &'static str, kind: Kind, method: Method) -> Entry {
    Entry { key, name, kind, method }
}

pub const EVIDENCE: usize = 2;
pub const LEAVE_ONE_OUT: usize = 7;
pub const CRITERIA: [Entry; 12] = [
    entry("aic", "AIC", Kind::Likelihood, Method::Aic),
    entry("bic", "BIC", Kind::Likelihood, Method::Bic),
    entry("evidence", "evidence", Kind::Likelihood, Method::Evidence),
    entry("elbo", "ELBO", Kind::Likelihood, Method::Elbo),
    entry("prequential", "prequential", Kind::Likelihood, Method::Prequential),
    entry("hold_out", "hold-out", Kind::Risk, Method::HoldOut),
    entry("k_fold", "10-fold", Kind::Risk, Method::KFold),
    entry("leave_one_out", "leave-one-out", Kind::Risk, Method::LeaveOneOut),
    entry("srm", "SRM", Kind::Risk, Method::Structural),
    entry("hold_out_density", "hold-out", Kind::Density, Method::HoldOut),
    entry("k_fold_density", "10-fold", Kind::Density, Method::KFold),
    entry("leave_one_out_density", "leave-one-out", Kind::Density, Method::LeaveOneOut),
];

#[derive(Debug, Clone, Copy)]
pub struct Verdict {
    /// Higher is better, so a risk is negated.
    pub score: f64,
    pub standard_error: Option<f64>,
}

impl Entry {
    /// The verdict as people read it, with a risk positive.
    pub fn shown(&self, verdict: Verdict) -> f64 {
        if self.kind == Kind::Risk { -verdict.score } else { verdict.score }
    }

    pub(super) fn judge(&self, candidate: &Candidate, data: &Data, seed: u64) -> Option<Verdict> {
        let Candidate { model, squares, bayesian, .. } = candidate;
        let posterior = bayesian.as_ref().map(|fit| Estimator::Bayesian { alpha: fit.alpha(), beta: fit.beta() });
        let validated = |validation: Validation| {
            let (estimator, measure) = if self.kind == Kind::Risk {
                (Estimator::LeastSquares, Measure::Loss)
            } else {
                (posterior?, Measure::LogDensity)
            };
            let estimate = validation.estimate(&model.learner(estimator).ok()?, measure)?;
            Some(Verdict { score: estimate.score(), standard_error: Some(estimate.standard_error) })
        };
        let score = match self.method {
            Method::Aic => Criterion::Aic.score(squares),
            Method::Bic => Criterion::Bic.score(squares),
            Method::Evidence => Criterion::Evidence.score(bayesian),
            Method::Elbo => Criterion::Elbo.score(&model.variational()),
            Method::Prequential => prequential(&model.learner(posterior?).ok()?),
            Method::Structural => {
                model.empirical_risk(data.loss_bound()).bound(squares.weights.len(), DELTA).map(|bound| -bound)
            }
            Method::HoldOut => return validated(Validation::HoldOut { fraction: HELD_OUT, seed }),
            Method::KFold => return validated(Validation::KFold { folds: FOLDS, seed }),
            Method::LeaveOneOut => return validated(Validation::LeaveOneOut),
        };
        Some(Verdict { score: score?, standard_error: None })
    }
}
