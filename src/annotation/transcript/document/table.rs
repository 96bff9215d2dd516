//! A record for each turn, cue or word: CSV, segments in JSON, and the transcript of Podcasting 2.0.

use super::Layout;
use super::script::{Said, Utterance, cues, turns, utterance};
use crate::annotation::formats::json::seconds;
use crate::annotation::text::{self, cell};
use serde_json::json;

pub fn csv(words: &[Said], layout: &Layout) -> String {
    let row = |run: &[Said]| {
        let Utterance { span, speaker, text } = utterance(run);
        let confidence = run.iter().map(|said| said.confidence).sum::<f64>() / run.len() as f64;
        let ([start, end], id) = ([span.start, span.end].map(text::seconds), cell(&layout.id));
        format!("{id},{start},{end},{},{},{confidence:.3}\n", cell(&speaker), cell(&text))
    };
    let rows = if layout.per_word { words.chunks(1).collect() } else { turns(words) };
    let table = "id,start,end,speaker,text,confidence\n".to_owned() + &rows.into_iter().map(row).collect::<String>();
    // Without the mark, Excel takes UTF-8 for the system's old encoding.
    if table.is_ascii() { table } else { format!("\u{feff}{table}") }
}

pub fn json(words: &[Said]) -> String {
    let segment = |Utterance { span, speaker, text }| json!({"start": seconds(span.start), "end": seconds(span.end), "speaker": speaker, "text": text});
    format!("{:#}\n", json!({"segments": Vec::from_iter(cues(words).into_iter().map(utterance).map(segment))}))
}

/// With a segment on each line.
pub fn podcast(words: &[Said], layout: &Layout) -> String {
    let segment = |Utterance { span, speaker, text }| {
        json!({"speaker": speaker, "startTime": seconds(span.start), "endTime": seconds(span.end), "body": text})
            .to_string()
    };
    let runs = if layout.per_word { words.chunks(1).collect() } else { cues(words) };
    let segments = Vec::from_iter(runs.into_iter().map(utterance).map(segment)).join(",\n");
    format!("{{\"version\":\"1.0.0\",\"segments\":[\n{segments}\n]}}\n")
}
