//! The files that `-o` does not replace.

use crate::batch::has_extension;
use crate::failure::{Failure, Outcome};
use std::path::{Path, PathBuf};
use whospoke::annotation::{Transcript, text};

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

/// Refuses an output that is one of `inputs`, or has the name of audio.
pub fn keep_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    if is_among(output, inputs) || has_extension(output, whospoke::audio::EXTENSIONS) {
        return Err(Failure::Usage(format!(
            "-o {} would overwrite an input or pass for audio; name another file",
            output.display()
        )));
    }
    Ok(())
}

/// Refuses what only `--force` replaces: a transcript, or one of the `inputs` that are no audio.
pub fn keep_text<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    let remedy = "name another file, or give --force";
    if is_among(output, inputs) {
        Err(Failure::Usage(format!("-o {} would overwrite an input; {remedy}", output.display())))
    } else if output.is_file() && text::read(output, MOST_MEBIBYTES).is_ok_and(|text| is_transcript(output, &text)) {
        Err(Failure::of_file(output, format!("it holds a transcript, whose words would be lost; {remedy}")))
    } else {
        Ok(())
    }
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
