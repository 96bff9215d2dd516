//! `whospoke diarize`

use super::failure::{Failure, Outcome};
use super::options::Options;
use super::sink::{format_for, save};
use crate::Recording;
use crate::batch::Input;
use crate::formats::{json, rttm};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Rttm,
    Json,
}

#[derive(Args)]
pub struct Arguments {
    /// Write to this file. With a folder or several inputs, to this folder, one file for each
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Replace files in the output folder that hold something else
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, folder) = (self.options.diarizer()?, self.output_folder());
        let format = format_for(self.format, self.output.as_deref().filter(|_| folder.is_none()));
        let describe = |id: &str, recording: &Recording| match format {
            Format::Rttm => rttm::turns(id, &diarizer.diarize(recording).timeline),
            Format::Json => json::diarization(id, recording.duration(), &diarizer.diarize(recording)),
        };
        let Some(folder) = folder else {
            return self.options.list(self.output.as_deref(), "", |id, recording| Ok(describe(id, recording)));
        };
        if folder.is_file() {
            return Err(Failure::Usage(format!(
                "-o {} is a file, but these inputs need a folder; name one, or redirect with >",
                folder.display()
            )));
        }
        let extension = match format {
            Format::Rttm => "rttm",
            Format::Json => "json",
        };
        let write = |input: &Input, recording: &Recording| {
            let mut path = folder.join(&input.output).into_os_string();
            path.push(format!(".{extension}"));
            self.save(Path::new(&path), &describe(&input.id, recording))
        };
        self.options.each(write, Ok)?.then_some(()).ok_or(Failure::Reported)
    }

    fn output_folder(&self) -> Option<&Path> {
        let many = self.options.many();
        let is_folder =
            |output: &Path| many || output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        self.output.as_deref().filter(|&output| output != "-" && is_folder(output))
    }

    /// The user did not name this file, and it may be a reference beside its audio.
    fn save(&self, path: &Path, text: &str) -> Outcome {
        if !self.force && std::fs::read(path).is_ok_and(|existing| existing != text.as_bytes()) {
            return Err(Failure::of_file(
                path,
                "exists and holds something else; give --force to replace it, or another folder",
            ));
        }
        save(path, text)
    }
}
