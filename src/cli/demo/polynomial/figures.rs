//! The study's pictures.

use super::criteria::{CRITERIA, EVIDENCE, Entry, Kind, LEAVE_ONE_OUT};
use super::data::{Data, sine};
use super::paths::{Excess, RidgeStep};
use super::textbook::SmallSample;
use super::{Candidate, Study, curve};
use crate::models::PointFit;
use crate::selection::best;
use crate::tasks::plot::Colour::{Black, Blue, Green, Grey, Orange, Purple, Red};
use crate::tasks::plot::Mark::{Dashes, Dots, Line, Rings};
use crate::tasks::plot::{Axis, Figure, Panel, Point, spaced};

/// More points than this would hide the curves, so an even sample is shown.
const MOST_DOTS: usize = 400;

pub fn all(study: &Study) -> Vec<(&'static str, Figure)> {
    let mut figures =
        vec![("fits", fits(study)), ("criteria", criteria(study)), ("risk", risk(study)), ("ridge", ridge(study))];
    figures.extend(study.posterior.as_ref().map(|posterior| ("average", average(study, posterior))));
    figures.extend(study.data.noise.map(|_| ("excess", excess(study))));
    figures.push(("evidence", bases(study)));
    figures.extend(study.small_sample.as_ref().map(|view| ("small-sample", small_sample(view))));
    figures
}

fn along(data: &Data, value: impl Fn(f64) -> f64) -> Vec<Point> {
    spaced(0.0, 1.0, 120).map(|x| (data.original(x), value(x))).collect()
}

/// The points, and the truth where it is known.
fn scatter(data: &Data, title: String) -> Panel {
    let (low, high) = data.y.iter().fold((f64::MAX, f64::MIN), |(low, high), &y| (low.min(y), high.max(y)));
    let dots =
        data.x.iter().zip(&data.y).step_by(data.x.len().div_ceil(MOST_DOTS)).map(|(&x, &y)| (data.original(x), y));
    Panel::new(title, Axis::linear("x"), Axis::linear("y").within(low - 0.2 * (high - low), high + 0.2 * (high - low)))
        .with("data", Dots, Grey, dots)
        .with("sin(2πx)", Dashes, Green, data.noise.map_or(Vec::new(), |_| along(data, sine)))
}

/// A value for each degree, with a gap where it is undefined.
fn by_degree(study: &Study, value: impl Fn(&Candidate) -> Option<f64>) -> Vec<Point> {
    against_degree(study.candidates.iter().map(value))
}

/// The least-squares fits of a few degrees, of all that there are.
fn fitted(data: &Data, fits: &[&PointFit]) -> Vec<Panel> {
    let mut degrees = [0, 1, 3, 9].map(|degree| degree.min(fits.len() - 1)).to_vec();
    degrees.dedup();
    let panel = |degree: usize| {
        let curve = along(data, |x| curve(fits[degree], x));
        scatter(data, format!("degree {degree}")).with("least squares", Line, Red, curve)
    };
    degrees.into_iter().map(panel).collect()
}

fn fits(study: &Study) -> Figure {
    let fits: Vec<&PointFit> = study.candidates.iter().map(|candidate| &candidate.squares).collect();
    let panels = fitted(&study.data, &fits);
    Figure { title: "From too stiff to too flexible".into(), columns: 2, size: (440, 300), panels }
}

/// With a gap where a value is undefined.
fn against_degree(values: impl IntoIterator<Item = Option<f64>>) -> Vec<Point> {
    (0..).map(f64::from).zip(values.into_iter().map(|value| value.unwrap_or(f64::NAN))).collect()
}

fn evidence(title: &str, scores: &[Option<f64>]) -> Panel {
    let (values, choice) = (against_degree(scores.iter().copied()), best(scores));
    let outcome = choice.map_or("undefined".into(), |degree| format!("picks {degree}"));
    Panel::new(format!("{title}: {outcome}"), Axis::whole("degree"), Axis::linear("log evidence (nats)"))
        .with("evidence", Line, Purple, values.clone())
        .with("", Dots, Purple, values.clone())
        .with("its choice", Rings, Black, choice.map(|degree| values[degree]))
}

fn bases(study: &Study) -> Figure {
    let panels =
        vec![evidence("monomials", &study.scores(EVIDENCE)), evidence("orthogonal basis", &study.orthogonal.evidence)];
    Figure {
        title: "The evidence depends on the prior, and so on the basis".into(),
        columns: 2,
        size: (440, 320),
        panels,
    }
}

fn small_sample(view: &SmallSample) -> Figure {
    let training = against_degree(view.fits.iter().map(|fit| Some(fit.training_risk.sqrt())));
    let test = against_degree(view.test_errors.iter().map(|error| error.map(f64::sqrt)));
    let errors = Panel::new("training and test error", Axis::whole("degree"), Axis::linear("root mean squared error"))
        .with("training error", Line, Blue, training)
        .with("test error", Line, Orange, test);
    let mut panels = fitted(&view.data, &view.fits.iter().collect::<Vec<_>>());
    panels.extend([errors, evidence("evidence", &view.orthogonal.evidence)]);
    let title = format!("On {} points a high degree fits the noise, and the evidence sees it", view.data.x.len());
    Figure { title, columns: 3, size: (370, 280), panels }
}

fn criteria(study: &Study) -> Figure {
    let panel = |(index, criterion): (usize, &Entry)| {
        let (suffix, axis) = match criterion.kind {
            Kind::Likelihood => ("", Axis::linear("nats (higher wins)")),
            Kind::Risk => (" risk", Axis::log("risk (lower wins)")),
            Kind::Density => (" density", Axis::linear("nats (higher wins)")),
        };
        let values = by_degree(study, |candidate| Some(criterion.shown(candidate.verdicts[index]?)));
        let band = study.candidates.iter().zip(&values).filter_map(|(candidate, &(degree, value))| {
            let error = candidate.verdicts[index]?.standard_error?;
            Some((
                degree,
                if criterion.kind == Kind::Risk { (value - error).max(value / 3.0) } else { value - error },
                value + error,
            ))
        });
        let choice = study.choice(index);
        let outcome = choice.map_or("undefined".into(), |degree| format!("picks {degree}"));
        Panel::new(format!("{}{suffix}: {outcome}", criterion.name), Axis::whole("degree"), axis)
            .with_band("± 1 standard error", Blue, band)
            .with("criterion", Line, Blue, values.clone())
            .with("", Dots, Blue, values.clone())
            .with("its choice", Rings, Red, choice.map(|degree| values[degree]))
    };
    Figure {
        title: "Every criterion against the degree".into(),
        columns: 4,
        size: (310, 250),
        panels: CRITERIA.iter().enumerate().map(panel).collect(),
    }
}

/// Training risk, its leave-one-out estimate and the true risk, each over the same x.
fn risks(study: &Study, title: &str, x: Axis, [training, estimate, truth]: [Vec<Point>; 3]) -> Panel {
    Panel::new(title, x, Axis::log("mean squared error"))
        .with("training risk", Line, Blue, training)
        .with("leave-one-out estimate", Dashes, Orange, estimate)
        .with("true risk", Line, Red, truth.into_iter().filter(|_| study.data.noise.is_some()))
}

fn risk(study: &Study) -> Figure {
    let curves = [
        by_degree(study, |candidate| Some(candidate.squares.training_risk)),
        by_degree(study, |candidate| Some(-candidate.verdicts[LEAVE_ONE_OUT]?.score)),
        by_degree(study, |candidate| study.data.true_risk(&candidate.squares)),
    ];
    let floor = study.data.noise.map_or(Vec::new(), |noise| by_degree(study, |_| Some(noise * noise)));
    let panel = risks(study, "", Axis::whole("degree"), curves).with("noise", Dashes, Black, floor);
    Figure {
        title: "Training risk only falls, so it cannot choose".into(),
        columns: 1,
        size: (720, 400),
        panels: vec![panel],
    }
}

fn ridge(study: &Study) -> Figure {
    let path = |value: &dyn Fn(&RidgeStep) -> Option<f64>| -> Vec<Point> {
        study.ridge.iter().map(|step| (step.fit.penalty, value(step).unwrap_or(f64::NAN))).collect()
    };
    let estimate = path(&|step| step.leave_one_out);
    let choice = best(&estimate.iter().map(|(_, risk)| Some(-risk)).collect::<Vec<_>>()).map(|step| estimate[step]);
    let curves = [path(&|step| Some(step.fit.training_risk)), estimate, path(&|step| step.true_risk)];
    let sizes = Panel::new("the weights shrink", Axis::log("penalty λ"), Axis::log("size"));
    let sizes = (0..study.candidates.len()).fold(sizes, |panel, power| {
        panel.with("each |weight|", Line, Grey, path(&|step| Some(step.fit.weights[power].abs())))
    });
    let panels = vec![
        sizes.with("‖w‖, the matching radius τ", Line, Purple, path(&|step| Some(step.fit.norm))),
        risks(study, "the risk", Axis::log("penalty λ"), curves).with("best estimate", Rings, Black, choice),
    ];
    Figure {
        title: format!("The ridge path at degree {}", study.candidates.len() - 1),
        columns: 2,
        size: (480, 380),
        panels,
    }
}

fn average(study: &Study, posterior: &[f64]) -> Figure {
    let predictions: Vec<_> =
        spaced(0.0, 1.0, 120).filter_map(|x| Some((study.data.original(x), study.predictions(x)?))).collect();
    let band = predictions
        .iter()
        .map(|(x, (all, _))| (*x, all.mean - 2.0 * all.variance.sqrt(), all.mean + 2.0 * all.variance.sqrt()));
    let chosen = format!("best degree ({})", study.choice(EVIDENCE).unwrap_or(0));
    let curves = scatter(&study.data, "prediction".into())
        .with_band("± 2 standard deviations", Blue, band)
        .with("average of all degrees", Line, Blue, predictions.iter().map(|(x, (all, _))| (*x, all.mean)))
        .with(&chosen, Dashes, Red, predictions.iter().map(|(x, (_, one))| (*x, one.mean)));
    let weights = Panel::new(
        "each degree's weight",
        Axis::whole("degree"),
        Axis::linear("posterior probability").within(0.0, 1.0),
    );
    let weights = (0..).map(f64::from).zip(posterior).fold(weights, |panel, (degree, &share)| {
        panel.with_band("posterior", Purple, [(degree - 0.4, 0.0, share), (degree + 0.4, 0.0, share)]).with(
            "",
            Line,
            Purple,
            [(degree - 0.4, share), (degree + 0.4, share)],
        )
    });
    Figure {
        title: "Averaging over degrees, by their evidence".into(),
        columns: 2,
        size: (480, 380),
        panels: vec![curves, weights],
    }
}

fn excess(study: &Study) -> Figure {
    let panel = |excess: &Excess| {
        let path = |value: &dyn Fn(f64) -> f64| -> Vec<Point> {
            excess.estimation.iter().map(|&(points, error)| (points as f64, value(error))).collect()
        };
        let top = study
            .excess
            .iter()
            .flat_map(|other| other.estimation.iter().map(|(_, error)| error + other.approximation))
            .fold(0.0, f64::max);
        let title = format!("degree {}: approximation error {:.1e}", excess.degree, excess.approximation);
        Panel::new(title, Axis::log("points"), Axis::log("excess risk").within(1e-4 * top, 2.0 * top))
            .with("excess risk, their sum", Line, Red, path(&|error| error + excess.approximation))
            .with("approximation error", Dashes, Black, path(&|_| excess.approximation))
            .with("estimation error", Dashes, Blue, path(&|error| error))
    };
    let title = "More data cure the estimation error only".into();
    Figure { title, columns: 3, size: (380, 340), panels: study.excess.iter().map(panel).collect() }
}
