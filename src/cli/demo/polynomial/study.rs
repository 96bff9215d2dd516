//! Every degree, fitted and judged.

use super::criteria::{CRITERIA, Candidate, EVIDENCE};
use super::data::{Data, Options};
use super::paths::{self, Excess, RidgeStep};
use super::textbook::{Orthogonal, SmallSample};
use crate::Result;
use crate::check_setting;
use crate::models::{LinearModel, PointFit, monomials};
use crate::selection::{Prediction, best, posterior};
use rayon::prelude::*;

pub const MOST_DEGREE: usize = 15;

pub struct Study {
    pub(super) data: Data,
    pub(super) candidates: Vec<Candidate>,
    /// Over the degrees, from their evidence and a uniform prior.
    pub(super) posterior: Option<Vec<f64>>,
    pub(super) ridge: Vec<RidgeStep>,
    /// Empty unless the truth is known.
    pub(super) excess: Vec<Excess>,
    pub(super) orthogonal: Orthogonal,
    /// None unless the truth is known.
    pub(super) small_sample: Option<SmallSample>,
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
        let degrees = 0..=check_setting("max_degree", options.max_degree, 0..=MOST_DEGREE)?;
        let candidates: Vec<Candidate> = degrees.into_par_iter().map(candidate).collect::<Result<_>>()?;
        let (ridge, excess) =
            (paths::ridge(&candidates[options.max_degree].model, &data)?, paths::excess(&data, options)?);
        let orthogonal = Orthogonal::new(&data, options.max_degree, options.alpha, options.beta)?;
        let small_sample = data.noise.map(|noise| SmallSample::new(noise, options)).transpose()?;
        let study = Self { data, candidates, posterior: None, ridge, excess, orthogonal, small_sample };
        Ok(Self { posterior: posterior(&study.scores(EVIDENCE)), ..study })
    }

    /// Each degree's score under the criterion at this index.
    pub(super) fn scores(&self, criterion: usize) -> Vec<Option<f64>> {
        self.candidates.iter().map(|candidate| Some(candidate.verdicts[criterion]?.score)).collect()
    }

    pub(super) fn choice(&self, criterion: usize) -> Option<usize> {
        best(&self.scores(criterion))
    }

    /// By the average of all degrees, and by the one with the best evidence.
    pub(super) fn predictions(&self, x: f64) -> Option<(Prediction, Prediction)> {
        let by = |degree: usize| Some(self.candidates[degree].bayesian.as_ref()?.predict(&monomials(x, degree)));
        let weighted =
            self.posterior.as_ref()?.iter().enumerate().filter_map(|(degree, &weight)| Some((weight, by(degree)?)));
        Some((Prediction::averaged(weighted), by(self.choice(EVIDENCE)?)?))
    }
}
