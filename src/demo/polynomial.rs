//! Which degree? Polynomials fitted to points, and scored by each criterion.

use crate::Result;
use crate::error::check_range;
use crate::models::linear::{LinearModel, monomials};
use crate::selection::{Criterion, best};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use serde_json::{Map, Value, json};

const CRITERIA: [&str; 3] = ["bic", "evidence", "elbo"];

/// sin(2πx) with Gaussian noise, at evenly spaced x from 0 to 1.
pub fn noisy_sine(points: usize, noise: f64, seed: u64) -> Result<(Vec<f64>, Vec<f64>)> {
    let (points, noise) = (check_range("points", points, 2..=100_000)?, check_range("noise", noise, 0.0..=1e6)?);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let point = |i: usize| {
        let x = i as f64 / (points - 1) as f64;
        (x, (std::f64::consts::TAU * x).sin() + noise * rng.sample::<f64, _>(StandardNormal))
    };
    Ok((0..points).map(point).unzip())
}

pub struct Study {
    weights: Vec<Vec<f64>>,
    /// [criteria][degrees]
    scores: [Vec<Option<f64>>; 3],
}

impl Study {
    pub fn new(x: &[f64], y: &[f64], max_degree: usize, alpha: Option<f64>, beta: Option<f64>) -> Result<Self> {
        let mut study = Self { weights: Vec::new(), scores: Default::default() };
        for degree in 0..=check_range("max-degree", max_degree, 0..=15)? {
            let model = LinearModel::new(monomials(x, degree).view(), y)?;
            let squares = model.least_squares(beta)?;
            study.scores[0].push(Criterion::Bic.score(&squares));
            study.scores[1].push(model.empirical_bayes(alpha, beta)?.and_then(|fit| Criterion::Evidence.score(&fit)));
            study.scores[2].push(Criterion::Elbo.score(&model.variational()));
            study.weights.push(squares.weights);
        }
        Ok(study)
    }

    pub fn json(&self) -> Value {
        let by_criterion = |value: &dyn Fn(&[Option<f64>]) -> Value| -> Map<String, Value> {
            CRITERIA.iter().zip(&self.scores).map(|(name, scores)| (name.to_string(), value(scores))).collect()
        };
        let model = |(degree, weights)| json!({"degree": degree, "weights": weights, "scores": by_criterion(&|scores| json!(scores[degree]))});
        json!({"models": self.weights.iter().enumerate().map(model).collect::<Value>(), "selected": by_criterion(&|scores| json!(best(scores)))})
    }

    pub fn table(&self) -> String {
        let mut table = format!("degree{}\n", CRITERIA.map(|name| format!("{name:>12} ")).concat());
        for degree in 0..self.weights.len() {
            let cell = |scores: &Vec<Option<f64>>| {
                let score = scores[degree].map_or("undefined".into(), |score| format!("{score:.2}"));
                format!("{score:>12}{}", if best(scores) == Some(degree) { '*' } else { ' ' })
            };
            table += &format!("{degree:>6}{}\n", self.scores.each_ref().map(cell).concat());
        }
        table + "\nScores are in nats, higher is better, and * marks each criterion's choice.\n"
    }
}
