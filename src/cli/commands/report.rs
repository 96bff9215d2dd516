//! `whospoke report`

use crate::Detector;
use crate::cli::batch::Batch;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::options::{Method, Options};
use crate::cli::records::named_turns;
use crate::cli::report::{Report, Sound};
use crate::cli::running::Running;
use crate::cli::sink::check_output;
use clap::Args;
use std::path::PathBuf;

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
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (options, diarizer) = (Options::of_one(&self.input, &self.running, &self.method)?, self.method.diarizer()?);
        check_output(Some(&self.output), self.reference.iter())?;
        let reference = self.reference.as_ref().map(|path| named_turns(path, &self.input)).transpose()?;
        let batch = Batch::rereading(&options)?;
        batch.list(Some(&self.output), "", |id, channels, context| {
            let (found, duration) =
                (diarizer.diarize_channels(channels, context).expect("nothing can cancel it"), channels[0].duration());
            let sound =
                batch.source(&self.input).and_then(|source| Sound::read(source, self.running.channel, duration));
            let sound = sound.map_err(|error| Failure::of_file(&self.input, error))?;
            let link = self.link().filter(|_| !sound.is_embedded());
            if !sound.is_embedded() {
                let warning = match link {
                    Some(_) => "it is too long to embed, so the page links to it; move the two together",
                    None => "it is too long to embed, so the page will ask for the audio file",
                };
                self.running.warn(&self.input, &[warning.into()]);
            }
            let curve = match channels {
                [only] => diarizer.raw_curve_and_changes(only, Detector::Bic, context).0,
                _ => Vec::new(),
            };
            let report = Report {
                id,
                duration,
                found: &found,
                curve: &curve,
                reference: reference.as_deref(),
                sound: &sound,
                link,
            };
            report.html().map_err(|error| Failure::of_file(self.reference.as_ref().unwrap_or(&self.input), error))
        })
    }

    /// The way from the page to the audio, unless that is a pipe.
    fn link(&self) -> Option<PathBuf> {
        let real_folder = |path: &PathBuf| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let audio = real_folder(&self.input)?.join(self.input.file_name()?);
        pathdiff::diff_paths(&audio, real_folder(&self.output)?).filter(|_| audio.is_file())
    }
}
