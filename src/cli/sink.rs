//! Where results go: standard output, or the file named by `-o`.

use super::console::Console;
use super::failure::Outcome;
use crate::tasks::output::{OutputFile, save};
use crate::tasks::{Batch, Input};
use crate::{Detector, Diarization, Error, Result};
use std::io::{self, Write};
use std::path::Path;

/// No path, or `-`, is standard output.
pub fn file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|&output| output != "-")
}

pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    io::stdout().write_all(text.as_ref()).map_err(|error| Error::Write(error).in_file("standard output".as_ref()))
}

pub fn write(output: Option<&Path>, text: &str, force: bool) -> Outcome {
    Ok(file(output).map_or_else(|| print(text), |path| save(path, text, force))?)
}

/// Writes `header`, and then the text for each recording.
pub fn list(
    (batch, console): (&Batch, &Console),
    raw: Option<Detector>,
    output: Option<&Path>,
    header: &str,
    describe: impl Fn(&Input, &Diarization) -> Result<String> + Sync,
) -> Outcome {
    let (mut opened, mut header) = (None, Some(header));
    let mut add = |text: &str| {
        let text = header.take().unwrap_or("").to_owned() + text;
        match (file(output), &mut opened) {
            (None, _) => console.aside(|| print(&text)),
            (Some(path), None) => opened.insert(OutputFile::create(path, batch.force)?.of_found_turns()).write(&text),
            (Some(_), Some(file)) => file.write(&text),
        }
    };
    let tally = batch.diarize(raw, file(output), console, |input, found| add(&describe(input, &found)?))?;
    // When every input failed, an earlier output stays as it is. A shard without inputs has an empty one.
    let empty = file(output)
        .filter(|_| tally.done + tally.failed == 0)
        .map(|path| OutputFile::create(path, batch.force))
        .transpose()?;
    opened.or(empty).map(OutputFile::finish).transpose()?;
    console.outcome()
}
