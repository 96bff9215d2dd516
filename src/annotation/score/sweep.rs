//! One pass through time that finds what is scored, and who talks there.

use super::{Protocol, Speakers};
use crate::annotation::{Span, support};
use std::collections::BTreeSet;
use std::time::Duration;

/// What starts or ends.
#[derive(Clone, Copy)]
enum Kind {
    Truth(usize),
    Found(usize),
    /// A line of the reference. md-eval takes any two at once for overlap, even of one speaker.
    Line,
    Region,
    Unscored,
}

/// Visits each stretch of `regions` that is scored and in which nothing changes, with the true and the found speakers.
pub fn sweep(
    (truth, found): (&Speakers, &Speakers),
    regions: &[Span],
    unscored: &[Span],
    protocol: Protocol,
    mut visit: impl FnMut(Span, &BTreeSet<usize>, &BTreeSet<usize>),
) {
    let mut events: Vec<(Duration, i64, Kind)> = Vec::new();
    let mut add = |span: &Span, kind: Kind| events.extend([(span.start, 1, kind), (span.end, -1, kind)]);
    for (speakers, kind) in [(truth, Kind::Truth as fn(usize) -> Kind), (found, Kind::Found)] {
        for (speaker, lines) in speakers.iter().enumerate() {
            support(lines.iter().cloned(), Duration::ZERO).iter().for_each(|turn| add(turn, kind(speaker)));
        }
    }
    for line in truth.iter().flatten() {
        add(line, Kind::Line);
        [line.start, line.end].iter().for_each(|&edge| {
            add(&(edge.saturating_sub(protocol.collar)..edge.saturating_add(protocol.collar)), Kind::Unscored)
        });
    }
    unscored.iter().for_each(|zone| add(zone, Kind::Unscored));
    regions.iter().for_each(|region| add(region, Kind::Region));
    events.sort_by_key(|event| event.0);

    let mut now = Duration::ZERO;
    let (mut talking, mut heard, [mut lines, mut inside, mut left_out]) = (BTreeSet::new(), BTreeSet::new(), [0; 3]);
    for (time, step, kind) in events {
        if time > now && inside > 0 && left_out == 0 && (lines < 2 || !protocol.skip_overlap) {
            visit(now..time, &talking, &heard);
        }
        now = time;
        let switch = |speakers: &mut BTreeSet<usize>, speaker: usize| {
            _ = if step > 0 { speakers.insert(speaker) } else { speakers.remove(&speaker) }
        };
        match kind {
            Kind::Truth(speaker) => switch(&mut talking, speaker),
            Kind::Found(speaker) => switch(&mut heard, speaker),
            Kind::Line => lines += step,
            Kind::Region => inside += step,
            Kind::Unscored => left_out += step,
        }
    }
}
