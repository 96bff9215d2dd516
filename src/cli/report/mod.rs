//! One HTML page to look at and listen to a result. It works from disk, and its policy forbids the network.

mod sound;

pub use sound::Sound;

use crate::annotation::formats::markup;
use crate::annotation::formats::rttm::Segment;
use crate::annotation::score::{Faults, Protocol, score};
use crate::annotation::{Span, support};
use crate::cli::formats::json::{diarization_object, seconds};
use crate::{Change, Diarization, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: [&str; 4] =
    [include_str!("common.js"), include_str!("plots.js"), include_str!("tables.js"), include_str!("page.js")];
/// The usual collar, for a second DER beside the one that the marks show.
const COLLAR: Duration = Duration::from_millis(250);

pub struct Report<'a> {
    pub id: &'a str,
    pub duration: Duration,
    pub found: &'a Diarization,
    /// The change test at every step. Split channels have no one curve.
    pub curve: &'a [Change],
    pub reference: Option<&'a [Segment]>,
    pub sound: &'a Sound,
    /// From the page's folder to audio that is not embedded.
    pub link: Option<PathBuf>,
}

impl Report<'_> {
    pub fn html(&self) -> Result<String> {
        let mut data = diarization_object(self.id, self.duration, self.found);
        let (times, scores): (Vec<f64>, Vec<i64>) =
            self.curve.iter().map(|test| (seconds(test.time), test.score.round() as i64)).unzip();
        data["curve"] = json!({"times": times, "scores": scores});
        data["changes"] = self.found.changes.iter().map(|change| seconds(change.time)).collect();
        data["waveform"] = self.sound.waveform();
        data["reference"] = self.reference.map(|reference| self.against(reference)).transpose()?.into();
        let source = self.sound.data_url().or(self.link.as_deref().map(url));
        // Filled in one pass, so that a name cannot pass for a place to fill.
        let part = |(index, part): (usize, &str)| match (index % 2, part) {
            (1, "title") => markup(self.id),
            (1, "style") => STYLE.into(),
            (1, "script") => SCRIPT.join("\n"),
            (1, "data") => data.to_string().replace('<', "\\u003c"),
            (1, "source") => source.as_ref().map_or(String::new(), |source| format!("src=\"{source}\"")),
            _ => part.into(),
        };
        Ok(PAGE.split("%%").enumerate().map(part).collect())
    }

    fn against(&self, reference: &[Segment]) -> Result<Value> {
        let hypothesis = Segment::all(&self.found.timeline);
        let (faults, found) = (Faults::new(reference, &hypothesis)?, Segment::by_speaker(&hypothesis)?);
        let spans = |spans: &[Span]| {
            spans.iter().map(|span| json!([seconds(span.start), seconds(span.end)])).collect::<Value>()
        };
        let speaker = |(index, (name, lines)): (usize, (String, Vec<Span>))| {
            let partner = faults.pairs.iter().find(|pair| pair.0 == index).map(|pair| &found[pair.1].0);
            json!({"name": name, "partner": partner, "turns": spans(&support(lines.into_iter(), Duration::ZERO))})
        };
        let rates = |collar: Duration| -> Result<Value> {
            let [der, miss, false_alarm, confusion, ..] =
                score(reference, &hypothesis, None, Protocol { collar, skip_overlap: false })?.rates();
            Ok(
                json!({"collar": seconds(collar), "der": der, "miss": miss, "false_alarm": false_alarm, "confusion": confusion}),
            )
        };
        Ok(json!({
            "speakers": Segment::by_speaker(reference)?.into_iter().enumerate().map(speaker).collect::<Value>(),
            "faults": {"miss": spans(&faults.miss), "false_alarm": spans(&faults.false_alarm), "confusion": spans(&faults.confusion)},
            "rates": [rates(Duration::ZERO)?, rates(COLLAR)?],
        }))
    }
}

fn url(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    path.iter().map(|name| percent_encode(name.as_encoded_bytes(), ESCAPED).to_string()).collect::<Vec<_>>().join("/")
}
