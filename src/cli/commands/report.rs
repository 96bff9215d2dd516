//! `whospoke report`

use crate::batch::Batch;
use crate::extension::warn_if_misnamed;
use crate::failure::{Failure, Outcome};
use crate::options::{Method, Options};
use crate::overwrite::keep_text;
use crate::records::{self, named_turns};
use crate::report::{Report, Sound};
use crate::running::Running;
use clap::Args;
use std::path::PathBuf;
use whospoke::Detector;

#[derive(Args)]
#[command(after_help = "The page holds the audio of up to 25 minutes (48 MB), and links to a longer recording.")]
pub struct Arguments {
    /// An audio file, or - for standard input
    input: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Also show these true turns, the errors against them, and the DER
    #[arg(long = "ref", value_name = "RTTM")]
    reference: Option<PathBuf>,
    /// Replace the output even if it is a transcript, or an RTTM that is an input
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (options, diarizer) = (Options::of_one(&self.input, &self.running, &self.method)?, self.method.diarizer()?);
        if let Some(reference) = self.reference.as_deref().filter(|_| !self.force) {
            keep_text(&self.output, &records::sources(reference))?;
        }
        warn_if_misnamed(Some(&*self.output).filter(|_| !self.running.quiet), "html", false);
        let reference = self.reference.as_ref().map(|path| named_turns(path, &self.input)).transpose()?;
        let batch = Batch::rereading(&options)?;
        batch.list(Some(&self.output), self.force, "", |decoded| {
            let found = decoded.diarize(&diarizer)?;
            let sound =
                batch.source(&self.input).and_then(|source| Sound::read(source, self.running.channel, found.duration));
            let sound = sound.map_err(|error| Failure::of_error(&self.input, error))?;
            let link = self.link().filter(|_| !sound.is_embedded());
            if !sound.is_embedded() {
                let warning = match link {
                    Some(_) => "it is too long to embed, so the page links to it; move the two together",
                    None => "it is too long to embed, so the page will ask for the audio file",
                };
                self.running.warn(&self.input, &[warning.into()]);
            }
            let curve = match decoded.channels.len() {
                1 => decoded.curves(&diarizer, Detector::Bic)?.remove(0).scores,
                _ => Vec::new(),
            };
            let report = Report {
                id: decoded.id(),
                found: &found,
                curve: &curve,
                reference: reference.as_ref(),
                sound: &sound,
                link,
            };
            report.html().map_err(|error| Failure::of_error(self.reference.as_ref().unwrap_or(&self.input), error))
        })
    }

    /// The way from the page to the audio, unless that is a pipe.
    fn link(&self) -> Option<PathBuf> {
        let real_folder = |path: &PathBuf| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let audio = real_folder(&self.input)?.join(self.input.file_name()?);
        pathdiff::diff_paths(&audio, real_folder(&self.output)?).filter(|_| audio.is_file())
    }
}
