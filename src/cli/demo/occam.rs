//! Occam's razor: a flexible model spreads its evidence over more data sets, so a simple one wins where it fits.

use super::{Demonstration, aligned, cell, normal_draws};
use crate::Result;
use crate::models::LinearModel;
use crate::selection::{Criterion, best, posterior};
use crate::tasks::plot::Colour::{Blue, Green, Grey, Red};
use crate::tasks::plot::Mark::{Dots, Line};
use crate::tasks::plot::{Axis, Colour, Figure, Panel, spaced};
use serde_json::{Value, json};

const DEGREES: [usize; 3] = [1, 2, 3];
const COLOURS: [Colour; 3] = [Blue, Red, Green];
const POINTS: usize = 25;
const NOISE: f64 = 0.15;
/// The prior is wide enough for the weights of a whole cycle, which reach about 30.
const ALPHA: f64 = 0.002;
/// Data sets from no cycles of a sine to one.
const SETS: usize = 101;

struct DataSet {
    cycles: f64,
    points: Vec<(f64, f64)>,
    evidence: Vec<Option<f64>>,
    posterior: Vec<f64>,
}

pub struct Study(Vec<DataSet>);

impl Study {
    /// Every data set gets the same noise, so that only its shape differs.
    pub fn new(seed: u64) -> Result<Self> {
        let set = |cycles: f64| {
            let point = |(x, draw): (f64, f64)| (x, (std::f64::consts::TAU * cycles * x).sin() + NOISE * draw);
            let points: Vec<(f64, f64)> = spaced(0.0, 1.0, POINTS).zip(normal_draws(seed)).map(point).collect();
            let (x, y): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
            let evidence = |&degree: &usize| {
                Ok(Criterion::Evidence
                    .score(&LinearModel::polynomial(&x, &y, degree)?.bayesian(ALPHA, NOISE.powi(-2))?))
            };
            let evidence: Vec<Option<f64>> = DEGREES.iter().map(evidence).collect::<Result<_>>()?;
            Ok(DataSet { cycles, points, posterior: posterior(&evidence).unwrap_or_default(), evidence })
        };
        spaced(0.0, 1.0, SETS).map(set).collect::<Result<_>>().map(Self)
    }
}

impl Demonstration for Study {
    fn table(&self) -> String {
        let row = |set: &DataSet| {
            let scores =
                (0..DEGREES.len()).map(|model| cell(set.evidence[model], 2, best(&set.evidence) == Some(model)));
            [format!("{:.1} ", set.cycles)].into_iter().chain(scores).collect()
        };
        let table = aligned(&["cycles c", "degree 1", "degree 2", "degree 3"], self.0.iter().step_by(10).map(row));
        format!(
            "Data sets of {POINTS} points from sin(2πcx) with noise {NOISE}. * marks the winner.\n\nLog evidence in nats: higher is better\n{table}"
        )
    }

    fn json(&self) -> Value {
        let set = |set: &DataSet| json!({"cycles": set.cycles, "evidence": set.evidence, "posterior": set.posterior, "selected": best(&set.evidence).map(|model| DEGREES[model])});
        json!({"points": POINTS, "alpha": ALPHA, "beta": NOISE.powi(-2), "degrees": DEGREES, "data_sets": self.0.iter().map(set).collect::<Value>()})
    }

    fn figures(&self) -> Vec<(&'static str, Figure)> {
        let curves = |title: &str, y: Axis, value: fn(&DataSet, usize) -> Option<f64>| {
            (0..DEGREES.len()).fold(
                Panel::new(title, Axis::linear("data set: cycles c of sin(2πcx)"), y),
                |panel, model| {
                    let points = self.0.iter().map(|set| (set.cycles, value(set, model).unwrap_or(f64::NAN)));
                    panel.with(&format!("degree {}", DEGREES[model]), Line, COLOURS[model], points)
                },
            )
        };
        let top =
            self.0.iter().flat_map(|set| set.evidence.iter().flatten()).fold(f64::MIN, |top, &score| top.max(score));
        let panels = vec![
            curves(
                "the simplest peaks highest and falls first",
                Axis::linear("log evidence (nats)").within(top - 18.0, top + 1.0),
                |set, model| set.evidence[model],
            ),
            curves("so each wins somewhere", Axis::linear("posterior probability"), |set, model| {
                set.posterior.get(model).copied()
            }),
        ];
        let example = |index: usize| {
            let set = &self.0[index];
            let title = format!("c = {:.2}: degree {} wins", set.cycles, DEGREES[best(&set.evidence).unwrap_or(0)]);
            Panel::new(title, Axis::linear("x"), Axis::linear("y").within(-1.5, 1.5)).with(
                "data",
                Dots,
                Grey,
                set.points.iter().copied(),
            )
        };
        vec![
            ("occam", Figure { title: "Occam's razor, computed".into(), columns: 2, size: (480, 360), panels }),
            (
                "occam-data",
                Figure {
                    title: "Three of the data sets".into(),
                    columns: 3,
                    size: (320, 280),
                    panels: [10, 50, 90].map(example).into(),
                },
            ),
        ]
    }
}
