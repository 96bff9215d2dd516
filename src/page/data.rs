//! What the editor is given, as JSON. `script/types.d.ts` describes it.

use super::Waveform;
use crate::annotation::json::seconds;
use crate::annotation::{Faults, Format, Protocol, Span, Spoken, Timeline};
use crate::{Diarization, Result, Warning};
use serde::Serialize;
use serde_json::{Value, json};
use std::time::Duration;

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
    /// Two speakers were given one name.
    Merged,
}

pub struct Content<'a> {
    pub id: &'a str,
    pub found: &'a Diarization,
    pub count: Count,
    pub reference: Option<&'a Timeline>,
    pub words: &'a [Spoken],
    /// The turns that a person has checked.
    pub checked: &'a [Span],
    /// Beside those of the result.
    pub warnings: &'a [Warning],
    pub waveform: &'a Waveform,
    /// How a linked recording is known again, or null.
    pub audio: Value,
}

impl Content<'_> {
    pub fn json(&self) -> Result<String> {
        let mut data: Value = self.found.to_text(Format::Json, self.id).parse().expect("it is JSON");
        data["changes"] = self.found.changes.iter().map(|change| seconds(change.time)).collect();
        data["waveform"] = self.waveform.json();
        data["count"] = json!(self.count);
        data["warnings"] =
            self.found.warnings.iter().chain(self.warnings).map(|own| own.explain(&Reader).to_string()).collect();
        data["audio"] = self.audio.clone();
        data["checked"] = self.checked.iter().map(|span| json!([seconds(span.start), seconds(span.end)])).collect();
        data["reference"] = self.reference.map(|reference| self.against(reference)).transpose()?.into();
        // The curve and the words of a long recording would take many times their size as values.
        #[derive(Serialize)]
        struct Data<'a> {
            #[serde(flatten)]
            rest: Value,
            curve: Curve,
            words: Vec<(&'a str, f64, f64, &'a str, bool)>,
        }
        #[derive(Serialize)]
        struct Curve {
            times: Vec<f64>,
            scores: Vec<i64>,
        }
        let tests = self.found.curve.iter().flat_map(|curve| &curve.scores);
        let (times, scores) = tests.map(|test| (seconds(test.time), test.score.round() as i64)).unzip();
        let words = self
            .words
            .iter()
            .map(|own| (&*own.text, seconds(own.span.start), seconds(own.span.end), &*own.speaker, own.ends_cue));
        let data = Data { rest: data, curve: Curve { times, scores }, words: words.collect() };
        Ok(serde_json::to_string(&data).expect("every key is text"))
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

/// The page's reader may know neither flags nor keywords.
pub struct Reader;

impl crate::Vocabulary for Reader {
    fn name(&self, parameter: &str) -> String {
        parameter.replace('_', " ")
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        format!("{} set{}", self.mention(parameter), value.map_or(String::new(), |value| format!(" to {value}")))
    }

    fn mention(&self, parameter: &str) -> String {
        format!("the option “{}”", self.name(parameter))
    }
}
