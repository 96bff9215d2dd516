//! One HTML page to listen to a result and correct it. It works from disk, and its policy forbids other sites.

use super::playback::Playback;
use crate::annotation::text::markup;
use crate::annotation::{Faults, Format, Protocol, Span, Timeline, Utterance};
use crate::tasks::formats::json::seconds;
use crate::{Diarization, Result};
use serde::Serialize;
use serde_json::{Value, json};
use std::time::Duration;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: [&str; 10] = [
    include_str!("script/common.js"),
    include_str!("script/edits.js"),
    include_str!("script/plots.js"),
    include_str!("script/tables.js"),
    include_str!("script/view.js"),
    include_str!("script/player.js"),
    include_str!("script/lanes.js"),
    include_str!("script/words.js"),
    include_str!("script/review.js"),
    include_str!("script/page.js"),
];
/// The usual collar, for a second DER beside the one that the marks show.
const COLLAR: Duration = Duration::from_millis(250);

/// What decided the number of speakers.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Count {
    Found,
    Bounded,
    Forced,
    /// With the turns.
    Given,
}

pub struct Report<'a> {
    pub id: &'a str,
    pub found: &'a Diarization,
    pub count: Count,
    pub reference: Option<&'a Timeline>,
    pub words: Option<Vec<Utterance>>,
    pub warnings: Vec<String>,
    pub waveform: Value,
    pub playback: Playback,
}

impl Report<'_> {
    pub fn html(&self) -> Result<String> {
        let mut data: Value = self.found.to_text(Format::Json, self.id).parse().expect("it is JSON");
        data["changes"] = self.found.changes.iter().map(|change| seconds(change.time)).collect();
        data["waveform"] = self.waveform.clone();
        data["count"] = json!(self.count);
        data["warnings"] = json!(self.warnings);
        data["audio"] = self.playback.identity()?;
        let cue = |Utterance { span, speaker, text, .. }: &Utterance| json!({"start": seconds(span.start), "end": seconds(span.end), "speaker": speaker, "text": text});
        data["words"] = self.words.iter().flatten().map(cue).collect();
        data["reference"] = self.reference.map(|reference| self.against(reference)).transpose()?.into();
        // The curve of a long recording would take many times its size as a value.
        #[derive(Serialize)]
        struct Data {
            #[serde(flatten)]
            rest: Value,
            curve: Curve,
        }
        #[derive(Serialize)]
        struct Curve {
            times: Vec<f64>,
            scores: Vec<i64>,
        }
        let tests = self.found.curve.iter().flat_map(|curve| &curve.scores);
        let (times, scores) = tests.map(|test| (seconds(test.time), test.score.round() as i64)).unzip();
        let data =
            serde_json::to_string(&Data { rest: data, curve: Curve { times, scores } }).expect("every key is text");
        let source = self.playback.url();
        // Filled in one pass, so that a name cannot pass for a place to fill.
        let part = |(index, part): (usize, &str)| match (index % 2, part) {
            (1, "title") => markup(self.id),
            (1, "style") => STYLE.into(),
            (1, "script") => SCRIPT.join("\n"),
            (1, "data") => data.replace('<', "\\u003c"),
            (1, "source") => source.as_ref().map_or(String::new(), |source| format!("src=\"{source}\"")),
            _ => part.into(),
        };
        Ok(PAGE.split("%%").enumerate().map(part).collect())
    }

    fn against(&self, reference: &Timeline) -> Result<Value> {
        let (faults, joined) = (Faults::new(reference, &self.found.timeline)?, reference.support(Duration::ZERO));
        let spans = |spans: &[Span]| {
            spans.iter().map(|span| json!([seconds(span.start), seconds(span.end)])).collect::<Value>()
        };
        let joined = joined.by_label();
        let speaker = |name: &str| {
            let turns = spans(joined.get(name).map_or(&[], Vec::as_slice));
            json!({"name": name, "partner": faults.mapping.get(name), "turns": turns})
        };
        let rates = |collar: Duration| -> Result<Value> {
            let protocol = Protocol { collar, ..Protocol::default() };
            let score = protocol.score(reference, &self.found.timeline, None)?;
            Ok(json!({
                "collar": seconds(collar),
                "der": score.der(),
                "miss": score.miss(),
                "false_alarm": score.false_alarm(),
                "confusion": score.confusion(),
            }))
        };
        Ok(json!({
            "speakers": reference.by_label().into_keys().map(speaker).collect::<Value>(),
            "faults": {"miss": spans(&faults.miss), "false_alarm": spans(&faults.false_alarm), "confusion": spans(&faults.confusion)},
            "rates": [rates(Duration::ZERO)?, rates(COLLAR)?],
        }))
    }
}
