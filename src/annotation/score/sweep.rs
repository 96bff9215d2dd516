//! One pass through time that adds up who talks with whom.

use super::{Protocol, Speakers};
use crate::annotation::{Span, support};
use ndarray::Array2;
use std::collections::BTreeSet;
use std::time::Duration;

pub struct Talk {
    /// For each true and each found speaker, and for each pair of them.
    pub truth: Vec<Duration>,
    pub found: Vec<Duration>,
    pub shared: Array2<Duration>,
    /// Time times the lesser of the two numbers of speakers: what is neither missed nor a false alarm.
    pub paired: Duration,
}

/// What starts or ends.
#[derive(Clone, Copy)]
enum Kind {
    Truth(usize),
    Found(usize),
    /// A line of the reference. md-eval takes any two at once for overlap, even of one speaker.
    Line,
    Region,
    Collar,
}

impl Talk {
    fn add(&mut self, truth: &BTreeSet<usize>, found: &BTreeSet<usize>, time: Duration) {
        self.paired += time * truth.len().min(found.len()) as u32;
        found.iter().for_each(|&b| self.found[b] += time);
        for &a in truth {
            self.truth[a] += time;
            found.iter().for_each(|&b| self.shared[(a, b)] += time);
        }
    }
}

/// The talk in all of `regions`, and in the part of them that `protocol` scores.
pub fn talk(truth: &Speakers, found: &Speakers, regions: &[Span], protocol: Protocol) -> (Talk, Talk) {
    let zeros = |speakers: &Speakers| vec![Duration::ZERO; speakers.len()];
    let empty = || Talk {
        truth: zeros(truth),
        found: zeros(found),
        shared: Array2::default((truth.len(), found.len())),
        paired: Duration::ZERO,
    };
    let (mut whole, mut scored) = (empty(), empty());
    sweep(truth, found, regions, protocol, |span, talking, heard, is_scored| {
        whole.add(talking, heard, span.end - span.start);
        if is_scored {
            scored.add(talking, heard, span.end - span.start);
        }
    });
    (whole, scored)
}

/// Visits each stretch of `regions` in which nothing changes: with the true and the found speakers, and whether it is scored.
pub fn sweep(
    truth: &Speakers,
    found: &Speakers,
    regions: &[Span],
    protocol: Protocol,
    mut visit: impl FnMut(Span, &BTreeSet<usize>, &BTreeSet<usize>, bool),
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
            add(&(edge.saturating_sub(protocol.collar)..edge.saturating_add(protocol.collar)), Kind::Collar)
        });
    }
    regions.iter().for_each(|region| add(region, Kind::Region));
    events.sort_by_key(|event| event.0);

    let mut now = Duration::ZERO;
    let (mut talking, mut heard, [mut lines, mut inside, mut collars]) = (BTreeSet::new(), BTreeSet::new(), [0; 3]);
    for (time, step, kind) in events {
        if time > now && inside > 0 {
            visit(now..time, &talking, &heard, collars == 0 && (lines < 2 || !protocol.skip_overlap));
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
            Kind::Collar => collars += step,
        }
    }
}
