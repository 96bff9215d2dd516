use super::variational::PRIOR;
use super::*;
use crate::numeric::linalg::svd;
use crate::selection::Criterion;
use crate::testing::{assert_close, normal, seeded};
use proptest::prelude::*;
use std::f64::consts::TAU;

fn problem(seed: u64, points: usize, degree: usize) -> (Array2<f64>, Vec<f64>, LinearModel) {
    let x: Vec<f64> = (0..points).map(|i| (i as f64 + 0.5) / points as f64).collect();
    let y: Vec<f64> = x.iter().zip(normal(seed, 1, points)).map(|(x, noise)| (TAU * x).sin() + 0.3 * noise).collect();
    let model = LinearModel::polynomial(&x, &y, degree).unwrap();
    (model.design.clone(), y, model)
}

fn evidence(model: &LinearModel, alpha: f64, beta: f64) -> f64 {
    Criterion::Evidence.score(&model.bayesian(alpha, beta).unwrap()).unwrap()
}

#[test]
fn least_squares_fits_a_textbook_line() {
    let model = LinearModel::polynomial(&[1.0, 2.0, 3.0, 4.0], &[6.0, 5.0, 7.0, 10.0], 1).unwrap();
    let fit = model.least_squares();
    fit.weights.iter().zip([3.5, 1.4]).for_each(|(&found, weight)| assert_close(found, weight, 1e-12));
    assert_close(Criterion::Bic.score(&fit).unwrap(), -2.0 * (TAU * 4.2 / 4.0).ln() - 2.0 - 1.5 * 4f64.ln(), 1e-12);
}

#[test]
fn a_perfect_fit_has_no_bic() {
    for degree in [9, 12] {
        assert_eq!(Criterion::Bic.score(&problem(1, 10, degree).2.least_squares()), None);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_evidence_is_a_gaussian_density_and_the_exact_bound(seed: u64, n in 2..25usize, degree in 0..10usize, alpha in 0.01..5.0f64, beta in 0.5..30.0f64) {
        let (design, y, model) = problem(seed, n, degree);
        let covariance = svd((design.dot(&design.t()) / alpha + Array2::<f64>::eye(n) / beta).view()).unwrap();
        let distance = (covariance.vt.dot(&Array1::from(y)).pow2() / &covariance.values).sum();
        let density = -(n as f64 * TAU.ln() + covariance.values.ln().sum() + distance) / 2.0;
        assert_close(evidence(&model, alpha, beta), density, 1e-7);
        assert_close(Criterion::Elbo.score(&model.bayesian(alpha, beta).unwrap()).unwrap(), density, 1e-7);
    }

    #[test]
    fn type_two_precisions_beat_their_neighbours(seed: u64, degree in 1..8usize) {
        let model = problem(seed, 30, degree).2;
        let Bayesian { alpha, beta, .. } = model.empirical_bayes(None, None).unwrap().unwrap();
        for (a, b) in [(1.02, 1.0), (0.98, 1.0), (1.0, 1.02), (1.0, 0.98), (50.0, 1.0)] {
            prop_assert!(evidence(&model, a * alpha, b * beta) < evidence(&model, alpha, beta));
        }
        assert_close(model.empirical_bayes(Some(alpha), None).unwrap().unwrap().beta / beta, 1.0, 1e-4);
        assert_close(model.empirical_bayes(None, Some(beta)).unwrap().unwrap().alpha / alpha, 1.0, 1e-4);
    }

    #[test]
    fn no_variational_step_lowers_the_elbo(seed: u64, n in 2..30usize, degree in 0..10usize, alpha in 0.01..50.0) {
        let model = problem(seed, n, degree).2;
        let fits = std::iter::successors(Some(Variational::after(&model.bayesian(alpha, 1.0).unwrap())), |fit| Some(fit.step()));
        let scores: Vec<f64> = fits.take(40).map(|fit| Criterion::Elbo.score(&fit).unwrap()).collect();
        prop_assert!(scores.is_sorted_by(|a, b| *b > a - 1e-8), "{scores:?}");
    }

    #[test]
    fn the_elbo_lies_just_under_the_evidence_with_both_precisions_integrated_out(seed: u64, degree in 3..6usize) {
        let model = problem(seed, 40, degree).2;
        // The Gamma density over the log of a precision, on a grid.
        let log_prior = |x: f64| PRIOR.shape * (PRIOR.rate * x).ln() - PRIOR.rate * x - libm::lgamma(PRIOR.shape);
        let grid = |from: i32, to: i32| (from * 8..to * 8).map(|i| (f64::from(i) / 8.0).exp());
        let cells = grid(-14, 14).flat_map(|alpha| grid(-2, 5).map(move |beta| (alpha, beta)));
        let exact = cells.map(|(a, b)| (evidence(&model, a, b) + log_prior(a) + log_prior(b)).exp() / 64.0).sum::<f64>().ln();
        let gap = exact - Criterion::Elbo.score(&model.variational()).unwrap();
        prop_assert!((0.0..1.0).contains(&gap), "{gap}");
    }
}
