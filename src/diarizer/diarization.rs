//! What the diarizer finds.

use crate::annotation::{Format, Timeline, json};
use serde::Serialize;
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
    /// What was wrong but did not stop the work, such as a file that is cut off. Each is a clause for a person to read.
    pub warnings: Vec<String>,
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
        document.to_line()
    }

    pub(crate) fn silence(duration: Duration) -> Self {
        let posterior = vec![Count { speakers: 0, probability: 1.0 }];
        let (timeline, changes, warnings) = Default::default();
        Self { timeline, posterior, changes, telephone: false, duration, warnings }
    }
}

/// A number of speakers, and how likely it is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// How many people speak.
    pub speakers: usize,
    /// From 0 to 1.
    pub probability: f64,
}

/// A moment when another person starts to speak.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// From the start of the recording.
    pub time: Duration,
    /// By how many nats two models beat one for the speech on either side. A confirmed change rests on the whole
    /// recording, so beside a brief turn its own score can be negative.
    pub score: f64,
}

/// The sliding one-or-two test over a recording, before any clustering.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ChangeCurve {
    /// The test at every 0.1 s of speech. Above zero, two models beat one.
    pub scores: Vec<Change>,
    /// The changes that the test finds by itself.
    pub peaks: Vec<Change>,
}
