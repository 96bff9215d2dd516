//! The study as tables and as JSON.

use super::criteria::{CRITERIA, Kind};
use super::textbook::{Orthogonal, SmallSample};
use super::{Candidate, Study};
use crate::cli::demo::{aligned, cell};
use crate::selection::Prediction;
use crate::tasks::plot::spaced;
use serde_json::{Map, Value, json};

pub fn table(study: &Study) -> String {
    let source = study.data.noise.map_or("of your own".into(), |noise| format!("from sin(2πx) with noise {noise}"));
    let training = |degree: usize| Some(study.candidates[degree].squares.training_risk);
    let truth = |degree: usize| study.data.true_risk(&study.candidates[degree].squares);
    let risks: [Column; 2] = [("training", &training), ("true", &truth)];
    let posterior = |degree: usize| Some((study.posterior.as_ref()?[degree] * 100.0).round() / 100.0);
    [
        format!("{} points {source}. * marks each criterion's choice.\n", study.data.x.len()),
        section(study, "Log scores in nats: higher is better", Kind::Likelihood, 2, &[("posterior", &posterior)]),
        section(
            study,
            "Mean squared error of least squares: lower is better",
            Kind::Risk,
            4,
            &risks[..1 + usize::from(study.data.noise.is_some())],
        ),
        section(study, "Log predictive density of one point: higher is better", Kind::Density, 3, &[]),
        orthogonal(&study.orthogonal),
    ]
    .into_iter()
    .chain(study.small_sample.as_ref().map(small_sample))
    .collect::<Vec<_>>()
    .join("\n")
}

fn evidence_cells(view: &Orthogonal, degree: usize) -> [String; 2] {
    let share = view.posterior.as_ref().map(|posterior| (posterior[degree] * 100.0).round() / 100.0);
    [cell(view.evidence[degree], 2, view.selected == Some(degree)), cell(share, 2, false)]
}

fn orthogonal(view: &Orthogonal) -> String {
    let row = |degree: usize| [format!("{degree} ")].into_iter().chain(evidence_cells(view, degree)).collect();
    let table = aligned(&["degree", "evidence", "posterior"], (0..view.evidence.len()).map(row));
    format!("Log evidence under an orthogonal basis, in which each spare term has its cost: higher is better\n{table}")
}

fn small_sample(view: &SmallSample) -> String {
    let row = |degree: usize| {
        let training = cell(Some(view.fits[degree].training_risk), 4, false);
        let test = cell(view.test_errors[degree], 4, false);
        [format!("{degree} "), training, test].into_iter().chain(evidence_cells(&view.orthogonal, degree)).collect()
    };
    format!(
        "On only {} points with half the noise, the training error falls but the test error rises again: overfitting.\n\
         The evidence, under the orthogonal basis, chooses without any test points.\n{}",
        view.data.x.len(),
        aligned(&["degree", "training error", "test error", "evidence", "posterior"], (0..view.fits.len()).map(row))
    )
}

/// A heading, and a value for each degree.
type Column<'a> = (&'a str, &'a dyn Fn(usize) -> Option<f64>);

fn section(study: &Study, title: &str, kind: Kind, decimals: usize, extras: &[Column]) -> String {
    let criteria = || CRITERIA.iter().enumerate().filter(|(_, criterion)| criterion.kind == kind);
    let headings: Vec<&str> = ["degree"]
        .into_iter()
        .chain(criteria().map(|(_, criterion)| criterion.name))
        .chain(extras.iter().map(|extra| extra.0))
        .collect();
    let row = |(degree, candidate): (usize, &Candidate)| {
        let verdicts = criteria().map(|(index, criterion)| {
            let verdict = candidate.verdicts[index];
            let value =
                cell(verdict.map(|verdict| criterion.shown(verdict)), decimals, study.choice(index) == Some(degree));
            verdict
                .and_then(|verdict| verdict.standard_error)
                .map_or(value.clone(), |error| format!("{value}± {}", cell(Some(error), decimals, false)))
        });
        let extras = extras.iter().map(|(_, value)| cell(value(degree), decimals, false));
        [format!("{degree} ")].into_iter().chain(verdicts).chain(extras).collect()
    };
    format!("{title}\n{}", aligned(&headings, study.candidates.iter().enumerate().map(row)))
}

/// An object with a key for each criterion that has a value.
fn by_criterion(value: impl Fn(usize) -> Option<Value>) -> Map<String, Value> {
    CRITERIA
        .iter()
        .enumerate()
        .filter_map(|(index, criterion)| Some((criterion.key.to_owned(), value(index)?)))
        .collect()
}

pub fn json(study: &Study) -> Value {
    let model = |(degree, Candidate { squares, bayesian, verdicts, .. }): (usize, &Candidate)| {
        json!({
            "degree": degree,
            "weights": squares.weights,
            "scores": by_criterion(|index| Some(json!(verdicts[index].map(|verdict| verdict.score)))),
            "standard_errors": by_criterion(|index| Some(json!(verdicts[index]?.standard_error?))),
            "alpha": bayesian.as_ref().map(|fit| fit.alpha()),
            "beta": bayesian.as_ref().map(|fit| fit.beta()),
            "posterior": study.posterior.as_ref().map(|posterior| posterior[degree]),
            "training_risk": squares.training_risk,
            "true_risk": study.data.true_risk(squares),
        })
    };
    let ridge = study.ridge.iter().map(|step| {
        let fit = &step.fit;
        json!({"lambda": fit.penalty, "radius": fit.norm, "training_risk": fit.training_risk, "leave_one_out_risk": step.leave_one_out, "true_risk": step.true_risk})
    });
    let excess = study.excess.iter().flat_map(|excess| {
        excess.estimation.iter().map(|(points, estimation)| json!({"degree": excess.degree, "points": points, "approximation": excess.approximation, "estimation": estimation}))
    });
    let band = |prediction: Prediction| json!({"mean": prediction.mean, "sd": prediction.variance.sqrt()});
    let predictions = spaced(0.0, 1.0, 21).filter_map(|x| {
        let (averaged, best) = study.predictions(x)?;
        Some(json!({"x": study.data.original(x), "averaged": band(averaged), "best": band(best)}))
    });
    let small_sample = study.small_sample.as_ref().map(|SmallSample { data, fits, test_errors, orthogonal }| {
        let training: Vec<f64> = fits.iter().map(|fit| fit.training_risk).collect();
        json!({"x": data.x, "y": data.y, "training_risk": training, "true_risk": test_errors, "orthogonal": orthogonal})
    });
    json!({
        "points": study.data.x.len(),
        "x_range": study.data.span,
        "models": study.candidates.iter().enumerate().map(model).collect::<Value>(),
        "selected": by_criterion(|index| Some(json!(study.choice(index)))),
        "ridge_path": ridge.collect::<Value>(),
        "excess_risk": excess.collect::<Value>(),
        "predictions": predictions.collect::<Value>(),
        "orthogonal": study.orthogonal,
        "small_sample": small_sample,
    })
}
