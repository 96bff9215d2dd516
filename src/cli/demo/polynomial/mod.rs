//! Which degree? Polynomials fitted to points, and judged by every criterion.

mod criteria;
mod data;
mod figures;
mod paths;
mod report;
mod textbook;

pub use data::Data;

use super::Demonstration;
use crate::failure::check_range;
use crate::plot::Figure;
use criteria::{CRITERIA, EVIDENCE, Verdict};
use paths::{Excess, RidgeStep};
use rayon::prelude::*;
use textbook::{Orthogonal, SmallSample};
use whospoke::Result;
use whospoke::models::{Bayesian, LinearModel, PointFit, monomials};
use whospoke::selection::{Prediction, best, posterior};

pub const MOST_DEGREE: usize = 15;

pub struct Options {
    pub max_degree: usize,
    pub alpha: Option<f64>,
    pub beta: Option<f64>,
    /// Of the folds and the simulations.
    pub seed: u64,
}

/// One degree's fits, and what each of [`CRITERIA`] makes of it.
struct Candidate {
    model: LinearModel,
    squares: PointFit,
    bayesian: Option<Bayesian>,
    verdicts: Vec<Option<Verdict>>,
}

pub struct Study {
    data: Data,
    candidates: Vec<Candidate>,
    /// Over the degrees, from their evidence and a uniform prior.
    posterior: Option<Vec<f64>>,
    ridge: Vec<RidgeStep>,
    /// Empty unless the truth is known.
    excess: Vec<Excess>,
    orthogonal: Orthogonal,
    /// None unless the truth is known.
    small_sample: Option<SmallSample>,
}

impl Study {
    pub fn new(data: Data, options: &Options) -> Result<Self> {
        let candidate = |degree: usize| {
            let model = LinearModel::polynomial(&data.x, &data.y, degree)?;
            let squares = options.beta.into_iter().try_fold(model.least_squares(), PointFit::with_known_noise)?;
            let bayesian = model.empirical_bayes(options.alpha, options.beta)?;
            let mut candidate = Candidate { model, squares, bayesian, verdicts: Vec::new() };
            candidate.verdicts =
                CRITERIA.iter().map(|criterion| criterion.judge(&candidate, &data, options.seed)).collect();
            Ok(candidate)
        };
        let degrees = 0..=check_range("max-degree", options.max_degree, 0..=MOST_DEGREE)?;
        let candidates: Vec<Candidate> = degrees.into_par_iter().map(candidate).collect::<Result<_>>()?;
        let (ridge, excess) =
            (paths::ridge(&candidates[options.max_degree].model, &data)?, paths::excess(&data, options)?);
        let orthogonal = Orthogonal::new(&data, options.max_degree, options.alpha, options.beta)?;
        let small_sample = data.noise.map(|noise| SmallSample::new(noise, options)).transpose()?;
        let study = Self { data, candidates, posterior: None, ridge, excess, orthogonal, small_sample };
        Ok(Self { posterior: posterior(&study.scores(EVIDENCE)), ..study })
    }

    /// Each degree's score under the criterion at this index.
    fn scores(&self, criterion: usize) -> Vec<Option<f64>> {
        self.candidates.iter().map(|candidate| Some(candidate.verdicts[criterion]?.score)).collect()
    }

    fn choice(&self, criterion: usize) -> Option<usize> {
        best(&self.scores(criterion))
    }

    /// By the average of all degrees, and by the one with the best evidence.
    fn predictions(&self, x: f64) -> Option<(Prediction, Prediction)> {
        let by = |degree: usize| Some(self.candidates[degree].bayesian.as_ref()?.predict(&monomials(x, degree)));
        let weighted =
            self.posterior.as_ref()?.iter().enumerate().filter_map(|(degree, &weight)| Some((weight, by(degree)?)));
        Some((Prediction::averaged(weighted), by(self.choice(EVIDENCE)?)?))
    }
}

impl Demonstration for Study {
    fn table(&self) -> String {
        report::table(self)
    }

    fn json(&self) -> serde_json::Value {
        report::json(self)
    }

    fn figures(&self) -> Vec<(&'static str, Figure)> {
        figures::all(self)
    }
}

/// The polynomial with these weights, at `x`.
fn curve(fit: &PointFit, x: f64) -> f64 {
    fit.predict(&monomials(x, fit.weights.len() - 1))
}
