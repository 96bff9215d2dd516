//! The public models, against stored answers from exact arithmetic and scikit-learn, and against their identities.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::Value;
use whospoke::models::{Estimator, Gaussian, LinearModel, Mixture, NormalInverseWishart, Regulariser, Svm, monomials};
use whospoke::ndarray::{Array1, Array2, Axis, array, aview1, s};
use whospoke::selection::{Cluster, Criterion, Fit, Learner, Measure, Validation, agglomerate, best, prequential};

/// A list is one column.
fn stored(key: &str) -> Array2<f64> {
    let answers: Value = serde_json::from_str(include_str!("../fixtures/models.json")).unwrap();
    let rows = answers[key].as_array().unwrap();
    let width = rows[0].as_array().map_or(1, Vec::len);
    Array2::from_shape_fn((rows.len(), width), |(i, j)| rows[i].get(j).unwrap_or(&rows[i]).as_f64().unwrap())
}

fn list(key: &str) -> Vec<f64> {
    stored(key).into_iter().collect()
}

#[track_caller]
fn near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

fn normal(seed: u64, rows: usize, columns: usize) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(rand_distr::StandardNormal))
}

/// A polynomial of `degree` for a noisy cubic, with x spread over ±1.
fn cubic(seed: u64, points: usize, degree: usize) -> LinearModel {
    let draws = normal(seed, points, 2);
    let x = draws.column(0).mapv(f64::tanh);
    let y = x.mapv(|x| 0.3 - x + 2.0 * x.powi(3)) + &draws.column(1) * 0.3;
    LinearModel::polynomial(&x.to_vec(), &y.to_vec(), degree).unwrap()
}

/// The same learner without its closed forms.
struct Refitting<L>(L);

impl<L: Learner> Learner for Refitting<L> {
    type Fitted = L::Fitted;

    fn observations(&self) -> usize {
        self.0.observations()
    }

    fn fit(&self, rows: &[usize]) -> Option<L::Fitted> {
        self.0.fit(rows)
    }

    fn measure(&self, fitted: &L::Fitted, row: usize, measure: Measure) -> Option<f64> {
        self.0.measure(fitted, row, measure)
    }
}

/// Projected (sub)gradient descent within a ball, which knows nothing of penalties.
fn descend(size: usize, radius: f64, steps: usize, step: impl Fn(usize, &Array1<f64>) -> Array1<f64>) -> Array1<f64> {
    (1..steps).fold(Array1::zeros(size), |weights, count| {
        let moved = &weights - &step(count, &weights);
        &moved * (radius / moved.dot(&moved).sqrt()).min(1.0)
    })
}

#[test]
fn ten_points_agree_with_exact_arithmetic() {
    let model = |degree| LinearModel::polynomial(&list("ten_x"), &list("ten_y"), degree).unwrap();
    let weights = model(9).least_squares().weights;
    assert_eq!(weights.len(), 10);
    weights.iter().zip(list("ten_weights")).for_each(|(found, exact)| near(found / exact, 1.0, 1e-6));
    for (degree, exact) in list("ten_evidence").into_iter().enumerate() {
        near(Criterion::Evidence.score(&model(degree).bayesian(0.005, 11.1).unwrap()).unwrap(), exact, 1e-6);
    }
}

#[test]
fn the_type_two_optimum_agrees_with_scikit_learn() {
    for row in stored("degree_alpha_beta_evidence").rows() {
        let model = LinearModel::polynomial(&list("forty_x"), &list("forty_y"), row[0] as usize).unwrap();
        let fit = model.empirical_bayes(None, None).unwrap().unwrap();
        near(fit.alpha() / row[1], 1.0, 1e-5);
        near(fit.beta() / row[2], 1.0, 1e-5);
        near(fit.log_evidence().unwrap(), row[3], 1e-6);
    }
}

#[test]
fn the_svm_agrees_with_scikit_learn() {
    let labels: Vec<bool> = list("svm_labels").iter().map(|&label| label > 0.0).collect();
    let svm = Svm::new(stored("svm_points").view(), &labels).unwrap();
    for row in stored("penalty_objective_weights").rows() {
        let fit = svm.fit(Regulariser::Penalty(row[0])).unwrap();
        near(fit.objective, row[1], 1e-6);
        assert!((-1e-12..=Svm::DUALITY_GAP).contains(&fit.duality_gap));
        fit.weights.iter().zip(row.slice(s![2..])).for_each(|(&a, &b)| near(a, b, 1e-3));
    }
}

#[test]
fn the_mixture_agrees_with_scikit_learn() {
    let points = stored("mixture_points");
    let fits: Vec<Mixture> = (1..=5).map(|components| Mixture::fit(points.view(), components, 0).unwrap()).collect();
    let scores: Vec<Option<f64>> = fits.iter().map(|fit| Criterion::Bic.score(fit)).collect();
    scores.iter().zip(list("mixture_bic")).for_each(|(found, expected)| near(found.unwrap(), expected, 0.02));
    assert_eq!(best(&scores), Some(2));
    let shares = fits[2].responsibilities(fits[2].means.row(1));
    assert!(shares[1] > 0.99 && (shares.sum() - 1.0).abs() < 1e-12);
}

#[test]
fn gaussians_far_from_the_origin_cluster_as_they_should() {
    let parts = [0.0, 4.0, 0.0, 4.0]
        .iter()
        .zip(0..)
        .map(|(centre, seed)| normal(seed, 60, 3) + 1e9 + *centre)
        .collect::<Vec<_>>();
    let fits: Vec<Gaussian> = parts.iter().map(|part| Gaussian::fit(part.view()).unwrap()).collect();
    let tree = agglomerate(fits.clone(), Criterion::Bic);
    assert_eq!(tree.labels(tree.count()), [0, 1, 0, 1]);
    let both = Gaussian::fit(whospoke::ndarray::concatenate![Axis(0), parts[0], parts[1]].view()).unwrap();
    near(Criterion::Bic.score(&fits[0].pooled(&fits[1])).unwrap(), Criterion::Bic.score(&both).unwrap(), 1e-4);
}

#[test]
fn one_point_has_the_student_t_density_as_its_evidence() {
    // With κ = ν = 1 that is a Cauchy density of scale √2.
    let fit = Gaussian::fit(array![[2.0]].view()).unwrap().under(NormalInverseWishart::new(1.0, 1.0)).unwrap();
    near(fit.log_evidence().unwrap(), -(3.0 * std::f64::consts::PI * 2f64.sqrt()).ln(), 1e-12);
}

#[test]
fn degenerate_and_invalid_data_are_told_apart() {
    let line = normal(0, 30, 1).dot(&array![[0.1, 0.7]]);
    for points in [line, Array2::from_elem((7, 2), 0.1), normal(0, 2, 3)] {
        assert_eq!(Gaussian::fit(points.view()).unwrap().likelihood(), None);
        assert!(Criterion::Bic.score(&Mixture::fit(points.view(), 2, 0).unwrap()).is_some());
    }
    let (bad, model) = (array![[1.0], [f64::NAN]], cubic(0, 9, 2));
    assert!(Gaussian::fit(bad.view()).unwrap_err().to_string().contains("row 1, column 0"));
    assert!(Mixture::fit(bad.view(), 1, 0).is_err() && Mixture::fit(normal(0, 2, 2).view(), 3, 0).is_err());
    assert!(Svm::new(bad.view(), &[true; 2]).is_err() && Svm::new(normal(0, 2, 2).view(), &[true]).is_err());
    assert!(
        LinearModel::polynomial(&[], &[], 1).is_err() && LinearModel::polynomial(&[1.0], &[f64::INFINITY], 1).is_err()
    );
    assert!(model.ridge(Regulariser::Penalty(-1.0)).is_err() && model.ridge(Regulariser::Radius(0.0)).is_err());
    assert!(model.learner(Estimator::Bayesian { alpha: 0.0, beta: 1.0 }).is_err());
}

#[test]
fn a_radius_that_does_not_bind_gives_least_squares() {
    let model = cubic(1, 20, 3);
    assert_eq!(model.ridge(Regulariser::Radius(1e3)).unwrap(), model.least_squares());
    assert_eq!(model.ridge(Regulariser::Radius(0.5)).unwrap().likelihood(), None);
}

#[test]
fn the_risk_bound_holds_and_picks_the_cubic_from_enough_points() {
    let bound = |degree: usize| cubic(2, 20_000, degree).empirical_risk(0.5).bound(degree + 1, 0.05).unwrap();
    assert_eq!(best(&(0..7).map(|degree| Some(-bound(degree))).collect::<Vec<_>>()), Some(3));
    assert!((0.09..0.2).contains(&bound(3)));
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_prequential_sum_is_the_log_evidence(seed: u64, n in 1..25usize, degree in 0..8usize, alpha in 0.01..5.0f64, beta in 0.5..30.0f64) {
        let model = cubic(seed, n, degree);
        let evidence = model.bayesian(alpha, beta).unwrap().log_evidence().unwrap();
        let learner = model.learner(Estimator::Bayesian { alpha, beta }).unwrap();
        near(prequential(&learner).unwrap(), evidence, 1e-8);
        near(prequential(&Refitting(learner)).unwrap(), evidence, 1e-8);
    }

    #[test]
    fn closed_form_leave_one_out_equals_refitting(seed: u64, n in 9..25usize, degree in 0..7usize, alpha in 0.01..5.0f64) {
        let (model, bayesian) = (cubic(seed, n, degree), Estimator::Bayesian { alpha, beta: 9.0 });
        let losses = [Estimator::LeastSquares, Estimator::Ridge(Regulariser::Penalty(alpha)), bayesian].map(|estimator| (estimator, Measure::Loss));
        for (estimator, measure) in losses.into_iter().chain([(bayesian, Measure::LogDensity)]) {
            let learner = model.learner(estimator).unwrap();
            let closed = Validation::LeaveOneOut.estimate(&learner, measure).unwrap();
            let refitted = Validation::LeaveOneOut.estimate(&Refitting(learner), measure).unwrap();
            near(closed.mean / refitted.mean, 1.0, 1e-6);
            near(closed.standard_error / refitted.standard_error, 1.0, 1e-6);
        }
    }

    #[test]
    fn a_prediction_is_a_ratio_of_evidences(seed: u64, n in 2..12usize, degree in 0..7usize) {
        let (x, y): (Vec<f64>, Vec<f64>) = normal(seed, n, 2).rows().into_iter().map(|row| (row[0].tanh(), row[1])).unzip();
        let [before, after] = [n - 1, n].map(|n| LinearModel::polynomial(&x[..n], &y[..n], degree).unwrap().bayesian(0.3, 4.0).unwrap());
        let predicted = before.predict(&monomials(x[n - 1], degree)).log_density(y[n - 1]);
        near(predicted, after.log_evidence().unwrap() - before.log_evidence().unwrap(), 1e-9);
    }

    #[test]
    fn the_constrained_and_the_penalised_ridge_agree(seed: u64, penalty in 0.1..100.0f64) {
        let (design, targets) = (normal(seed, 30, 4), normal(!seed, 30, 1).remove_axis(Axis(1)));
        let model = LinearModel::new(design.view(), &targets.to_vec()).unwrap();
        let penalised = model.ridge(Regulariser::Penalty(penalty)).unwrap();
        let constrained = descend(4, penalised.norm, 2000, |_, weights| (design.dot(weights) - &targets).dot(&design) / 100.0);
        penalised.weights.iter().zip(constrained).for_each(|(&a, b)| near(a, b, 1e-8));
        near(model.ridge(Regulariser::Radius(penalised.norm)).unwrap().penalty / penalty, 1.0, 1e-5);
    }

    #[test]
    fn the_constrained_and_the_penalised_svm_agree(seed: u64, radius in 0.1..1.2f64) {
        let points = normal(seed, 40, 2);
        let labels: Vec<bool> = points.rows().into_iter().zip(normal(!seed, 40, 1)).map(|(point, noise)| point[0] > 0.4 * noise).collect();
        let svm = Svm::new(points.view(), &labels).unwrap();
        let penalised = svm.fit(Regulariser::Penalty(svm.fit(Regulariser::Radius(radius)).unwrap().penalty)).unwrap();
        near(penalised.norm(), radius, 1e-5);
        let signed = Array2::from_shape_fn((40, 3), |(i, j)| if j == 0 { 1.0 } else { points[(i, j - 1)] } * if labels[i] { 1.0 } else { -1.0 });
        let constrained = descend(3, radius, 20_000, |count, weights| signed.dot(weights).mapv(|margin| -f64::from(margin < 1.0)).dot(&signed) / count as f64);
        near((constrained - aview1(&penalised.weights)).pow2().sum().sqrt(), 0.0, 5e-3);
    }
}

#[test]
fn bic_keeps_its_distance_from_the_evidence_as_the_data_grow() {
    for (seed, degree) in [(0, 3), (1, 4), (2, 5)] {
        let [small, large] = [10_000, 1_000_000].map(|points| {
            let model = cubic(seed, points, degree);
            let bic = Criterion::Bic.score(&model.least_squares().with_known_noise(11.1).unwrap());
            bic.unwrap() - model.bayesian(0.1, 11.1).unwrap().log_evidence().unwrap()
        });
        near(small, large, 1.0);
    }
}
