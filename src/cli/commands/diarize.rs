//! `whospoke diarize`

use crate::batch::{Batch, Decoded, Describe, Input, Job, OutputFolder};
use crate::extension::{format_for, promises_format, warn_if_misnamed};
use crate::failure::{Failure, Outcome};
use crate::formats::{summary, text};
use crate::options::Options;
use clap::{Args, ValueEnum};
use console::Term;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;
use whospoke::Diarizer;
use whospoke::annotation::Format;

#[derive(Clone, Copy, Default, ValueEnum)]
enum FormatFlag {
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
    /// SubRip subtitles that show the speaker
    Srt,
}

impl From<FormatFlag> for Format {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::Rttm => Self::Rttm,
            FormatFlag::Json => Self::Json,
            FormatFlag::Csv => Self::Csv,
            FormatFlag::Audacity => Self::Audacity,
            FormatFlag::Textgrid => Self::TextGrid,
            FormatFlag::Vtt => Self::Vtt,
            FormatFlag::Srt => Self::Srt,
        }
    }
}

#[derive(Args)]
pub struct Arguments {
    /// Write to this file, or into this folder, one file for each input. With several inputs, a name without a
    /// format's extension is a folder
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<FormatFlag>,
    /// Replace a transcript, an input that is no audio, or files in the output folder that we did not write or that
    /// are another recording's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, folder, many) = (self.options.method.diarizer()?, self.output_folder(), self.options.many());
        let file = self.output.as_deref().filter(|_| folder.is_none());
        let chosen = format_for(self.format, file);
        let format: Format = chosen.unwrap_or_default().into();
        if many && folder.is_none() && format.header().is_none() {
            return Err(Failure::Usage("a file in this format holds one recording; give -o a folder".into()));
        } else if let Some(file) = folder.filter(|folder| folder.is_file()) {
            return Err(Failure::Usage(format!(
                "-o {} is a file, but these inputs need a folder; name one, or a file such as all.rttm",
                file.display()
            )));
        }
        warn_if_misnamed(file.filter(|_| !self.options.running.quiet), format.extension(), chosen.is_none());
        if let Some(folder) = folder.filter(|folder| promises_format(folder) && !folder.is_dir()) {
            self.options.running.warn(folder, &["it will be a folder, with a file for each input".into()]);
        }
        // A batch has a summary of its own.
        let terminal =
            Some(Term::stderr()).filter(|terminal| terminal.is_term() && !many && !self.options.running.quiet);
        let (batch, started, last_words) = (Batch::new(&self.options)?, Instant::now(), OnceLock::new());
        let header = format.header().unwrap_or("");
        let describe = |decoded: &mut Decoded| {
            let found = decoded.diarize(&diarizer)?;
            if let Some(terminal) = &terminal {
                let lanes = summary::lanes(&found.timeline, found.duration, terminal.size().1.into());
                let speed = summary::speed(found.duration, started.elapsed());
                last_words.get_or_init(|| text::count(decoded.id(), &found) + &lanes + &speed);
            }
            // The header stands once in a file, however many recordings that has.
            Ok(found.to_text(format, decoded.id()).split_off(header.len()))
        };
        match folder {
            None => batch.list(file, self.force, header, describe)?,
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
            let settings = format!("{diarizer:?} {channel:?} {overlap} {} {:?}", job.input.id, job.options.speech);
            let settings =
                self.options.running.audio_stream.iter().fold(settings, |all, n| format!("{all} stream {n}"));
            let slot = folder.slot(&name(job.input), &job.input.path, &settings);
            if slot.is_finished() {
                return Ok(None);
            } else if !self.force && batch.reads(&slot.path) {
                return Err(Failure::of_file(
                    &slot.path,
                    "it is an input; give another folder, or --force to replace it",
                ));
            }
            let done = job.run(&describe)?;
            let text = Cursor::new(format.header().unwrap_or("").to_owned() + &done.text);
            slot.write(text, self.force).map_err(|refusal| Failure::of_slot(&slot, refusal))?;
            Ok(Some(done))
        };
        batch.each(work, |_| Ok(()))
    }

    fn output_folder(&self) -> Option<&Path> {
        let many = self.options.many();
        let is_folder = |output: &Path| {
            let is_one_file = Format::of(output).is_some() || !many;
            !is_one_file || output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator)
        };
        self.output.as_deref().filter(|&output| output != "-" && is_folder(output))
    }
}
