//! Scoring a hypothesis against a reference: DER as NIST's md-eval counts it, and JER as pyannote.metrics does.

mod assignment;
mod changes;
mod faults;
mod protocol;
mod regions;
mod sweep;
mod talk;

pub use faults::Faults;
pub use protocol::Protocol;

use super::{Span, Timeline, support};
use crate::{Error, Result};
use protocol::Speakers;
use std::time::Duration;
use sweep::sweep;
use talk::Talk;

/// In one recording. The mapping is cubic in this.
const MOST_SPEAKERS: usize = 2000;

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

/// In order of label.
fn by_speaker(timeline: &Timeline) -> Result<Speakers> {
    match timeline.speakers() {
        ..=MOST_SPEAKERS => Ok(timeline.by_label().into_values().collect()),
        count => Err(Error::unusable(
            format!("its {count} speakers are past the limit of {MOST_SPEAKERS}"),
            "check the column of names",
        )),
    }
}

impl Protocol {
    /// Scores one recording within `regions`, or else from the reference's first turn to its last.
    ///
    /// A reference that was read from RTTM brings its other lines, as in md-eval: `NOSCORE` and `NON-LEX` are left out,
    /// and without `regions`, `SEGMENT` lines and words widen the time that is scored.
    ///
    /// Labels need not agree: speakers are mapped one to one, so that they share the most time.
    ///
    /// # Errors
    /// If a timeline has more than 2000 speakers.
    pub fn score(self, reference: &Timeline, hypothesis: &Timeline, regions: Option<&[Span]>) -> Result<Score> {
        let (truth, found, regions) = (by_speaker(reference)?, by_speaker(hypothesis)?, &reference.evaluated(regions));
        // `paired` is time times the lesser of the two numbers of speakers: what is neither missed nor a false alarm.
        let (mut stretches, mut paired) = (Vec::new(), Duration::ZERO);
        sweep((&truth, &found), regions, &reference.noise_zones(), self, |span, talking, heard| {
            paired += (span.end - span.start) * talking.len().min(heard.len()) as u32;
            stretches.push(span);
        });
        let whole = Talk::new(&truth, &found, regions);
        let scored = Talk::new(&truth, &found, &support(stretches.into_iter(), Duration::ZERO));

        // md-eval maps the speakers before it cuts the collars, and pyannote.metrics after.
        let before = whole.mapping();
        let after = if scored == whole { before.clone() } else { scored.mapping() };
        let time = |nanoseconds: &i64| Duration::from_nanos(nanoseconds.unsigned_abs());
        let right: Duration = before.into_iter().map(|pair| time(&scored.shared[pair])).sum();
        let jaccard = |(a, b): (usize, usize)| match scored.shared[(a, b)] {
            0 => 0.0,
            shared => shared as f64 / (scored.truth[a] + scored.found[b] - shared) as f64,
        };
        let heard = |times: &[i64]| times.iter().filter(|&&time| time > 0).count();
        let [speech, spoken] = [&scored.truth, &scored.found].map(|times| times.iter().map(time).sum::<Duration>());
        let (true_changes, found_changes) = (changes::of(&truth, regions), changes::of(&found, regions));
        Ok(Score {
            speech: speech.as_secs_f64(),
            miss: (speech - paired).as_secs_f64(),
            false_alarm: (spoken - paired).as_secs_f64(),
            confusion: (paired - right).as_secs_f64(),
            jaccard: heard(&scored.truth) as f64 - after.into_iter().map(jaccard).sum::<f64>(),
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
