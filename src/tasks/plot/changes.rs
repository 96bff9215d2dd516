//! The evidence for a change of speaker, over a recording.

use super::{Axis, Colour, Figure, Mark, Panel};
use crate::{Change, Detector, Diarization};
use std::time::Duration;

/// The curve gets a strip for this many seconds, and at most this many strips.
const STRIP_SECONDS: f64 = 150.0;
const MOST_STRIPS: usize = 48;
/// No line is drawn across a longer pause.
const LONGEST_STEP: Duration = Duration::from_secs(2);

/// The result's changes are the peaks of the `raw` detector, or else those between its speakers.
pub fn change_curve(id: &str, found: &Diarization, raw: Option<Detector>) -> Figure {
    let Diarization { duration, changes, .. } = found;
    let curve = found.curve.as_ref().map_or(&[][..], |curve| &curve.scores);
    let point = |change: &Change| (change.time.as_secs_f64(), change.score);
    let (score, question) = match raw {
        Some(Detector::Evidence) => ("log Bayes factor", "One Gaussian or two?"),
        Some(Detector::Bic) => ("ΔBIC", "One Gaussian or two?"),
        None => ("log odds of a change", "The same speaker or another?"),
    };
    let (low, high) =
        curve.iter().fold((-10f64, 10f64), |(low, high), test| (low.min(test.score), high.max(test.score)));
    let strips = ((duration.as_secs_f64() / STRIP_SECONDS).ceil() as usize).clamp(1, MOST_STRIPS);
    let length = (*duration).max(Duration::from_secs(1)).as_secs_f64() / strips as f64;
    let strip = |index: usize| {
        let (start, end) = (index as f64 * length, (index + 1) as f64 * length);
        let spoken = curve
            .chunk_by(|a, b| b.time - a.time <= LONGEST_STEP)
            .flat_map(|run| run.iter().map(point).chain([(f64::NAN, f64::NAN)]));
        Panel::new(
            "",
            Axis::linear("time (s)").within(start, end),
            Axis::linear(&format!("{score} (nats)")).within(1.1 * low, 1.1 * high),
        )
        .with(if raw.is_some() { "peak" } else { "change" }, Mark::Rules, Colour::Red, changes.iter().map(point))
        .with(
            "threshold: above it, a change is likelier than none",
            Mark::Dashes,
            Colour::Black,
            [(start, 0.0), (end, 0.0)],
        )
        .with(
            score,
            Mark::Line,
            Colour::Blue,
            spoken.filter(|(time, _)| time.is_nan() || (start..=end).contains(time)),
        )
    };
    Figure {
        title: format!("{question} {id}"),
        columns: 1,
        size: (1100, 260),
        panels: (0..strips).map(strip).collect(),
    }
}
