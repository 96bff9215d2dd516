//! What the diarizer finds.

use crate::annotation::Timeline;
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
    pub(crate) fn silence(duration: Duration) -> Self {
        let posterior = vec![Count { speakers: 0, probability: 1.0 }];
        let (timeline, changes, warnings) = Default::default();
        Self { timeline, posterior, changes, telephone: false, duration, warnings }
    }
}

/// A number of speakers, and how likely it is.
#[derive(Debug, Clone, Copy, PartialEq)]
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
