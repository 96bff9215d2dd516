//! Labels that stay with their people from one run to the next.

use crate::annotation::{Span, Timeline, is_anonymous};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

fn number(label: &str) -> Option<usize> {
    label.strip_prefix('S')?.parse().ok()
}

fn shared(spans: &[Span], others: &[Span]) -> Duration {
    let of_span = |span: &Span| {
        let later = others[others.partition_point(|other| other.end <= span.start)..].iter();
        later
            .take_while(|other| other.start < span.end)
            .map(|other| other.end.min(span.end).saturating_sub(other.start.max(span.start)))
            .sum::<Duration>()
    };
    spans.iter().map(of_span).sum()
}

/// Gives each unnamed person the label that their speech had `before`. Someone new gets a number after all of those, and
/// after those that are `taken` by recordings which are left out. `is_name` knows names that look like labels.
pub fn keep(
    linked: &mut BTreeMap<String, Timeline>,
    before: &BTreeMap<String, Timeline>,
    taken: &HashSet<&str>,
    is_name: impl Fn(&str) -> bool,
) {
    let (is_label, mut votes) = (|label: &str| is_anonymous(label) && !is_name(label), BTreeMap::new());
    for (new, old) in linked.iter().filter_map(|(id, turns)| Some((turns.by_label(), before.get(id)?.by_label()))) {
        for (new, spans) in new.iter().filter(|own| is_label(own.0)) {
            for (old, others) in old.iter().filter(|own| is_label(own.0)) {
                *votes.entry((new.to_string(), old.to_string())).or_insert(Duration::ZERO) += shared(spans, others);
            }
        }
    }
    let mut votes = Vec::from_iter(votes.into_iter().filter(|own| !own.1.is_zero()));
    votes.sort_by_key(|own| std::cmp::Reverse(own.1));
    let (mut labels, mut used) = (HashMap::new(), HashSet::new());
    for ((new, old), _) in votes {
        if !labels.contains_key(&new) && used.insert(old.clone()) {
            labels.insert(new, old);
        }
    }
    let earlier = before.values().flat_map(Timeline::labels).map(String::as_str).chain(taken.iter().copied());
    let last = earlier.filter_map(number).filter(|&number| number < 1 << 30).max().unwrap_or(0);
    let mut unused = (last + 1..).map(|number| format!("S{number}")).filter(|label| !is_name(label));
    for turns in linked.values_mut() {
        *turns = turns.rename(|label| match is_label(label) {
            true => labels.entry(label.to_owned()).or_insert_with(|| unused.next().unwrap_or_default()).clone(),
            false => label.to_owned(),
        });
    }
}
