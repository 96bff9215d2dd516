//! Where in a recording the errors lie.

use super::sweep::sweep;
use super::talk::Talk;
use super::{Protocol, by_speaker};
use crate::Result;
use crate::annotation::{Span, Timeline, support};
use std::collections::BTreeMap;
use std::time::Duration;

/// Where a hypothesis is wrong, without a collar, from the reference's first turn to its last.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Faults {
    /// For each label of the reference, the label of the hypothesis that is taken for the same person, if one is.
    pub mapping: BTreeMap<String, String>,
    /// Where the hypothesis has fewer speakers than the reference.
    pub miss: Vec<Span>,
    /// Where it has more.
    pub false_alarm: Vec<Span>,
    /// Where it names a wrong one.
    pub confusion: Vec<Span>,
}

impl Faults {
    /// Compares the two, with the mapping that [`Protocol::score`] uses.
    ///
    /// # Errors
    /// If a timeline has more than 2000 speakers.
    pub fn new(reference: &Timeline, hypothesis: &Timeline) -> Result<Self> {
        let (truth, found, region) = (by_speaker(reference)?, by_speaker(hypothesis)?, reference.evaluated(None));
        let whole = Talk::new(&truth, &found, &region);
        let pairs: BTreeMap<_, _> = whole.mapping().into_iter().filter(|&pair| whole.shared[pair] > 0).collect();
        let mut kinds = [Vec::new(), Vec::new(), Vec::new()];
        sweep((&truth, &found), &region, &reference.noise_zones(), Protocol::default(), |span, talking, heard| {
            let right = talking.iter().filter(|a| pairs.get(a).is_some_and(|b| heard.contains(b))).count();
            let (talking, heard) = (talking.len(), heard.len());
            for (spans, applies) in kinds.iter_mut().zip([talking > heard, heard > talking, right < talking.min(heard)])
            {
                spans.extend(applies.then(|| span.clone()));
            }
        });
        let [miss, false_alarm, confusion] = kinds.map(|spans| support(spans.into_iter(), Duration::ZERO));
        let [truth, found] = [reference, hypothesis].map(|timeline| Vec::from_iter(timeline.by_label().into_keys()));
        let mapping = pairs.into_iter().map(|(a, b)| (truth[a].to_owned(), found[b].to_owned())).collect();
        Ok(Self { mapping, miss, false_alarm, confusion })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::timeline;

    #[test]
    fn each_kind_is_marked_where_it_lies() {
        let span = |start: u64, end: u64| Duration::from_secs(start)..Duration::from_secs(end);
        let faults = Faults::new(
            &timeline(&[(0.0, 10.0, "a"), (8.0, 20.0, "b"), (22.0, 30.0, "a")]),
            &timeline(&[(0.0, 12.0, "y"), (12.0, 22.0, "x"), (22.0, 30.0, "y")]),
        )
        .unwrap();
        assert_eq!([&faults.mapping["a"], &faults.mapping["b"]], ["y", "x"]);
        assert_eq!(
            [faults.miss, faults.false_alarm, faults.confusion],
            [[span(8, 10)], [span(20, 22)], [span(10, 12)]]
        );
    }
}
