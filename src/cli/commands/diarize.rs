//! `whospoke diarize`

use crate::batch::{Batch, Decoded, Describe, Input, Job, OutputFolder};
use crate::extension::{folder_of, format_for, promises_format, warn_if_misnamed};
use crate::failure::{Failure, Outcome};
use crate::formats::{summary, text};
use crate::naming::Naming;
use crate::options::{Options, TurnFormat};
use clap::Args;
use console::Term;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;
use whospoke::Diarizer;
use whospoke::annotation::Format;

#[derive(Args)]
pub struct Arguments {
    /// Write to this file, or into this folder, one file for each input. With several inputs, a name without a
    /// format's extension is a folder
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<TurnFormat>,
    /// Put each speaker's voiceprint in the JSON, which is then the default format
    #[arg(long)]
    embeddings: bool,
    /// Replace a transcript, an input that is no audio, or files in the output folder that we did not write or that
    /// are another recording's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    naming: Naming,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, many) = (self.options.method.diarizer()?, self.options.many());
        let folder = folder_of(self.output.as_deref(), many);
        let file = self.output.as_deref().filter(|_| folder.is_none());
        let chosen = format_for(self.format, file);
        let format = chosen.map_or(if self.embeddings { Format::Json } else { Format::Rttm }, Format::from);
        if self.embeddings && format != Format::Json {
            return Err(Failure::Usage("only JSON can hold --embeddings; give --format json, or drop it".into()));
        } else if many && folder.is_none() && format.header().is_none() {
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
        let mut batch = Batch::new(&self.options)?.naming(&self.naming)?;
        batch.embeddings = self.embeddings;
        let (started, last_words) = (Instant::now(), OnceLock::new());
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
            let settings = job.settings(diarizer) + &job.input.id;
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
            slot.save(&(format.header().unwrap_or("").to_owned() + &done.text), self.force)?;
            Ok(Some(done))
        };
        batch.each(work, |_| Ok(()))
    }
}
