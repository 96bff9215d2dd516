//! Which radius? Linear classifiers in nested norm balls, chosen by cross-validation and by a risk bound.

use super::{DELTA, Demonstration, FOLDS, aligned, cell, normal_draws};
use crate::Result;
use crate::check_setting;
use crate::models::{Regulariser, Svm, SvmFit};
use crate::selection::{Estimate, Measure, Validation, best};
use crate::tasks::plot::Colour::{Black, Blue, Green, Orange, Purple, Red};
use crate::tasks::plot::Mark::{Crosses, Dashes, Dots, Line, Rings};
use crate::tasks::plot::{Axis, Figure, Panel, Point};
use ndarray::Array2;
use rayon::prelude::*;
use serde_json::{Value, json};

const RADII: [f64; 8] = [0.25, 0.5, 0.75, 1.0, 1.5, 2.5, 4.0, 6.0];
/// The classes are centred at ± this, and spread along two slanted axes, so the best boundary does not face the means.
const CENTRE: [f64; 2] = [0.8, 0.0];
const AXES: [[f64; 2]; 2] = [[0.75, 0.75], [0.2, -0.2]];
const VIEW: f64 = 3.2;

struct Ball {
    radius: f64,
    fit: SvmFit,
    training_error: f64,
    true_error: f64,
    validated: Option<Estimate>,
    bound: Option<f64>,
}

pub struct Study {
    points: Array2<f64>,
    labels: Vec<bool>,
    balls: Vec<Ball>,
}

/// The chance of a wrong class for a new point, from the normal distribution function.
fn true_error(fit: &SvmFit) -> f64 {
    let along = |direction: [f64; 2]| fit.decision(&direction) - fit.weights[0];
    let deviation = along(AXES[0]).hypot(along(AXES[1]));
    [1.0, -1.0]
        .map(|sign| libm::erfc((along(CENTRE) + sign * fit.weights[0]) / deviation / 2f64.sqrt()) / 4.0)
        .iter()
        .sum()
}

impl Study {
    pub fn new(count: usize, seed: u64) -> Result<Self> {
        let draws: Vec<f64> = normal_draws(seed).take(3 * check_setting("points", count, 10..=10_000)?).collect();
        let labels: Vec<bool> = draws.chunks(3).map(|draw| draw[2] > 0.0).collect();
        let points = Array2::from_shape_fn((count, 2), |(i, k)| {
            draws[3 * i + 2].signum() * CENTRE[k] + draws[3 * i] * AXES[0][k] + draws[3 * i + 1] * AXES[1][k]
        });
        let svm = Svm::new(points.view(), &labels)?;
        let reach = (1.0 + [CENTRE, AXES[0], AXES[1]].as_flattened().iter().map(|x| x * x).sum::<f64>()).sqrt();
        let ball = |(index, radius): (usize, f64)| {
            let fit = svm.fit(Regulariser::Radius(radius))?;
            let wrong = points
                .rows()
                .into_iter()
                .zip(&labels)
                .filter(|(point, label)| (fit.decision(&point.to_vec()) > 0.0) != **label)
                .count();
            Ok(Ball {
                radius,
                training_error: wrong as f64 / count as f64,
                true_error: true_error(&fit),
                validated: Validation::KFold { folds: FOLDS, seed }
                    .estimate(&svm.learner(Regulariser::Radius(radius)), Measure::Loss),
                bound: svm.empirical_risk(radius, reach)?.bound(index + 1, DELTA),
                fit,
            })
        };
        let balls = RADII.into_par_iter().enumerate().map(ball).collect::<Result<_>>()?;
        Ok(Self { points, labels, balls })
    }

    /// By cross-validation, and by the bound.
    fn choices(&self) -> [Option<usize>; 2] {
        let choose = |score: fn(&Ball) -> Option<f64>| best(&self.balls.iter().map(score).collect::<Vec<_>>());
        [choose(|ball| Some(ball.validated?.score())), choose(|ball| Some(-ball.bound?))]
    }

    fn boundary(&self, index: usize) -> Panel {
        let Ball { radius, fit, .. } = &self.balls[index];
        let choosers =
            ["10-fold", "the bound"].into_iter().zip(self.choices()).filter(|&(_, choice)| choice == Some(index));
        let choosers = choosers.map(|(name, _)| name).collect::<Vec<_>>().join(" and ");
        let title =
            if choosers.is_empty() { format!("τ = {radius}") } else { format!("τ = {radius}, chosen by {choosers}") };
        let class = |label: bool| {
            self.points
                .rows()
                .into_iter()
                .zip(&self.labels)
                .filter(move |(_, own)| **own == label)
                .map(|(point, _)| (point[0], point[1]))
                .take(300)
        };
        let level = |value: f64| [-VIEW, VIEW].map(|x| (x, (value - fit.decision(&[x, 0.0])) / fit.weights[2]));
        Panel::new(title, Axis::linear("x₁").within(-VIEW, VIEW), Axis::linear("x₂").within(-VIEW, VIEW))
            .with("class +1", Dots, Blue, class(true))
            .with("class −1", Crosses, Red, class(false))
            .with("boundary", Line, Black, level(0.0))
            .with("margin (out of view for small τ)", Dashes, Black, level(1.0))
            .with("", Dashes, Black, level(-1.0))
    }
}

impl Demonstration for Study {
    fn table(&self) -> String {
        let [validated, bounded] = self.choices();
        let row = |(index, ball): (usize, &Ball)| {
            let error = cell(ball.validated.map(|risk| risk.standard_error), 3, false);
            vec![
                format!("{:.2} ", ball.radius),
                format!("{:.2e} ", ball.fit.penalty),
                format!("{:.3} ", ball.training_error),
                format!("{}± {error}", cell(ball.validated.map(|risk| risk.mean), 3, validated == Some(index))),
                cell(ball.bound, 3, bounded == Some(index)),
                format!("{:.3} ", ball.true_error),
            ]
        };
        let table = aligned(
            &["radius τ", "penalty λ", "training", "10-fold", "risk bound", "true"],
            self.balls.iter().enumerate().map(row),
        );
        format!(
            "{} points in two classes. * marks each criterion's choice.\n\nError rate of the best plane with ‖w‖ ≤ τ: lower is better\n{table}\nAll the bounds hold at once with probability {}.\n",
            self.labels.len(),
            1.0 - DELTA
        )
    }

    fn json(&self) -> Value {
        let model = |ball: &Ball| {
            json!({
                "radius": ball.radius,
                "lambda": ball.fit.penalty,
                "weights": ball.fit.weights,
                "duality_gap": ball.fit.duality_gap,
                "scores": {"k_fold": ball.validated.map(|risk| risk.score()), "srm": ball.bound.map(|bound| -bound)},
                "standard_errors": {"k_fold": ball.validated.map(|risk| risk.standard_error)},
                "training_risk": ball.training_error,
                "true_risk": ball.true_error,
            })
        };
        let [k_fold, srm] = self.choices().map(|choice| choice.map(|index| RADII[index]));
        json!({"points": self.labels.len(), "delta": DELTA, "models": self.balls.iter().map(model).collect::<Value>(), "selected": {"k_fold": k_fold, "srm": srm}})
    }

    fn figures(&self) -> Vec<(&'static str, Figure)> {
        let path = |value: fn(&Ball) -> Option<f64>| -> Vec<Point> {
            self.balls.iter().map(|ball| (ball.radius, value(ball).unwrap_or(f64::NAN))).collect()
        };
        let (validated, bounds) = (path(|ball| Some(ball.validated?.mean)), path(|ball| ball.bound));
        let chosen: Vec<Point> = self
            .choices()
            .iter()
            .zip([&validated, &bounds])
            .filter_map(|(choice, path)| Some(path[(*choice)?]))
            .collect();
        let errors = Panel::new("", Axis::log("radius τ"), Axis::log("error rate"))
            .with("risk bound", Line, Purple, bounds)
            .with("10-fold estimate", Line, Orange, validated)
            .with("training error", Dashes, Blue, path(|ball| Some(ball.training_error)))
            .with("true error", Dashes, Green, path(|ball| Some(ball.true_error)))
            .with("choice", Rings, Black, chosen);
        let panels = (0..RADII.len()).map(|index| self.boundary(index)).collect();
        vec![
            (
                "svm-boundaries",
                Figure { title: "A larger ball allows a narrower margin".into(), columns: 4, size: (320, 310), panels },
            ),
            (
                "svm-risk",
                Figure {
                    title: "A loose bound can still point to a good radius".into(),
                    columns: 1,
                    size: (760, 400),
                    panels: vec![errors],
                },
            ),
        ]
    }
}
