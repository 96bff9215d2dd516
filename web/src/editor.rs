//! What the page that diarizes needs: the editor, its content and its audio, and documents from its work.

use crate::options::{Choices, span, told};
use crate::{Result, diarized, speakers};
use js_sys::{Function, Int16Array};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use whospoke::Audio;
use whospoke::annotation::text::field;
use whospoke::annotation::{Spoken, Transcript, TranscriptFormat};
use whospoke::page::{self, Content, Count, Waveform};

// JavaScript's functions are not `Send`, but there is only one thread.
thread_local!(static SOUND: RefCell<Option<(Function, Waveform)>> = const { RefCell::new(None) });

fn hear(samples: &[f32]) {
    SOUND.with_borrow_mut(|sound| {
        let Some((play, waveform)) = sound else { return };
        let whole_numbers = Vec::from_iter(samples.iter().map(|sample| (sample * 32_767.0) as i16));
        _ = play.call1(&JsValue::NULL, &Int16Array::from(&whole_numbers[..]));
        waveform.push(samples);
    });
}

/// Its markup, style and script, from which the page is built.
#[wasm_bindgen(js_name = editorParts)]
pub fn editor_parts() -> String {
    json!({"editor": page::MARKUP, "style": page::STYLE, "script": page::SCRIPT}).to_string()
}

/// Saved work, which the editor also takes in place of a transcript.
#[derive(Deserialize)]
struct Work {
    words: Vec<Word>,
}

#[derive(Deserialize)]
struct Word {
    word: String,
    start: f64,
    end: f64,
    speaker: String,
    ends_cue: bool,
}

impl Work {
    fn spoken(self) -> Vec<Spoken> {
        let spoken = |Word { word, start, end, speaker, ends_cue }| {
            let mut own = Spoken::default();
            (own.text, own.span, own.speaker, own.ends_cue) = (word, span(start, end), speaker, ends_cue);
            own
        };
        self.words.into_iter().map(spoken).collect()
    }
}

/// Gives the editor's content. `play` is handed the audio in blocks, at 16 kHz, since a browser only guesses where a
/// time lies in an MP3. A transcript that cannot be used gets a warning.
#[wasm_bindgen(js_name = editorContent)]
pub fn editor_content(
    audio: Vec<u8>,
    transcript: Option<Vec<u8>>,
    choices: &str,
    progress: Function,
    play: Function,
) -> Result<String> {
    let (audio, choices) = (Audio::from_bytes(audio).map_err(told)?, Choices::parse(choices)?);
    let text = transcript.as_deref().and_then(|bytes| str::from_utf8(bytes).ok());
    let work = text.and_then(|text| Some((serde_json::from_str::<Work>(text).ok()?, speakers(text, &choices).ok()?)));
    let (saved, given) = work.filter(|(_, given)| !given.confidence.is_empty() && !choices.is_forced()).unzip();
    let mut options = choices.options()?;
    (options.explain, options.turns) = (true, given.as_ref().map(|given| given.timeline.clone()));
    options.tap = Some(Arc::new(hear));
    SOUND.set(Some((play, Waveform::default())));
    let found = diarized(&audio, &choices, options, Some(progress))?;
    let (_, waveform) = SOUND.take().ok_or(JsError::new("another recording is being read"))?;
    if given.as_ref().is_some_and(|given| given.duration.abs_diff(found.duration).as_millis() > 100) {
        return Err(JsError::new("the saved work is of another recording; choose the one that it was made for"));
    }

    let mut warnings = Vec::new();
    let read = |bytes| Transcript::from_bytes(bytes)?.words(&found.speakers(), |warning| warnings.push(warning));
    let words = saved.map(|work| Ok(work.spoken())).or_else(|| transcript.map(read)).transpose();
    let words = words.unwrap_or_else(|error| {
        warnings.push(whospoke::Warning::Content(error.explain(&page::Reader)).in_file("the transcript".as_ref()));
        None
    });
    let sure = given.iter().flat_map(|given| &given.confidence).filter(|(_, confidence)| *confidence >= 1.0);
    let (checked, words) = (&Vec::from_iter(sure.map(|(span, _)| span.clone())), &words.unwrap_or_default());
    let count = if given.is_some() {
        Count::Given
    } else if choices.is_forced() {
        Count::Forced
    } else {
        Count::Found
    };
    let (id, warnings, waveform) = (&field(choices.id()), &warnings, &waveform);
    Content { id, found: &found, count, reference: None, words, checked, warnings, waveform, audio: Value::Null }
        .json()
        .map_err(told)
}

/// The transcript of saved work, in the format of the `choices`.
#[wasm_bindgen(js_name = writeWork)]
pub fn write_work(work: &str, choices: &str) -> Result<Vec<u8>> {
    let (words, choices) = (serde_json::from_str::<Work>(work)?.spoken(), Choices::parse(choices)?);
    let format = choices.format()?.unwrap_or(TranscriptFormat::Text);
    Transcript::write_words(&words, format, &speakers(work, &choices)?, &choices.layout()).map_err(told)
}

#[wasm_bindgen(js_name = extensionOf)]
pub fn extension_of(format: &str) -> Result<String> {
    format.parse().map(TranscriptFormat::extension).map(str::to_owned).map_err(told)
}
