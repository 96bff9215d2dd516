//! What is muted, and what should be checked by ear. A word that is left in is worse than one that is lost.

use crate::annotation::{Span, Timeline, support};
use std::time::Duration;

/// A turn is muted this far into another's, and this far where we heard nobody.
const MARGIN: Duration = Duration::from_millis(500);
const REACH: Duration = Duration::from_secs(3);
/// Less than this is not left between two muted stretches.
const SLIVER: Duration = Duration::from_millis(500);
/// Where we cannot tell who speaks, it is muted if the person speaks this near.
const PRESENT: Duration = Duration::from_secs(20);
/// Under these confidences, another's turn counts as such a place, and is listed if it is left in.
const UNSURE: f64 = 0.6;
const DOUBTFUL: f64 = 0.7;

/// A place that was left in, but where a muted person may be heard.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Doubt {
    /// In the recording.
    pub span: Span,
    /// Whom we took it for.
    pub speaker: String,
    /// From 0 to 1, how sure that is.
    pub confidence: f64,
}

fn widened(span: &Span, by: Duration) -> Span {
    span.start.saturating_sub(by)..span.end + by
}

fn touches(spans: &[Span], span: &Span) -> bool {
    spans.get(spans.partition_point(|own| own.end <= span.start)).is_some_and(|own| own.start < span.end)
}

/// For the speakers that are `muted`, by their numbers. `unclear` is where anyone may speak.
pub fn spans(timeline: &Timeline, muted: &[bool], unclear: &[Span], end: Duration) -> Vec<Span> {
    let of = |wanted: bool| {
        support(
            timeline.turns().iter().filter(|turn| muted[turn.speaker] == wanted).map(|turn| turn.span()),
            Duration::ZERO,
        )
    };
    let (own, others) = (of(true), of(false));
    let reaching = |turn: &Span| {
        let before = others[..others.partition_point(|other| other.start < turn.start)]
            .last()
            .map_or(Duration::ZERO, |other| other.end);
        let after = others
            .get(others.partition_point(|other| other.end <= turn.end))
            .map_or(Duration::MAX, |other| other.start);
        let (near, far) = (widened(turn, MARGIN), widened(turn, REACH));
        before.clamp(far.start, near.start)..after.clamp(near.end, far.end)
    };
    let shared = unclear.iter().filter(|span| touches(&own, &widened(span, PRESENT))).map(|span| widened(span, MARGIN));
    support(own.iter().map(reaching).chain(shared).map(|span| span.start..span.end.min(end)), SLIVER)
}

/// The turns that may well be someone else's.
pub fn unsure(timeline: &Timeline, confidence: &[f64]) -> Vec<Span> {
    timeline
        .tracks()
        .zip(confidence)
        .filter(|(_, confidence)| **confidence < UNSURE)
        .map(|((span, _), _)| span)
        .collect()
}

/// The least sure come first.
pub fn doubts(timeline: &Timeline, confidence: &[f64], muted: &[Span]) -> Vec<Doubt> {
    let is_left = |span: &Span| {
        muted.get(muted.partition_point(|own| own.end < span.end)).is_none_or(|own| own.start > span.start)
    };
    let unsure =
        timeline.tracks().zip(confidence).filter(|((span, _), confidence)| **confidence < DOUBTFUL && is_left(span));
    let mut all = Vec::from_iter(unsure.map(|((span, speaker), &confidence)| Doubt {
        span,
        speaker: speaker.into(),
        confidence,
    }));
    all.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    all
}
