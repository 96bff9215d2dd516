//! The library for JavaScript. Options and results cross as JSON, and files as bytes.

mod editor;
mod listener;
mod options;

use js_sys::Function;
use options::{Choices, told};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use whospoke::annotation::{Format, Speakers, Transcript};
use whospoke::{Audio, Diarization, Options, Warning};

type Result<T> = std::result::Result<T, JsError>;

thread_local!(static PROGRESS: RefCell<Option<Function>> = const { RefCell::new(None) });

/// Tells JavaScript the share that is done. Its functions are not `Send`, but there is only one thread.
fn report(done: f64) {
    PROGRESS.with_borrow(|own| own.as_ref().map(|own| own.call1(&JsValue::NULL, &done.into())));
}

fn diarized(audio: &Audio, choices: &Choices, mut options: Options, progress: Option<Function>) -> Result<Diarization> {
    PROGRESS.set(progress);
    options.progress = Some(Arc::new(report));
    choices.diarizer()?.diarize_audio(audio, &options).map_err(told)
}

fn worded(warnings: &[Warning]) -> Value {
    warnings.iter().map(|warning| warning.explain(&options::Keywords).to_string()).collect()
}

fn result(audio: &Audio, choices: &str, progress: Option<Function>) -> Result<String> {
    let choices = Choices::parse(choices)?;
    let found = diarized(audio, &choices, choices.options()?, progress)?;
    let mut all: Value = found.to_text(Format::Json, choices.id()).parse()?;
    all["gaps"] = found.gaps.iter().map(|gap| json!([gap.start.as_secs_f64(), gap.end.as_secs_f64()])).collect();
    all["warnings"] = worded(&found.warnings);
    Ok(all.to_string())
}

/// The command's JSON, with `gaps` and `warnings`.
#[wasm_bindgen(js_name = diarizeFile)]
pub fn diarize_file(bytes: Vec<u8>, choices: &str, progress: Option<Function>) -> Result<String> {
    result(&Audio::from_bytes(bytes).map_err(told)?, choices, progress)
}

#[wasm_bindgen(js_name = diarizeSamples)]
pub fn diarize_samples(samples: &[f32], rate: u32, choices: &str, progress: Option<Function>) -> Result<String> {
    result(&Audio::from_samples(samples, rate).map_err(told)?, choices, progress)
}

/// What JSON has beside its turns.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Known {
    duration: f64,
    turns: Vec<Rated>,
    /// Only a result of `diarize` has them.
    gaps: Option<Vec<[f64; 2]>>,
}

#[derive(Deserialize)]
struct Rated {
    start: f64,
    end: f64,
    confidence: Option<f64>,
}

/// From turns in any format.
fn speakers(text: &str, choices: &Choices) -> Result<Speakers> {
    let mut all = Format::recognise(text).unwrap_or_default().parse(text, choices.id()).map_err(told)?;
    if all.len() > 1 {
        return Err(JsError::new(&format!("the turns are of {} recordings; give those of one", all.len())));
    }
    let mut speakers = Speakers::from(choices.names()?.apply(&all.pop_first().unwrap_or_default().1));
    let known: Known = serde_json::from_str(text).unwrap_or_default();
    let rated = |turn: &Rated| Some((options::span(turn.start, turn.end), turn.confidence?));
    speakers.confidence = known.turns.iter().filter_map(rated).collect();
    speakers.confidence.sort_by_key(|(span, _)| span.start);
    speakers.are_exact = !choices.smooth.unwrap_or(known.gaps.is_some());
    speakers.gaps = known.gaps.map(|gaps| gaps.into_iter().map(|[start, end]| options::span(start, end)).collect());
    speakers.duration = options::span(0.0, known.duration).end;
    Ok(speakers)
}

/// `warn` is called with each warning.
#[wasm_bindgen]
pub fn label(transcript: Vec<u8>, turns: &str, choices: &str, warn: &Function) -> Result<Vec<u8>> {
    let (transcript, choices) = (Transcript::from_bytes(transcript).map_err(told)?, Choices::parse(choices)?);
    let (format, speakers) = (choices.format()?.unwrap_or(transcript.format()), speakers(turns, &choices)?);
    let warn =
        |warning: Warning| _ = warn.call1(&JsValue::NULL, &warning.explain(&options::Keywords).to_string().into());
    transcript.write(format, &speakers, &choices.layout(), warn).map_err(told)
}
