//! Transcripts in JSON. Each recogniser has a reader, and its items get a `speaker` where they stand.

mod listed;
mod raw;
mod recognisers;
mod whisper;

use super::{Reading, Roster};
use crate::Result;
use crate::annotation::formats::dialect::{restored, strict};
use raw::Edits;

pub fn label(text: &str, roster: &Roster, reading: &mut Reading) -> Result<String> {
    let text = strict(text);
    let (roots, mut edits) = (raw::roots(&text)?, Edits::new(&text));
    // The first pass only reads.
    let mut output = Some(&mut edits).filter(|_| !reading.keeps_words);
    let mut replace = |old: &str, new: &[serde_json::Value], is_in_list: bool| {
        output.iter_mut().for_each(|edits| edits.replace(old, new, is_in_list));
    };
    match recognisers::ALL.iter().find_map(|read| read(&roots)) {
        Some(layout) => listed::label(layout, roster, reading, &mut replace)?,
        None => whisper::label(&roots, roster, reading, &mut replace)?,
    }
    Ok(if reading.keeps_words { String::new() } else { restored(edits.finish()) })
}

/// It need not be valid: a transcript that is cut off is still one.
pub fn has_words(text: &str) -> bool {
    let is_worded = |rest: &str| {
        let string = rest.trim_start().strip_prefix(':').and_then(|rest| rest.trim_start().strip_prefix('"'));
        string.is_some_and(|words| !words.trim_start().starts_with('"'))
    };
    ["\"text\"", "\"word\"", "\"transcript\"", "\"content\"", "\"segment\""]
        .iter()
        .any(|key| text.split(key).skip(1).any(is_worded))
}

#[cfg(test)]
mod tests;
