//! `whospoke diarize`

use super::batch::{Batch, Describe, Job};
use super::failure::{Failure, Outcome};
use super::options::Options;
use super::sink::format_for;
use crate::batch::{Input, OutputFolder, Refusal};
use crate::formats::{json, rttm};
use crate::pipeline::Context;
use crate::{Diarizer, Recording};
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
    /// Replace files in the output folder that we did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, folder) = (self.options.diarizer()?, self.output_folder());
        let format = format_for(self.format, self.output.as_deref().filter(|_| folder.is_none()));
        let describe = |id: &str, channels: &[Recording], context: &Context| {
            let found = diarizer.diarize_channels(channels, context);
            Ok(match format {
                Format::Rttm => rttm::turns(id, &found.timeline),
                Format::Json => json::diarization(id, channels[0].duration(), &found),
            })
        };
        match folder {
            None => Batch::new(&self.options)?.list(self.output.as_deref(), "", describe),
            Some(folder) if folder.is_file() => Err(Failure::Usage(format!(
                "-o {} is a file, but these inputs need a folder; name one, or redirect with >",
                folder.display()
            ))),
            Some(folder) => self.fill(folder, format, &diarizer, describe),
        }
    }

    /// Writes a file for each input that has no finished one.
    fn fill(&self, root: &Path, format: Format, diarizer: &Diarizer, describe: impl Describe) -> Outcome {
        let extension = match format {
            Format::Rttm => "rttm",
            Format::Json => "json",
        };
        let (batch, name) = (Batch::new(&self.options)?, |input: &Input| input.output.with_added_extension(extension));
        let folder = OutputFolder::open(root, batch.inputs.iter().map(name))
            .map_err(|error| Failure::of_writing(root, error))?;
        let work = |job: &Job| {
            let (channel, overlap) = (self.options.running.channel, self.options.hears_overlap());
            let settings = format!("{diarizer:?} {channel:?} {overlap} {} {:?}", job.input.id, job.speech);
            let slot = folder.slot(&name(job.input), &job.input.path, &settings);
            if slot.is_finished() {
                return Ok(None);
            }
            let done = job.run(&describe)?;
            slot.write(&done.text, self.force).map_err(|refusal| match refusal {
                Refusal::Io(error) => Failure::of_writing(&slot.path, error),
                refusal => Failure::of_file(&slot.path, refusal),
            })?;
            Ok(Some(done))
        };
        batch.each(work, |_| Ok(()))
    }

    fn output_folder(&self) -> Option<&Path> {
        let many = self.options.many();
        let is_folder =
            |output: &Path| many || output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        self.output.as_deref().filter(|&output| output != "-" && is_folder(output))
    }
}
