//! `whospoke diarize`

use crate::annotation::Format;
use crate::cli::extension::{folder_of, format_for, promises_format, warn_if_misnamed};
use crate::cli::failure::{Failure, Outcome, say};
use crate::cli::options::{Naming, Options, TurnFormat};
use crate::cli::{sink, summary, text};
use crate::tasks::Input;
use crate::{Diarization, Error, OutputProblem};
use clap::Args;
use console::Term;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

#[derive(Args)]
pub struct Arguments {
    /// Write to this file, or into this folder, one file for each input. With several inputs, a name without a
    /// format's extension is a folder
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<TurnFormat>,
    /// Put each speaker's embedding in the JSON, which is then the default format
    #[arg(long)]
    embeddings: bool,
    /// Replace files that we did not write, that were edited since, or that are inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    naming: Naming,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (mut batch, console) = self.options.batch(None, &self.naming, self.force)?;
        batch.options.embeddings = self.embeddings;
        let folder = folder_of(self.output.as_deref(), batch.is_many());
        let file = self.output.as_deref().filter(|_| folder.is_none());
        let chosen = format_for(self.format, file);
        let format = chosen.map_or(if self.embeddings { Format::Json } else { Format::Rttm }, Format::from);
        if self.embeddings && format != Format::Json {
            return Err(Failure::Usage("only JSON can hold --embeddings; give --format json, or drop it".into()));
        } else if batch.is_many() && folder.is_none() && format.header().is_none() {
            let path = file.unwrap_or("-".as_ref()).into();
            return Err(Error::Output { path, problem: OutputProblem::OneRecording }.into());
        }
        warn_if_misnamed(file.filter(|_| !console.quiet), format.extension(), chosen.is_none());
        if let Some(folder) = folder.filter(|folder| promises_format(folder) && !folder.exists() && !console.quiet) {
            say(format!("{}: warning: it will be a folder, with a file for each input", folder.display()));
        }
        // A batch has a summary of its own.
        let terminal = Some(Term::stderr()).filter(|terminal| terminal.is_term() && !batch.is_many() && !console.quiet);
        let (started, last_words, header) = (Instant::now(), OnceLock::new(), format.header().unwrap_or(""));
        let summarise = |input: &Input, found: &Diarization| {
            if let Some(terminal) = &terminal {
                let lanes = summary::lanes(&found.timeline, found.duration, terminal.size().1.into());
                let speed = summary::speed(found.duration, started.elapsed());
                let is_open = text::is_unsure(found) && !self.options.method.accuracy.is_wanted();
                let advice = if is_open { "--accurate takes a closer look at who is who\n" } else { "" };
                last_words.get_or_init(|| text::count(&input.id, found) + &lanes + &speed + advice);
            }
        };
        match folder {
            Some(folder) => drop(batch.diarize_into_with(folder, format, &console, summarise)?),
            None => sink::list((&batch, &console), None, file, header, |input, found| {
                summarise(input, found);
                // The header stands once in a file, however many recordings that has.
                Ok(found.to_text(format, &input.id).split_off(header.len()))
            })?,
        }
        if let (Some(terminal), Some(summary)) = (&terminal, last_words.get()) {
            _ = terminal.write_str(summary);
        }
        console.outcome()
    }
}
