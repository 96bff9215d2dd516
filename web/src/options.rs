//! The options of a call, and errors in their words.

use crate::Result;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::time::Duration;
use wasm_bindgen::JsError;
use whospoke::annotation::{Layout, Names, Span, TranscriptFormat};
use whospoke::audio::Channel;
use whospoke::{Diarizer, Error, Options, Settings, Vocabulary};

/// `package/index.d.ts` says which of them each call takes.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Choices {
    id: Option<String>,
    speakers: Option<usize>,
    min_speakers: Option<usize>,
    max_speakers: Option<usize>,
    cluster_penalty: Option<f64>,
    overlap: bool,
    channel: Option<usize>,
    embeddings: bool,
    name: BTreeMap<String, String>,
    format: Option<String>,
    per_word: bool,
    max_line_width: Option<usize>,
    max_line_count: Option<usize>,
    colours: bool,
    pub smooth: Option<bool>,
    pub sample_rate: u32,
    pub delay: Option<f64>,
}

impl Choices {
    pub fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|error| JsError::new(&format!("an option is wrong: {error}")))
    }

    pub fn id(&self) -> &str {
        self.id.as_deref().unwrap_or("recording")
    }

    pub fn is_forced(&self) -> bool {
        self.speakers.is_some()
    }

    pub fn diarizer(&self) -> Result<Diarizer> {
        let mut settings = Settings::default();
        (settings.speakers, settings.min_speakers, settings.max_speakers) =
            (self.speakers, self.min_speakers, self.max_speakers);
        (settings.cluster_penalty, settings.fast_overlap) = (self.cluster_penalty, self.overlap);
        Diarizer::new(settings).map_err(told)
    }

    pub fn names(&self) -> Result<Names> {
        Names::new(self.name.clone()).map_err(told)
    }

    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        (options.channel, options.names, options.embeddings) =
            (self.channel.map_or(Channel::Mix, Channel::One), self.names()?, self.embeddings);
        Ok(options)
    }

    pub fn format(&self) -> Result<Option<TranscriptFormat>> {
        self.format.as_deref().map(str::parse).transpose().map_err(told)
    }

    pub fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        (layout.per_word, layout.colours) = (self.per_word, self.colours);
        (layout.max_line_width, layout.max_line_count) = (self.max_line_width, self.max_line_count);
        (layout.id, layout.title) = (self.id().into(), self.id().into());
        layout
    }
}

/// From seconds. What is no time counts as 0.
pub fn span(start: f64, end: f64) -> Span {
    let time = |seconds: f64| Duration::from_micros((seconds.min(1e7) * 1e6).round() as u64);
    time(start)..time(end.max(start))
}

pub struct Keywords;

impl Vocabulary for Keywords {
    fn name(&self, parameter: &str) -> String {
        let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
        parameter
            .split('_')
            .enumerate()
            .map(|(place, word)| if place == 0 { word.to_owned() } else { capital(word) })
            .collect()
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        format!("{}: {}", self.name(parameter), value.unwrap_or("true"))
    }

    fn mention(&self, parameter: &str) -> String {
        format!("the option {}", self.name(parameter))
    }
}

pub fn told(error: Error) -> JsError {
    JsError::new(&error.explain(&Keywords).to_string())
}
