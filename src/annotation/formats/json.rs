//! JSON: one object on one line for each recording. Times are seconds.

use super::Track;
use super::dialect::strict;
use crate::annotation::span::from_seconds;
use crate::annotation::text::composed;
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// What is written. Only a diarizer knows the optional keys.
#[derive(Serialize)]
pub struct Document<'a> {
    id: &'a str,
    duration: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub telephone: Option<bool>,
    speakers: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posterior: Option<serde_json::Value>,
    pub turns: Vec<Written<'a>>,
    pub talk: Vec<Talk<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding_model: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Written<'a> {
    start: f64,
    end: f64,
    pub speaker: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<usize>,
}

#[derive(Deserialize)]
struct Turn {
    #[serde(flatten)]
    times: Times,
    speaker: String,
}

#[cfg(feature = "tasks")]
#[derive(Deserialize)]
struct Rated {
    start: f64,
    end: f64,
    confidence: Option<f64>,
}

#[derive(Serialize)]
pub struct Talk<'a> {
    pub speaker: &'a str,
    seconds: f64,
    turns: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding: Option<&'a [f32]>,
}

/// What is read.
#[derive(Deserialize)]
struct Stored {
    id: Option<String>,
    /// A transcript that has been labelled has them under one of the other names.
    #[serde(alias = "segments", alias = "transcription", alias = "chunks")]
    turns: Vec<Checked>,
}

/// A turn's times, in the forms of ours, of whisper.cpp and of Transformers.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a turn lacks `start` or `end` in seconds")]
enum Times {
    Seconds { start: f64, end: f64 },
    Offsets { offsets: BTreeMap<String, f64> },
    Pair { timestamp: (f64, Option<f64>) },
}

#[derive(Deserialize)]
#[serde(try_from = "Turn")]
struct Checked(Track);

impl TryFrom<Turn> for Checked {
    type Error = String;

    fn try_from(Turn { times, speaker }: Turn) -> std::result::Result<Self, String> {
        let [start, end] = match times {
            Times::Seconds { start, end } => [start, end],
            Times::Offsets { offsets } => {
                ["from", "to"].map(|edge| offsets.get(edge).map_or(f64::NAN, |time| time / 1e3))
            }
            Times::Pair { timestamp: (start, end) } => [start, end.unwrap_or(start)],
        };
        let times = from_seconds(start).zip(from_seconds(end)).filter(|(start, end)| start <= end);
        let (start, end) = times.ok_or_else(|| format!("no turn can run from {start:?} to {end:?} seconds"))?;
        Ok(Self((start..end, speaker)))
    }
}

pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

impl<'a> Document<'a> {
    pub fn new(id: &'a str, timeline: &'a Timeline, duration: Duration) -> Self {
        let turn = |(span, label): (Span, &'a str)| Written {
            start: seconds(span.start),
            end: seconds(span.end),
            speaker: label,
            confidence: None,
            channel: None,
        };
        let talk = |(speaker, label): (usize, &'a String)| Talk {
            speaker: label,
            seconds: seconds(timeline.talk_time(speaker)),
            turns: timeline.turns_of(speaker).count(),
            channel: None,
            probability: None,
            embedding: None,
        };
        Self {
            id,
            duration: seconds(duration),
            telephone: None,
            speakers: timeline.speakers(),
            posterior: None,
            embedding_model: None,
            turns: timeline.tracks().map(turn).collect(),
            talk: timeline.labels().iter().enumerate().map(talk).collect(),
        }
    }

    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("every key is text") + "\n"
    }
}

/// The turns of each recording. An object without an id is of the recording `id`.
pub(super) fn parse(text: &str, id: &str) -> Result<BTreeMap<String, Vec<Track>>> {
    let mut recordings: BTreeMap<String, Vec<Track>> = BTreeMap::new();
    for object in serde_json::Deserializer::from_str(&strict(text)).into_iter::<Stored>() {
        let Stored { id: own, turns } = object.map_err(|error| Error::Line {
            number: error.line(),
            problem: crate::Explanation::new(
                error,
                "give objects whose `turns` each have `start`, `end` and `speaker`",
            ),
        })?;
        recordings
            .entry(own.map_or_else(|| id.into(), |own| composed(&own)))
            .or_default()
            .extend(turns.into_iter().map(|turn| turn.0));
    }
    Ok(recordings)
}

/// That of each turn that states one, in what we wrote for the recording `id`.
#[cfg(feature = "tasks")]
pub fn confidence(text: &str, id: &str) -> Vec<(Span, f64)> {
    #[derive(Deserialize)]
    struct Own {
        id: String,
        turns: Vec<Rated>,
    }
    let own = serde_json::Deserializer::from_str(text)
        .into_iter::<Own>()
        .map_while(std::result::Result::ok)
        .filter(|own| own.id == id);
    let rated = |turn: Rated| Some((from_seconds(turn.start)?..from_seconds(turn.end)?, turn.confidence?));
    own.flat_map(|own| own.turns).filter_map(rated).collect()
}
