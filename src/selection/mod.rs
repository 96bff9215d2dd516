//! Model selection: takes fitted models, and gives their scores and a choice among them.
//!
//! A model says how well it fits through [`Fit`]. A [`Criterion`] turns that into a score in nats, and **higher is
//! better** everywhere. On scores rest the choice of a model ([`best`], [`posterior`]), the one-or-two test
//! ([`split_gain`]) and clustering ([`agglomerate`]). Nothing here knows what the data are.
//!
//! | A model that has | gets |
//! |---|---|
//! | [`Fit::likelihood`] | AIC and BIC |
//! | [`Fit::log_evidence`] | the evidence, and type-II maximum likelihood through [`maximise`] |
//! | [`Fit::bound`] | the ELBO |
//! | [`Cluster`] | the split test and agglomeration under any of those |
//! | [`Learner`] | the risk and the predictive density by [`Validation`], and the [`prequential`] sum |
//! | an [`EmpiricalRisk`] | structural risk minimisation |
//! | a [`Prediction`] | model averaging |
//!
//! ```
//! use whospoke::selection::{Criterion, Likelihood, best, posterior};
//!
//! // On 100 points, a third parameter buys 10 nats and a fourth only 1.
//! let fits = [Likelihood::new(-60.0, 2, 100.0), Likelihood::new(-50.0, 3, 100.0), Likelihood::new(-49.0, 4, 100.0)];
//! let scores = fits.map(|fit| Criterion::Bic.score(&fit));
//! assert_eq!(best(&scores), Some(1));
//! assert!(posterior(&scores).unwrap()[1] > 0.75);
//! ```

mod agglomerate;
mod choice;
mod criterion;
mod fit;
mod learner;
mod partition;
mod prediction;
mod search;
mod structural;

pub use agglomerate::{Cluster, Dendrogram, Merge, agglomerate};
pub use choice::{best, posterior, posterior_with_prior};
pub use criterion::{Criterion, split_gain};
pub use fit::{Bound, Fit, Likelihood};
pub(crate) use learner::refit_without_each;
pub use learner::{Estimate, Learner, Measure, Validation, prequential};
pub(crate) use partition::partition;
pub use prediction::Prediction;
pub use search::maximise;
pub use structural::EmpiricalRisk;
