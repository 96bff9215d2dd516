//! From scores to a choice, and to how sure it is.

fn defined(score: Option<f64>) -> Option<f64> {
    score.filter(|score| score.is_finite())
}

/// The index of the highest score. An undefined score never wins, and a tie goes to the first, so list simple models first.
pub fn best(scores: &[Option<f64>]) -> Option<usize> {
    let scored = scores.iter().enumerate().filter_map(|(index, &score)| Some((index, defined(score)?)));
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(index, _)| index)
}

/// The posterior over models that are equally likely beforehand, reading each score as a log evidence.
///
/// An undefined score gets probability 0. If none is defined, there is no posterior.
pub fn posterior(scores: &[Option<f64>]) -> Option<Vec<f64>> {
    let top = scores[best(scores)?]?;
    let weights: Vec<f64> =
        scores.iter().map(|&score| defined(score).map_or(0.0, |score| (score - top).exp())).collect();
    let total: f64 = weights.iter().sum();
    Some(weights.into_iter().map(|weight| weight / total).collect())
}

/// The [`posterior`] under a `prior` with a weight for each model. The weights need not sum to 1.
///
/// There is none if the lengths differ, a weight is negative or not finite, or no model has both a score and a weight.
pub fn posterior_with_prior(scores: &[Option<f64>], prior: &[f64]) -> Option<Vec<f64>> {
    let proper = scores.len() == prior.len() && prior.iter().all(|weight| (0.0..f64::INFINITY).contains(weight));
    let joint: Vec<Option<f64>> = scores.iter().zip(prior).map(|(&score, weight)| Some(score? + weight.ln())).collect();
    posterior(&joint).filter(|_| proper)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_scores_never_win_and_ties_go_to_the_first() {
        assert_eq!(best(&[None, Some(-5.0), Some(f64::INFINITY), Some(f64::NAN), Some(-5.0)]), Some(1));
        assert_eq!(best(&[None]), None);
    }

    #[test]
    fn a_prior_multiplies_the_evidence() {
        let scores = [Some(0.0), Some(3f64.ln()), Some(99.0)];
        assert!(
            posterior_with_prior(&scores, &[6.0, 2.0, 0.0])
                .unwrap()
                .iter()
                .zip([0.5, 0.5, 0.0])
                .all(|(a, b)| (a - b).abs() < 1e-12)
        );
        for prior in [&[1.0, 1.0][..], &[1.0, -1.0, 1.0], &[0.0; 3]] {
            assert_eq!(posterior_with_prior(&scores, prior), None);
        }
    }

    #[test]
    fn the_posterior_follows_bayes_factors_at_any_scale() {
        let found = posterior(&[Some(-1e6), None, Some(-1e6 + 3f64.ln())]).unwrap();
        assert!(found.iter().zip([0.25, 0.0, 0.75]).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
        assert_eq!(posterior(&[None, None]), None);
    }
}
