//! The criteria, and the one-or-two test.

use super::Fit;

/// A way to score a [`Fit`], in nats. Higher is better.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Criterion {
    /// log L − R, for R parameters: Akaike's criterion divided by −2.
    Aic,
    /// log L − (R/2)·log N, for R parameters and N observations (Schwarz 1978).
    Bic,
    /// BIC with its penalty multiplied by this λ. Observations that are not independent need a λ above 1.
    WeightedBic(f64),
    /// The log of the exact marginal likelihood.
    Evidence,
    /// The evidence lower bound: the expected log likelihood less the KL divergence from the prior.
    Elbo,
}

impl Criterion {
    /// The score, or `None` where it is undefined: the model cannot supply it, or it is not finite, as for a perfect fit.
    pub fn score(self, fit: &(impl Fit + ?Sized)) -> Option<f64> {
        let score = match self {
            Self::Aic => fit.likelihood().map(|fit| fit.log_likelihood - fit.parameters as f64)?,
            Self::Bic => return Self::WeightedBic(1.0).score(fit),
            Self::WeightedBic(weight) => {
                let fit = fit.likelihood()?;
                fit.log_likelihood - weight * fit.parameters as f64 / 2.0 * fit.observations.ln()
            }
            Self::Evidence => fit.log_evidence()?,
            Self::Elbo => fit.bound().map(|bound| bound.expected_log_likelihood - bound.divergence)?,
        };
        score.is_finite().then_some(score)
    }
}

/// One model or two? The score of a model for each of two parts, less that of one model for the `whole`.
///
/// Above zero, the parts differ. This is ΔBIC under BIC, and the log Bayes factor under the evidence.
pub fn split_gain(criterion: Criterion, whole: &impl Fit, first: &impl Fit, second: &impl Fit) -> Option<f64> {
    Some(criterion.score(&(first, second))? - criterion.score(whole)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::{Bound, Likelihood};

    #[test]
    fn aic_and_bic_subtract_their_penalties() {
        assert_eq!(Criterion::Aic.score(&Likelihood::new(-10.0, 4, 9.0)), Some(-14.0));
        let fit = Likelihood::new(-10.0, 4, std::f64::consts::E.powi(3));
        assert!((Criterion::Bic.score(&fit).unwrap() - -16.0).abs() < 1e-12);
        assert!((Criterion::WeightedBic(2.0).score(&fit).unwrap() - -22.0).abs() < 1e-12);
        assert!(
            Criterion::Bic.score(&Likelihood::new(-10.0, 5, 20.0))
                < Criterion::Bic.score(&Likelihood::new(-10.0, 4, 20.0))
        );
    }

    #[test]
    fn elbo_subtracts_the_divergence() {
        assert_eq!(Criterion::Elbo.score(&Bound::new(-3.0, 2.0)), Some(-5.0));
    }

    #[test]
    fn a_missing_or_infinite_score_is_undefined() {
        assert_eq!(Criterion::Evidence.score(&Bound::new(-3.0, 2.0)), None);
        assert_eq!(Criterion::Bic.score(&Likelihood::new(f64::INFINITY, 1, 5.0)), None);
        assert_eq!(Criterion::Bic.score(&Likelihood::new(0.0, 1, 0.0)), None);
    }

    #[test]
    fn a_split_pays_for_its_extra_parameters_on_all_the_data() {
        let (whole, part) = (Likelihood::new(-100.0, 2, 50.0), Likelihood::new(-45.0, 2, 25.0));
        let gain = split_gain(Criterion::Bic, &whole, &part, &part).unwrap();
        assert!((gain - (10.0 - 50f64.ln())).abs() < 1e-12);
    }
}
