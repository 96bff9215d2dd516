//! What a fitted model reports about its data.

/// A model fitted to data. It implements the methods that it can answer, and criteria that need another are undefined.
pub trait Fit {
    /// The maximised likelihood, for AIC and BIC.
    fn likelihood(&self) -> Option<Likelihood> {
        None
    }

    /// The natural log of the marginal likelihood, with the parameters integrated out exactly.
    fn log_evidence(&self) -> Option<f64> {
        None
    }

    /// The two terms of the evidence lower bound.
    fn bound(&self) -> Option<Bound> {
        None
    }
}

/// A maximised likelihood, and the sizes that a penalty needs.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Likelihood {
    /// log L at the best parameters.
    pub log_likelihood: f64,
    /// R, the number of free parameters.
    pub parameters: usize,
    /// N, which is fractional for weighted data.
    pub observations: f64,
}

impl Likelihood {
    /// From log L, R and N.
    pub fn new(log_likelihood: f64, parameters: usize, observations: f64) -> Self {
        Self { log_likelihood, parameters, observations }
    }
}

/// The terms of the evidence lower bound under an approximate posterior q.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bound {
    /// The expectation under q of log p(data | parameters).
    pub expected_log_likelihood: f64,
    /// KL(q ‖ prior).
    pub divergence: f64,
}

impl Bound {
    /// From the expected log likelihood and the KL divergence.
    pub fn new(expected_log_likelihood: f64, divergence: f64) -> Self {
        Self { expected_log_likelihood, divergence }
    }
}

impl std::iter::Sum for Bound {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::new(0.0, 0.0), |a, b| {
            Self::new(a.expected_log_likelihood + b.expected_log_likelihood, a.divergence + b.divergence)
        })
    }
}

impl Fit for Likelihood {
    fn likelihood(&self) -> Option<Likelihood> {
        Some(*self)
    }
}

impl Fit for Bound {
    fn bound(&self) -> Option<Bound> {
        Some(*self)
    }
}

impl<F: Fit + ?Sized> Fit for &F {
    fn likelihood(&self) -> Option<Likelihood> {
        (**self).likelihood()
    }

    fn log_evidence(&self) -> Option<f64> {
        (**self).log_evidence()
    }

    fn bound(&self) -> Option<Bound> {
        (**self).bound()
    }
}

/// A fit that failed, for which every criterion is undefined.
impl<F: Fit> Fit for Option<F> {
    fn likelihood(&self) -> Option<Likelihood> {
        self.as_ref()?.likelihood()
    }

    fn log_evidence(&self) -> Option<f64> {
        self.as_ref()?.log_evidence()
    }

    fn bound(&self) -> Option<Bound> {
        self.as_ref()?.bound()
    }
}

/// Two independent models, each fitted to its own part of the data, seen as one model of all of it.
impl<A: Fit, B: Fit> Fit for (A, B) {
    fn likelihood(&self) -> Option<Likelihood> {
        let (a, b) = (self.0.likelihood()?, self.1.likelihood()?);
        let (parameters, observations) = (a.parameters + b.parameters, a.observations + b.observations);
        Some(Likelihood::new(a.log_likelihood + b.log_likelihood, parameters, observations))
    }

    fn log_evidence(&self) -> Option<f64> {
        Some(self.0.log_evidence()? + self.1.log_evidence()?)
    }

    fn bound(&self) -> Option<Bound> {
        Some([self.0.bound()?, self.1.bound()?].into_iter().sum())
    }
}
