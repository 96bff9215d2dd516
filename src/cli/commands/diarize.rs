//! `whospoke diarize`

use crate::annotation::formats::{audacity, rttm, textgrid, vtt};
use crate::cli::batch::{Batch, Describe, Job};
use crate::cli::batch::{Input, OutputFolder};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::formats::{csv, json, summary};
use crate::cli::options::Options;
use crate::cli::sink::format_for;
use crate::diarizer::Context;
use crate::{Diarization, Diarizer, Recording};
use clap::{Args, ValueEnum};
use console::Term;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Rttm,
    Json,
    Csv,
    /// Audacity's labels, in a .txt file
    #[value(alias = "txt")]
    Audacity,
    /// Praat's, with a tier for each speaker
    Textgrid,
    /// WebVTT with voice tags
    Vtt,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Rttm => "rttm",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Audacity => "txt",
            Self::Textgrid => "TextGrid",
            Self::Vtt => "vtt",
        }
    }

    /// What stands once in a file, however many recordings it has.
    fn header(self) -> &'static str {
        if matches!(self, Self::Csv) { csv::TURNS_HEADER } else { "" }
    }

    fn text(self, id: &str, duration: Duration, found: &Diarization) -> String {
        match self {
            Self::Rttm => rttm::turns(id, &found.timeline),
            Self::Json => json::diarization(id, duration, found),
            Self::Csv => csv::turns(id, &found.timeline),
            Self::Audacity => audacity::turns(&found.timeline),
            Self::Textgrid => textgrid::turns(duration, &found.timeline),
            Self::Vtt => vtt::turns(&found.timeline),
        }
    }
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
        let (diarizer, folder, many) = (self.options.method.diarizer()?, self.output_folder(), self.options.many());
        let format = format_for(self.format, self.output.as_deref().filter(|_| folder.is_none()));
        if many && folder.is_none() && matches!(format, Format::Audacity | Format::Textgrid | Format::Vtt) {
            return Err(Failure::Usage("a file in this format holds one recording; give -o a folder".into()));
        } else if let Some(file) = folder.filter(|folder| folder.is_file()) {
            return Err(Failure::Usage(format!(
                "-o {} is a file, but these inputs need a folder; name one, or redirect with >",
                file.display()
            )));
        }
        // A batch has a summary of its own.
        let terminal =
            Some(Term::stderr()).filter(|terminal| terminal.is_term() && !many && !self.options.running.quiet);
        let (batch, started, last_words) = (Batch::new(&self.options)?, Instant::now(), OnceLock::new());
        let describe = |id: &str, channels: &[Recording], context: &Context| {
            let (found, duration) =
                (diarizer.diarize_channels(channels, context).expect("nothing can cancel it"), channels[0].duration());
            if let Some(terminal) = &terminal {
                let speakers = summary::speakers(id, duration, &found, terminal.size().1.into());
                last_words.get_or_init(|| speakers + &summary::speed(duration, started.elapsed()));
            }
            Ok(format.text(id, duration, &found))
        };
        match folder {
            None => batch.list(self.output.as_deref(), format.header(), describe)?,
            Some(folder) => self.fill(&batch, folder, format, &diarizer, describe)?,
        }
        if let (Some(terminal), Some(summary)) = (&terminal, last_words.get()) {
            _ = terminal.write_str(summary);
        }
        Ok(())
    }

    /// Writes a file for each input that has no finished one.
    fn fill(
        &self,
        batch: &Batch,
        root: &Path,
        format: Format,
        diarizer: &Diarizer,
        describe: impl Describe,
    ) -> Outcome {
        let name = |input: &Input| input.output.with_added_extension(format.extension());
        let folder = OutputFolder::open(root, batch.inputs.iter().map(name))
            .map_err(|error| Failure::of_writing(root, error))?;
        let work = |job: &Job| {
            let (channel, overlap) = (self.options.running.channel, self.options.method.hears_overlap());
            let settings = format!("{diarizer:?} {channel:?} {overlap} {} {:?}", job.input.id, job.speech);
            let slot = folder.slot(&name(job.input), &job.input.path, &settings);
            if slot.is_finished() {
                return Ok(None);
            }
            let done = job.run(&describe)?;
            let text = Cursor::new(format.header().to_owned() + &done.text);
            slot.write(text, self.force).map_err(|refusal| Failure::of_slot(&slot, refusal))?;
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
