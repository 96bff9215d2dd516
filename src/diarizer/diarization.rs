//! What the diarizer finds.

use crate::Warning;
use crate::annotation::{Format, Span, Speakers, Timeline, Turn, json};
use crate::speakers::change::strongest;
use crate::speakers::voice::Voice;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// Who spoke when in one recording, and how sure the count is.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Diarization {
    /// The turns.
    pub timeline: Timeline,
    /// The counts that are not negligible, in rising order. It sums to 1, and its mode is the timeline's count.
    pub posterior: Vec<Count>,
    /// The changes of speaker that clustering confirms. Each is the start of a turn.
    pub changes: Vec<Change>,
    /// Whether the speech has only the telephone band, whatever the file's rate.
    pub telephone: bool,
    /// The length of the recording.
    pub duration: Duration,
    /// The stretches in which the file has no samples, as before sound that starts late. The Whispers do not count them.
    pub gaps: Vec<Span>,
    /// What was wrong but did not stop the work, such as a file that is cut off.
    pub warnings: Vec<Warning>,
    /// The probability of each name that [`Options::voices`](crate::Options::voices) gave.
    pub names: BTreeMap<String, f64>,
    /// Under [`Options::embeddings`](crate::Options::embeddings), the voice of each speaker who is heard alone.
    pub voices: BTreeMap<String, Voice>,
    /// For each turn of the timeline, from 0 to 1, how sure its speaker is. It serves to rank the turns.
    pub confidence: Vec<f64>,
    /// Each speaker's channel, counted from 1, if several were diarized.
    pub channels: BTreeMap<String, usize>,
    /// Under [`Options::clean`](crate::Options::clean), the stretches that are surely one speaker alone, cut at pauses.
    pub clean: Timeline,
    /// Under [`Options::explain`](crate::Options::explain), the odds of a change all through the speech, unless there are
    /// several signals.
    pub curve: Option<ChangeCurve>,
    /// Under the same, up to ten pairs of speakers who came closest to being one person, with the closest first.
    pub pairs: Vec<Pair>,
}

impl Diarization {
    /// The text of a whole file for the recording `id`, exactly as `whospoke diarize` writes it.
    ///
    /// Unlike [`Timeline::to_text`], it has the recording's true length, and in JSON the posterior.
    pub fn to_text(&self, format: Format, id: &str) -> String {
        if format != Format::Json {
            return format.write(id, &self.timeline, self.duration);
        }
        let mut document = json::Document::new(id, &self.timeline, self.duration);
        (document.telephone, document.posterior) = (Some(self.telephone), Some(serde_json::json!(self.posterior)));
        for (index, turn) in document.turns.iter_mut().enumerate() {
            turn.confidence = self.confidence.get(index).map(|confidence| (confidence * 1e3).round() / 1e3);
            turn.channel = self.channels.get(turn.speaker).copied();
        }
        for talk in &mut document.talk {
            talk.channel = self.channels.get(talk.speaker).copied();
            talk.probability = self.names.get(talk.speaker).copied();
            talk.embedding = self.voices.get(talk.speaker).map(Voice::embedding);
        }
        document.embedding_model = self.voices.values().next().map(Voice::embedding_model);
        document.to_line()
    }

    /// What a [`Transcript`](crate::annotation::Transcript) needs of it.
    pub fn speakers(&self) -> Speakers {
        let mut speakers = Speakers::from(self.timeline.clone());
        (speakers.gaps, speakers.duration) = (Some(self.gaps.clone()), self.duration);
        speakers.confidence = self.rated().map(|(span, _, confidence)| (span, confidence)).collect();
        speakers
    }

    /// Each change, with the labels of who spoke before it and who speaks after. A detector's raw peaks have none.
    pub fn handovers(&self) -> impl Iterator<Item = (&Change, Option<[&str; 2]>)> {
        let label = |turn: &Turn| &*self.timeline.labels()[turn.speaker];
        let mut all = self.timeline.handovers().peekable();
        self.changes.iter().map(move |change| {
            while all.next_if(|[_, after]| after.start < change.time).is_some() {}
            (change, all.next_if(|[_, after]| after.start == change.time).map(|turns| turns.map(label)))
        })
    }

    /// How many nats the score of this count of the posterior lies under that of the best.
    pub fn score(&self, count: &Count) -> f64 {
        (count.probability / self.posterior.iter().map(|own| own.probability).fold(0.0, f64::max)).ln()
    }

    /// Keeps the strongest of changes that lie closer than these seconds.
    pub(super) fn thin_changes(&mut self, least_gap: f64) {
        let (changes, gap) = (std::mem::take(&mut self.changes), (least_gap * 1000.0).ceil() as usize);
        self.changes = strongest(changes, gap, |change| (change.time.as_millis() as usize, change.score));
    }

    /// For turns from elsewhere, in a recording of this length. Their count is certain, and their confidence is 0.
    pub fn of_turns(timeline: Timeline, duration: Duration) -> Self {
        let posterior = vec![Count { speakers: timeline.speakers(), probability: 1.0 }];
        let confidence = vec![0.0; timeline.turns().len()];
        let (changes, warnings, names, voices, channels, clean, curve, pairs, gaps) = Default::default();
        let telephone = false;
        Self {
            timeline,
            posterior,
            changes,
            telephone,
            duration,
            warnings,
            names,
            voices,
            confidence,
            channels,
            clean,
            curve,
            pairs,
            gaps,
        }
    }

    /// Each turn's span, label and confidence.
    pub(super) fn rated(&self) -> impl Iterator<Item = Rated<'_>> {
        self.timeline.tracks().zip(&self.confidence).map(|((span, label), &confidence)| (span, label, confidence))
    }
}

type Rated<'a> = (Span, &'a str, f64);

/// The confidence of each turn of `timeline`, as the mean over the `parts` that it was made of.
pub(super) fn pooled<'a>(parts: impl Iterator<Item = Rated<'a>>, timeline: &Timeline) -> Vec<f64> {
    let mut parts: Vec<Rated> = parts.collect();
    parts.sort_by_key(|(span, label, _)| (*label, span.start));
    let of_turn = |(turn, label): (Span, &str)| {
        let first = parts.partition_point(|(span, own, _)| (*own, span.start) < (label, turn.start));
        let inside = parts[first..].iter().take_while(|(span, own, _)| *own == label && span.start < turn.end);
        let weighted = inside.map(|(span, _, confidence)| ((span.end - span.start).as_secs_f64(), confidence));
        let (sum, seconds) = weighted.fold((0.0, 0.0), |all, own| (all.0 + own.0 * own.1, all.1 + own.0));
        sum / f64::max(seconds, f64::MIN_POSITIVE)
    };
    timeline.tracks().map(of_turn).collect()
}

/// A number of speakers, and how likely it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// How many people speak.
    pub speakers: usize,
    /// From 0 to 1.
    pub probability: f64,
}

/// Two speakers who were told apart.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// Their labels.
    pub speakers: [String; 2],
    /// The log odds of one person to two, in nats.
    pub log_ratio: f64,
    /// Where the longest turn of each starts, to hear them by.
    pub times: [Duration; 2],
}

/// A moment when another person starts to speak.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// From the start of the recording.
    pub time: Duration,
    /// The log odds of a change, in nats. Between two speakers it comes from their own models and up to 2 s on each side,
    /// and is 0 where one of them is not heard alone.
    pub score: f64,
}

/// The evidence for a change all through a recording: that of the speakers' models, or of a sliding test by itself.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ChangeCurve {
    /// At every 0.1 or 0.2 s of speech. Above zero, a change is likelier than none.
    pub scores: Vec<Change>,
    /// The changes.
    pub peaks: Vec<Change>,
}
