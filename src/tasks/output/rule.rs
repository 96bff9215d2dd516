//! The files that an output does not replace.

use crate::annotation::{Transcript, TranscriptFormat, text};
use crate::tasks::walk::has_extension;
use crate::{Error, OutputProblem, Refusal, Result};
use std::path::{Path, PathBuf};

const MOST_MEBIBYTES: u32 = 512;
/// Recognisers write words without times to files of these kinds.
const PLAIN: [&str; 4] = ["txt", "text", "md", "lrc"];
/// How those of our formats start that have phrases without being prose.
const OPENINGS: [&str; 5] = ["{", "<!", "WEBVTT", "1\n00:", "File type"];

/// Whether `output` is there and is one of `inputs`, by any path.
fn is_among<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let is_same =
        |output: PathBuf| inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
    output.is_file() && output.canonicalize().is_ok_and(is_same)
}

/// Refuses an output that is one of the `audio` inputs or has the name of audio. Unless it is forced, it also refuses
/// one of the `other` inputs, and a transcript. `-` is standard output.
///
/// # Errors
/// [`Error::Output`], or [`Error::Kept`] in [`Error::File`].
pub fn check_output<'a>(
    output: &Path,
    audio: impl IntoIterator<Item = &'a PathBuf>,
    other: impl IntoIterator<Item = &'a PathBuf>,
    force: bool,
) -> Result<()> {
    keep_inputs(output, audio)?;
    if force || output == "-" {
        Ok(())
    } else if is_among(output, other) {
        Err(Error::Output { path: output.into(), problem: OutputProblem::Input })
    } else if output.is_file() && text::read(output, MOST_MEBIBYTES).is_ok_and(|text| is_transcript(output, &text)) {
        Err(Error::Kept(Refusal::Transcript).in_file(output))
    } else {
        Ok(())
    }
}

/// Refuses an output that is one of `inputs`, or has the name of audio.
pub fn keep_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match is_among(output, inputs) || has_extension(output, crate::audio::EXTENSIONS) {
        true => Err(Error::Output { path: output.into(), problem: OutputProblem::Audio }),
        false => Ok(()),
    }
}

/// Refuses an output that would lose something by being written anew, in this format, from the transcript at `source`.
pub fn check_labelled(
    output: &Path,
    source: &PathBuf,
    transcript: &Transcript,
    format: TranscriptFormat,
) -> Result<()> {
    let is_at_stake = format != transcript.format() && (is_among(output, [source]) || !names_speakers(output));
    check_output(output, [], [source], !is_at_stake)
}

/// Whether a file starts as `label` writes them, and so is no recogniser's own output.
fn names_speakers(path: &Path) -> bool {
    let text = if path.is_file() { std::fs::read_to_string(path).unwrap_or_default() } else { String::new() };
    let first =
        text.lines().find(|line| !line.contains("-->") && line.contains(char::is_alphabetic) && *line != "WEBVTT");
    first.is_some_and(|line| match line.trim_start() {
        line if line.starts_with(['"', '{']) => text.contains("\"speaker\":"),
        line => line.starts_with("<v ") || line.contains(": "),
    })
}

fn is_transcript(path: &Path, text: &str) -> bool {
    let mut lines = text::lines(text).map(|(_, line)| line).peekable();
    let is_words =
        |heading: &str| ["text", "word", "transcript"].contains(&&*heading.trim_matches([' ', '"']).to_lowercase());
    // The recording `text` can start a line of ours, but a header has no numbers.
    let is_header =
        |line: &&str| !line.contains(|c: char| c.is_ascii_digit()) && line.split([',', ';', '\t']).any(is_words);
    let is_plain = has_extension(path, &PLAIN) && !OPENINGS.iter().any(|opening| text.starts_with(opening));
    lines.peek().is_some_and(is_header)
        || lines.any(|line| line.starts_with("LEXEME") || (is_plain && is_prose(line)))
        || Transcript::new(text).has_words()
}

/// Words as people say them, which no line of our results has.
fn is_prose(line: &str) -> bool {
    let is_count = line
        .split_once(": ")
        .is_some_and(|(id, rest)| !id.contains(' ') && rest.contains(" speaker") && rest.contains(" ("));
    let has_time = line.split([',', '\t']).any(|cell| cell.parse::<f64>().is_ok());
    // Beside a time, two words are a name.
    let is_phrase = |cell: &str| cell.split_whitespace().count() > if has_time { 2 } else { 1 };
    !line.starts_with("SPEAKER ") && !is_count && (line.split('\t').any(is_phrase) || !(has_time || line.is_ascii()))
}
