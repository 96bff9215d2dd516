//! Scoring a hypothesis against a reference: DER as NIST's md-eval counts it, and JER as pyannote.metrics does.

mod changes;
mod faults;
mod sweep;

pub use faults::Faults;

use crate::Result;
use crate::annotation::Span;
use crate::annotation::formats::rttm::Segment;
use pathfinding::{kuhn_munkres::kuhn_munkres, matrix::Matrix};
use std::time::Duration;
use sweep::{Talk, talk};

#[derive(Debug, Clone, Copy, Default)]
pub struct Protocol {
    /// Not scored on each side of every reference boundary.
    pub collar: Duration,
    pub skip_overlap: bool,
}

/// Seconds and counts that add up over recordings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    /// Each speaker's scored time counts, also where they overlap.
    pub speech: f64,
    miss: f64,
    false_alarm: f64,
    confusion: f64,
    /// The sum of the Jaccard errors of the reference speakers with scored time, and their number.
    jaccard: f64,
    scored_speakers: usize,
    pub true_speakers: usize,
    pub found_speakers: usize,
    pub exact_counts: usize,
    pub recordings: usize,
    true_changes: usize,
    found_changes: usize,
    paired_changes: usize,
}

impl Tally {
    /// DER, miss, false alarm, confusion, JER, and the precision and recall of changes. A share of nothing is undefined.
    pub fn rates(&self) -> [Option<f64>; 7] {
        let paired = self.paired_changes as f64;
        [
            (self.miss + self.false_alarm + self.confusion, self.speech),
            (self.miss, self.speech),
            (self.false_alarm, self.speech),
            (self.confusion, self.speech),
            (self.jaccard, self.scored_speakers as f64),
            (paired, self.found_changes as f64),
            (paired, self.true_changes as f64),
        ]
        .map(|(part, whole)| (whole > 0.0).then(|| part / whole))
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            speech: a.speech + b.speech,
            miss: a.miss + b.miss,
            false_alarm: a.false_alarm + b.false_alarm,
            confusion: a.confusion + b.confusion,
            jaccard: a.jaccard + b.jaccard,
            scored_speakers: a.scored_speakers + b.scored_speakers,
            true_speakers: a.true_speakers + b.true_speakers,
            found_speakers: a.found_speakers + b.found_speakers,
            exact_counts: a.exact_counts + b.exact_counts,
            recordings: a.recordings + b.recordings,
            true_changes: a.true_changes + b.true_changes,
            found_changes: a.found_changes + b.found_changes,
            paired_changes: a.paired_changes + b.paired_changes,
        })
    }
}

/// Each speaker's lines as they were written.
type Speakers = Vec<Vec<Span>>;

fn by_speaker(segments: &[Segment]) -> Result<Speakers> {
    Ok(Segment::by_speaker(segments)?.into_iter().map(|(_, lines)| lines).collect())
}

/// From the first turn to the last.
fn extent(reference: &[Segment]) -> Span {
    let (starts, ends) = (reference.iter().map(|line| line.span.start), reference.iter().map(|line| line.span.end));
    starts.min().unwrap_or_default()..ends.max().unwrap_or_default()
}

/// Scores one recording within `regions`, or else from the reference's first turn to its last.
pub fn score(
    reference: &[Segment],
    hypothesis: &[Segment],
    regions: Option<&[Span]>,
    protocol: Protocol,
) -> Result<Tally> {
    let extent = [extent(reference)];
    let (truth, found, regions) = (by_speaker(reference)?, by_speaker(hypothesis)?, regions.unwrap_or(&extent));
    let (whole, scored) = talk(&truth, &found, regions, protocol);

    // md-eval maps the speakers before it cuts the collars, and pyannote.metrics after.
    let right: Duration = mapping(&whole).into_iter().map(|pair| scored.shared[pair]).sum();
    let jaccard = |(a, b): (usize, usize)| match scored.shared[(a, b)] {
        Duration::ZERO => 0.0,
        shared => shared.div_duration_f64(scored.truth[a] + scored.found[b] - shared),
    };
    let heard = |times: &[Duration]| times.iter().filter(|time| !time.is_zero()).count();
    let (speech, spoken): (Duration, Duration) = (scored.truth.iter().sum(), scored.found.iter().sum());
    let (true_changes, found_changes) = (changes::of(&truth, regions), changes::of(&found, regions));
    Ok(Tally {
        speech: speech.as_secs_f64(),
        miss: (speech - scored.paired).as_secs_f64(),
        false_alarm: (spoken - scored.paired).as_secs_f64(),
        confusion: (scored.paired - right).as_secs_f64(),
        jaccard: heard(&scored.truth) as f64 - mapping(&scored).into_iter().map(jaccard).sum::<f64>(),
        scored_speakers: heard(&scored.truth),
        true_speakers: heard(&whole.truth),
        found_speakers: heard(&whole.found),
        exact_counts: usize::from(heard(&whole.truth) == heard(&whole.found)),
        recordings: 1,
        true_changes: true_changes.len(),
        found_changes: found_changes.len(),
        paired_changes: changes::paired(&true_changes, &found_changes),
    })
}

/// The pairs of a true and a found speaker that share the most time, by the Hungarian method.
fn mapping(talk: &Talk) -> Vec<(usize, usize)> {
    // The solver wants no more rows than columns.
    let flipped = talk.truth.len() > talk.found.len();
    let pair = |(row, column): (usize, usize)| if flipped { (column, row) } else { (row, column) };
    let (rows, columns) = pair(talk.shared.dim());
    if rows == 0 {
        return Vec::new();
    }
    let weights = Matrix::from_fn(rows, columns, |place| talk.shared[pair(place)].as_micros() as i64);
    kuhn_munkres(&weights).1.into_iter().enumerate().map(pair).collect()
}
