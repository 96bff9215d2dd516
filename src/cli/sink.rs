//! Where results go: standard output, or the file named by `-o`.

use super::failure::{Failure, Outcome};
use crate::batch::{AUDIO_EXTENSIONS, OutputFile, has_extension};
use clap::ValueEnum;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Sink<'a> {
    file: Option<(OutputFile, &'a Path)>,
}

impl<'a> Sink<'a> {
    /// No path, or `-`, is standard output.
    pub fn open(path: Option<&'a Path>) -> Outcome<Self> {
        let create =
            |path| OutputFile::create(path).map(|file| (file, path)).map_err(|error| Failure::of_writing(path, error));
        Ok(Self { file: path.filter(|&path| path != "-").map(create).transpose()? })
    }

    pub fn write(&mut self, text: &str) -> Outcome {
        match &mut self.file {
            Some((file, path)) => file.write(text).map_err(|error| Failure::of_writing(path, error)),
            None => print(text),
        }
    }

    pub fn finish(self) -> Outcome {
        self.file.map_or(Ok(()), |(file, path)| file.finish().map_err(|error| Failure::of_writing(path, error)))
    }
}

/// Refuses an output that is one of `inputs`, or has the name of audio.
pub fn check_output<'a>(output: Option<&Path>, mut inputs: impl Iterator<Item = &'a PathBuf>) -> Outcome {
    let Some(output) = output else { return Ok(()) };
    let is_input = output
        .canonicalize()
        .is_ok_and(|output| inputs.any(|input| input.canonicalize().is_ok_and(|input| input == output)));
    if is_input || has_extension(output, &AUDIO_EXTENSIONS) {
        return Err(Failure::Usage(format!(
            "-o {} would overwrite an input or pass for audio; name another file",
            output.display()
        )));
    }
    Ok(())
}

/// Writes a whole file.
pub fn save(path: &Path, text: &str) -> Outcome {
    let mut sink = Sink::open(Some(path))?;
    sink.write(text)?;
    sink.finish()
}

pub fn print(text: &str) -> Outcome {
    io::stdout().write_all(text.as_bytes()).map_err(|error| Failure::of_writing(Path::new("standard output"), error))
}

/// The format that was asked for, or else the one that the output's extension names, or else the default.
pub fn format_for<F: ValueEnum + Default>(asked: Option<F>, output: Option<&Path>) -> F {
    asked.or_else(|| F::from_str(output?.extension()?.to_str()?, true).ok()).unwrap_or_default()
}
