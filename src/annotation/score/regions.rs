//! The time that is scored, by the marks of a reference.

use crate::annotation::span::inside;
use crate::annotation::{Marks, Span, Timeline, support};
use std::time::Duration;

/// The edges of a laugh or a cough are vague, so this much more is left out on each side.
const NOISE_MARGIN: Duration = Duration::from_millis(500);

impl Timeline {
    /// What is evaluated of `regions`, or else of all that is annotated. Speakers are mapped over this time.
    pub(super) fn evaluated(&self, regions: Option<&[Span]>) -> Vec<Span> {
        let Marks { unscored, noises, words, annotated } = &self.marks;
        let all = noises.iter().chain(words).chain(annotated).cloned().chain(self.tracks().map(|(span, _)| span));
        let extent = all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let regions = support(regions.unwrap_or(extent.as_slice()).iter().cloned(), Duration::ZERO);
        let zones = self.zones(unscored, Duration::ZERO);
        let starts = [Duration::ZERO].into_iter().chain(zones.iter().map(|zone| zone.end));
        let kept = starts.zip(zones.iter().map(|zone| zone.start).chain([Duration::MAX]));
        kept.flat_map(|(start, end)| inside(start..end, &regions)).collect()
    }

    /// The time around laughs, coughs and breaths, which is left out as the collars are.
    pub(super) fn noise_zones(&self) -> Vec<Span> {
        self.zones(&self.marks.noises, NOISE_MARGIN)
    }

    /// `spans` in order, each widened by `margin` but not into a word or across the edge of a turn.
    fn zones(&self, spans: &[Span], margin: Duration) -> Vec<Span> {
        if spans.is_empty() {
            return Vec::new();
        }
        let (spans, words) =
            (support(spans.iter().cloned(), Duration::ZERO), support(self.marks.words.iter().cloned(), Duration::ZERO));
        let is_spoken = |time: Duration| inside(time..time + Duration::from_nanos(1), &words).next().is_some();
        // Each edge with whether it is a start: at one instant, ends come first.
        let lines = self.tracks().map(|(span, _)| span).filter(|span| !span.is_empty()).chain(words.iter().cloned());
        let mut edges: Vec<(Duration, bool)> = lines.flat_map(|span| [(span.start, true), (span.end, false)]).collect();
        edges.sort_unstable();
        let widened = |(index, span): (usize, &Span)| {
            let before = edges[..edges.partition_point(|edge| edge.0 <= span.start)].last();
            let start = span.start.saturating_sub(margin).max(before.map_or(Duration::ZERO, |edge| edge.0));
            let end = match edges.get(edges.partition_point(|&edge| edge <= (span.end, false))) {
                Some(after) => after.0.min(span.end + margin),
                None if index + 1 < spans.len() => span.end + margin,
                // md-eval scores again only at a later word or turn.
                None => Duration::MAX,
            };
            (if is_spoken(span.start) { span.start } else { start })..(if is_spoken(span.end) { span.end } else { end })
        };
        support(spans.iter().enumerate().map(widened), Duration::ZERO)
    }
}
