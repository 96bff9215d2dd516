//! Scoring a hypothesis against a reference: DER as NIST's md-eval counts it, and JER as pyannote.metrics does.

mod changes;
mod faults;
mod sweep;

pub use faults::Faults;

use super::{Span, Timeline, support};
use crate::{Error, Result};
use pathfinding::{kuhn_munkres::kuhn_munkres, matrix::Matrix};
use std::time::Duration;
use sweep::{Talk, talk};

/// In one recording. The mapping is cubic in this.
const MOST_SPEAKERS: usize = 2000;

/// What is scored. The default has no collar, and scores overlap.
///
/// ```
/// use std::time::Duration;
/// use whospoke::annotation::{Protocol, Timeline};
///
/// let at = Duration::from_secs;
/// let reference = Timeline::from_turns([(at(0)..at(6), "Ann"), (at(6)..at(10), "Bo")])?;
/// let hypothesis = Timeline::from_turns([(at(0)..at(7), "S1"), (at(7)..at(10), "S2")])?;
/// let mut protocol = Protocol::default();
/// assert_eq!(protocol.score(&reference, &hypothesis, None)?.der(), Some(0.1));
/// protocol.collar = at(1);
/// assert_eq!(protocol.score(&reference, &hypothesis, None)?.der(), Some(0.0));
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Protocol {
    /// The time that is left out on each side of every reference boundary. pyannote.metrics gives both sides' sum.
    pub collar: Duration,
    /// Whether the time where reference turns overlap is left out.
    pub skip_overlap: bool,
}

/// How a hypothesis differs from its reference. The [`sum`](Iterator::sum) of scores pools their recordings.
///
/// A rate is a fraction, or `None` where there is nothing to divide by.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The scored seconds of the reference. Each speaker's time counts, also where they overlap.
    pub speech: f64,
    /// How many speak in the reference, within the regions.
    pub reference_speakers: usize,
    /// How many speak in the hypothesis, within the regions.
    pub hypothesis_speakers: usize,
    /// The recordings in which those two numbers are equal.
    pub exact_counts: usize,
    /// How many recordings were scored.
    pub recordings: usize,
    miss: f64,
    false_alarm: f64,
    confusion: f64,
    /// The sum of the Jaccard errors of the reference speakers with scored time, and their number.
    jaccard: f64,
    scored_speakers: usize,
    true_changes: usize,
    found_changes: usize,
    paired_changes: usize,
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Score {
    /// The diarization error rate: miss, false alarm and confusion together.
    pub fn der(&self) -> Option<f64> {
        share(self.miss + self.false_alarm + self.confusion, self.speech)
    }

    /// The share of the speech for which the hypothesis has no speaker.
    pub fn miss(&self) -> Option<f64> {
        share(self.miss, self.speech)
    }

    /// The time in which the hypothesis has a speaker too many, as a share of the speech.
    pub fn false_alarm(&self) -> Option<f64> {
        share(self.false_alarm, self.speech)
    }

    /// The share of the speech that goes to the wrong speaker.
    pub fn confusion(&self) -> Option<f64> {
        share(self.confusion, self.speech)
    }

    /// The Jaccard error rate: the mean over reference speakers of 1 − intersection/union with their mapped speaker.
    pub fn jer(&self) -> Option<f64> {
        share(self.jaccard, self.scored_speakers as f64)
    }

    /// The share of the hypothesis's changes of speaker that lie within 0.5 s of a true one.
    pub fn change_precision(&self) -> Option<f64> {
        share(self.paired_changes as f64, self.found_changes as f64)
    }

    /// The share of the true changes of speaker that the hypothesis has within 0.5 s.
    pub fn change_recall(&self) -> Option<f64> {
        share(self.paired_changes as f64, self.true_changes as f64)
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            speech: a.speech + b.speech,
            miss: a.miss + b.miss,
            false_alarm: a.false_alarm + b.false_alarm,
            confusion: a.confusion + b.confusion,
            jaccard: a.jaccard + b.jaccard,
            scored_speakers: a.scored_speakers + b.scored_speakers,
            reference_speakers: a.reference_speakers + b.reference_speakers,
            hypothesis_speakers: a.hypothesis_speakers + b.hypothesis_speakers,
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

/// In order of label.
fn by_speaker(timeline: &Timeline) -> Result<Speakers> {
    match timeline.speakers() {
        ..=MOST_SPEAKERS => Ok(timeline.by_label().into_values().collect()),
        count => Err(Error::Unusable(format!(
            "its {count} speakers are past the limit of {MOST_SPEAKERS}; check the column of names"
        ))),
    }
}

impl Protocol {
    /// Scores one recording within `regions`, or else from the reference's first turn to its last.
    ///
    /// Labels need not agree: speakers are mapped one to one, so that they share the most time.
    ///
    /// # Errors
    /// If a timeline has more than 2000 speakers.
    pub fn score(self, reference: &Timeline, hypothesis: &Timeline, regions: Option<&[Span]>) -> Result<Score> {
        let regions =
            &regions.map_or(vec![reference.extent()], |regions| support(regions.iter().cloned(), Duration::ZERO));
        let (truth, found) = (by_speaker(reference)?, by_speaker(hypothesis)?);
        let (whole, scored) = talk(&truth, &found, regions, self);

        // md-eval maps the speakers before it cuts the collars, and pyannote.metrics after.
        let right: Duration = mapping(&whole).into_iter().map(|pair| scored.shared[pair]).sum();
        let jaccard = |(a, b): (usize, usize)| match scored.shared[(a, b)] {
            Duration::ZERO => 0.0,
            shared => shared.div_duration_f64(scored.truth[a] + scored.found[b] - shared),
        };
        let heard = |times: &[Duration]| times.iter().filter(|time| !time.is_zero()).count();
        let (speech, spoken): (Duration, Duration) = (scored.truth.iter().sum(), scored.found.iter().sum());
        let (true_changes, found_changes) = (changes::of(&truth, regions), changes::of(&found, regions));
        Ok(Score {
            speech: speech.as_secs_f64(),
            miss: (speech - scored.paired).as_secs_f64(),
            false_alarm: (spoken - scored.paired).as_secs_f64(),
            confusion: (scored.paired - right).as_secs_f64(),
            jaccard: heard(&scored.truth) as f64 - mapping(&scored).into_iter().map(jaccard).sum::<f64>(),
            scored_speakers: heard(&scored.truth),
            reference_speakers: heard(&whole.truth),
            hypothesis_speakers: heard(&whole.found),
            exact_counts: usize::from(heard(&whole.truth) == heard(&whole.found)),
            recordings: 1,
            true_changes: true_changes.len(),
            found_changes: found_changes.len(),
            paired_changes: changes::paired(&true_changes, &found_changes),
        })
    }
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
