//! Stretches of time without a speaker.

use std::ops::Range;
use std::time::Duration;

/// A stretch of time, counted from the start of the recording. It is pyannote's `Segment`.
pub type Span = Range<Duration>;

/// A turn as a file has it: its span, and its speaker's label.
pub type Track = (Span, String);

/// About 116 days: later than any recording, and early enough for sums of nanoseconds.
pub const LATEST: Duration = Duration::from_secs(10_000_000);

/// To the microsecond, if it lies from 0 to [`LATEST`].
pub fn from_seconds(seconds: f64) -> Option<Duration> {
    (0.0..=LATEST.as_secs_f64()).contains(&seconds).then(|| Duration::from_micros((seconds * 1e6).round() as u64))
}

/// The same time in order, with spans joined that overlap or lie at most `gap` apart, and empty ones dropped.
pub fn support(spans: impl Iterator<Item = Span>, gap: Duration) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let joined = next.start <= last.end.saturating_add(gap);
        last.end = if joined { last.end.max(next.end) } else { last.end };
        joined
    });
    spans
}

/// The parts of `span` that lie in `regions`, which are in order and apart.
pub fn inside(span: Span, regions: &[Span]) -> impl Iterator<Item = Span> {
    let later = &regions[regions.partition_point(|region| region.end <= span.start)..];
    let parts = later.iter().map(move |region| span.start.max(region.start)..span.end.min(region.end));
    parts.take_while(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn support_joins_what_touches() {
        let spans = |seconds: &[(u64, u64)]| {
            seconds.iter().map(|&(a, b)| Duration::from_secs(a)..Duration::from_secs(b)).collect::<Vec<_>>()
        };
        let given = spans(&[(7, 8), (0, 4), (1, 2), (4, 5), (9, 9)]);
        assert_eq!(support(given.iter().cloned(), Duration::ZERO), spans(&[(0, 5), (7, 8)]));
        assert_eq!(support(given.into_iter(), Duration::from_secs(2)), spans(&[(0, 8)]));
    }
}
