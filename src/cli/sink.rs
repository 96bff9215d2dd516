//! Where results go: standard output, or the file named by `-o`.

use super::failure::{Failure, Outcome};
use crate::batch::OutputFile;
use std::io::{self, Write};
use std::path::Path;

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

/// Writes a whole file.
pub fn save(path: &Path, text: &str) -> Outcome {
    let mut sink = Sink::open(Some(path))?;
    sink.write(text)?;
    sink.finish()
}

pub fn print(text: &str) -> Outcome {
    io::stdout().write_all(text.as_bytes()).map_err(|error| Failure::of_writing(Path::new("standard output"), error))
}
