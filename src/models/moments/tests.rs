use super::*;
use crate::numeric::linalg::svd;
use crate::selection::{Criterion, split_gain};
use crate::testing::{assert_close, normal, seeded};
use ndarray::{Array1, ArrayView1, Axis, concatenate, s};
use proptest::prelude::*;

fn moments(points: ArrayView2<f64>) -> Moments {
    let z = concatenate![Axis(1), Array2::ones((points.nrows(), 1)), points];
    Moments { size: z.ncols(), sums: z.t().dot(&z).iter().copied().collect() }
}

/// log |covariance| and the squared Mahalanobis distance, by another factorisation.
fn shape(offset: ArrayView1<f64>, covariance: &Array2<f64>) -> (f64, f64) {
    let svd = svd(covariance.view()).unwrap();
    (svd.values.ln().sum(), (svd.vt.dot(&offset).pow2() / &svd.values).sum())
}

fn literal_log_likelihood(fitted: ArrayView2<f64>, points: ArrayView2<f64>) -> f64 {
    let mean = fitted.mean_axis(Axis(0)).unwrap();
    let covariance = (&fitted - &mean).t().dot(&(&fitted - &mean)) / fitted.nrows() as f64;
    let terms = points.rows().into_iter().map(|x| shape((&x - &mean).view(), &covariance));
    terms.map(|(determinant, distance)| -(mean.len() as f64 * TAU.ln() + determinant + distance) / 2.0).sum()
}

fn delta_bic(points: &Array2<f64>, cut: usize) -> f64 {
    let fit = |points: ArrayView2<f64>| moments(points).likelihood();
    let (first, second) = points.view().split_at(Axis(0), cut);
    split_gain(Criterion::Bic, &fit(points.view()), &fit(first), &fit(second)).unwrap()
}

#[test]
fn delta_bic_is_positive_only_at_a_change() {
    let mut points = normal(1, 400, 3);
    assert!(delta_bic(&points, 200) < 0.0);
    points.slice_mut(s![200.., ..]).mapv_inplace(|x| x + 1.0);
    assert!(delta_bic(&points, 200) > 0.0);
}

#[test]
fn identical_points_have_no_likelihood() {
    assert_eq!(moments(Array2::ones((8, 2)).view()).likelihood(), None);
    assert_eq!(Moments::empty(2).likelihood(), None);
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn the_likelihood_is_the_sum_of_literal_densities(seed: u64, d in 1..6usize, n in 12..40usize) {
        let (points, others) = (normal(seed, n, d) + 2.0, normal(!seed, 5, d));
        let fit = moments(points.view()).likelihood().unwrap();
        assert_close(fit.log_likelihood, literal_log_likelihood(points.view(), points.view()), 1e-8);
        prop_assert_eq!(fit.parameters, d * (d + 3) / 2);
        let coefficients = Array1::from(moments(points.view()).log_density().unwrap());
        let found = coefficients.dot(&Array1::from(moments(others.view()).sums));
        assert_close(found, literal_log_likelihood(points.view(), others.view()), 1e-7);
    }

    #[test]
    fn running_sums_equal_direct_ones(seed: u64, start in 0..20usize, length in 1..20usize) {
        let points = normal(seed, 40 * 3, 4);
        let rows: Vec<[f32; 4]> = points.rows().into_iter().map(|row| std::array::from_fn(|j| row[j] as f32)).collect();
        let mut running = vec![Moments::empty(4)];
        for block in rows.chunks(3) {
            let mut next = Moments::empty(4);
            next.continue_from(running.last().unwrap(), gather::<4, 5>(block).as_flattened());
            running.push(next);
        }
        let direct = moments(points.slice(s![3 * start..3 * (start + length), ..]));
        let window = running[start + length].plus(&running[start], -1.0);
        window.sums.iter().zip(direct.sums).for_each(|(&a, b)| assert_close(a, b, 1e-4));
    }

    #[test]
    fn delta_bic_ignores_an_invertible_affine_map(seed: u64, d in 1..6usize, cut in 15..45usize) {
        let points = normal(seed, 60, d);
        let map = normal(!seed, d, d);
        prop_assume!(svd(map.view()).unwrap().values[d - 1] > 0.02);
        let mapped = points.dot(&map) + normal(seed ^ 1, 1, d) * 5.0;
        assert_close(delta_bic(&mapped, cut), delta_bic(&points, cut), 1e-6);
    }

    #[test]
    fn the_evidence_is_the_product_of_student_t_predictions(seed: u64, d in 1..5usize, n in 1..20usize) {
        let points = normal(seed, n, d) + 0.5;
        let (mut kappa, mut nu) = (0.7, d as f64 + 2.0);
        let found = NormalInverseWishart { mean_strength: kappa, covariance_strength: nu }.fit(moments(points.view()));
        let (mut mean, mut scatter, mut expected) = (Array1::<f64>::zeros(d), Array2::<f64>::eye(d) * nu, 0.0);
        for x in points.rows() {
            let (offset, freedom, d) = (&x - &mean, nu - d as f64 + 1.0, d as f64);
            let (determinant, distance) = shape(offset.view(), &(&scatter * ((kappa + 1.0) / (kappa * freedom))));
            expected += libm::lgamma((freedom + d) / 2.0) - libm::lgamma(freedom / 2.0) - d / 2.0 * (freedom * PI).ln()
                - determinant / 2.0 - (freedom + d) / 2.0 * (distance / freedom).ln_1p();
            let column = offset.view().insert_axis(Axis(1));
            scatter = scatter + column.dot(&column.t()) * (kappa / (kappa + 1.0));
            mean = mean + offset / (kappa + 1.0);
            (kappa, nu) = (kappa + 1.0, nu + 1.0);
        }
        assert_close(Criterion::Evidence.score(&found).unwrap(), expected, 1e-8);
    }
}
