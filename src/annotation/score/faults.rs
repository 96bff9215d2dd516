//! Where in a recording the errors lie.

use super::sweep::{sweep, talk};
use super::{Protocol, by_speaker, extent, mapping};
use crate::Result;
use crate::annotation::formats::rttm::Segment;
use crate::annotation::{Span, support};
use std::time::Duration;

/// Without a collar, from the reference's first turn to its last.
pub struct Faults {
    /// The true and the found speakers that are taken for the same, as places in [`Segment::by_speaker`].
    pub pairs: Vec<(usize, usize)>,
    pub miss: Vec<Span>,
    pub false_alarm: Vec<Span>,
    pub confusion: Vec<Span>,
}

impl Faults {
    pub fn new(reference: &[Segment], hypothesis: &[Segment]) -> Result<Self> {
        let (truth, found, region) = (by_speaker(reference)?, by_speaker(hypothesis)?, [extent(reference)]);
        let whole = talk(&truth, &found, &region, Protocol::default()).0;
        let pairs: Vec<_> = mapping(&whole).into_iter().filter(|&pair| !whole.shared[pair].is_zero()).collect();
        let mut kinds = [Vec::new(), Vec::new(), Vec::new()];
        sweep(&truth, &found, &region, Protocol::default(), |span, talking, heard, _| {
            let right = pairs.iter().filter(|(a, b)| talking.contains(a) && heard.contains(b)).count();
            let (talking, heard) = (talking.len(), heard.len());
            for (spans, applies) in kinds.iter_mut().zip([talking > heard, heard > talking, right < talking.min(heard)])
            {
                spans.extend(applies.then(|| span.clone()));
            }
        });
        let [miss, false_alarm, confusion] = kinds.map(|spans| support(spans.into_iter(), Duration::ZERO));
        Ok(Self { pairs, miss, false_alarm, confusion })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_marked_where_it_lies() {
        let span = |start: u64, end: u64| Duration::from_secs(start)..Duration::from_secs(end);
        let lines = |lines: &[(u64, u64, &str)]| -> Vec<Segment> {
            lines.iter().map(|&(start, end, name)| Segment { span: span(start, end), speaker: name.into() }).collect()
        };
        let faults = Faults::new(
            &lines(&[(0, 10, "a"), (8, 20, "b"), (22, 30, "a")]),
            &lines(&[(0, 12, "y"), (12, 22, "x"), (22, 30, "y")]),
        )
        .unwrap();
        assert_eq!(faults.pairs, [(0, 1), (1, 0)]);
        assert_eq!(
            [faults.miss, faults.false_alarm, faults.confusion],
            [[span(8, 10)], [span(20, 22)], [span(10, 12)]]
        );
    }
}
