//! A mean-field fit q(w)·q(α)·q(β), with both precisions unknown.

use super::LinearModel;
use super::bayesian::Bayesian;
use crate::selection::{Bound, Criterion, Fit};

/// The broad Gamma prior on each precision.
pub(super) const PRIOR: Gamma = Gamma { shape: 1e-2, rate: 1e-4 };
const MOST_STEPS: usize = 2000;
const TOLERANCE: f64 = 1e-10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Gamma {
    pub shape: f64,
    pub rate: f64,
}

impl Gamma {
    /// The posterior of a precision after `count` Gaussian terms with this expected sum of squares.
    fn given(count: usize, squares: f64) -> Self {
        Self { shape: PRIOR.shape + count as f64 / 2.0, rate: PRIOR.rate + squares / 2.0 }
    }

    fn mean(self) -> f64 {
        self.shape / self.rate
    }

    /// E log x − log E x
    fn jensen_gap(self) -> f64 {
        digamma(self.shape) - self.shape.ln()
    }

    /// KL(self ‖ prior)
    fn divergence(self) -> f64 {
        (self.shape - PRIOR.shape) * digamma(self.shape) - libm::lgamma(self.shape)
            + libm::lgamma(PRIOR.shape)
            + PRIOR.shape * (self.rate / PRIOR.rate).ln()
            + self.mean() * (PRIOR.rate - self.rate)
    }
}

/// By its recurrence, then its asymptotic series.
fn digamma(x: f64) -> f64 {
    if x < 20.0 { digamma(x + 1.0) - 1.0 / x } else { x.ln() - 0.5 / x - (1.0 - 0.1 / (x * x)) / (12.0 * x * x) }
}

/// The variational posterior over the weights and both precisions.
#[derive(Debug, Clone)]
pub struct Variational {
    /// q(w) is the exact posterior for the precisions' means.
    weights: Bayesian,
    alpha: Gamma,
    beta: Gamma,
}

impl LinearModel {
    /// Coordinate ascent on the ELBO, under Gamma priors of shape 0.01 and rate 0.0001 on α and β.
    pub fn variational(&self) -> Variational {
        // Small weights with much noise are a second optimum, so start from the best precisions.
        let best = self.empirical_bayes(None, None).ok().flatten();
        let mut fit =
            Variational::after(&best.unwrap_or(Bayesian { spectrum: self.spectrum.clone(), alpha: 1e-6, beta: 1e6 }));
        for _ in 0..MOST_STEPS {
            let before = Criterion::Elbo.score(&fit).unwrap_or(f64::MAX);
            fit = fit.step();
            if Criterion::Elbo.score(&fit) < Some(before + TOLERANCE) {
                break;
            }
        }
        fit
    }
}

impl Variational {
    /// q(w), with the means of q(α) and q(β) as its precisions.
    pub fn posterior(&self) -> &Bayesian {
        &self.weights
    }

    /// Updates q(α) and q(β) for this q(w), and then q(w).
    pub(super) fn after(weights: &Bayesian) -> Self {
        let model = &weights.spectrum;
        let alpha = Gamma::given(model.parameters(), weights.expected_norm());
        let beta = Gamma::given(model.observations, weights.expected_error());
        Self { weights: Bayesian { spectrum: model.clone(), alpha: alpha.mean(), beta: beta.mean() }, alpha, beta }
    }

    pub(super) fn step(&self) -> Self {
        Self::after(&self.weights)
    }
}

impl Fit for Variational {
    fn bound(&self) -> Option<Bound> {
        let model = &self.weights.spectrum;
        let precisions = Bound::new(
            model.observations as f64 / 2.0 * self.beta.jensen_gap(),
            self.alpha.divergence() + self.beta.divergence()
                - model.parameters() as f64 / 2.0 * self.alpha.jensen_gap(),
        );
        Some([self.weights.bound()?, precisions].into_iter().sum())
    }
}
