//! `whospoke report`

use crate::annotation::Transcript;
use crate::cli::extension::warn_if_misnamed;
use crate::cli::failure::Outcome;
use crate::cli::options::{FINDING_TURNS, Method, Naming, Running};
use crate::cli::sink::print;
use crate::tasks::{Extras, TurnSet};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "The page holds the audio of up to 25 minutes (48 MB), and links to a longer recording.")]
pub struct Arguments {
    /// An audio file, or - for standard input. Under --multitrack, its tracks
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Show these turns, such as those saved from the page, and do not diarize
    #[arg(long, conflicts_with_all = FINDING_TURNS)]
    turns: Option<PathBuf>,
    /// Also show these true turns, the errors against them, and the DER
    #[arg(long = "ref", value_name = "TURNS")]
    reference: Option<PathBuf>,
    /// Also show the words of this transcript, in any format that label reads
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Replace files that we did not write, that were edited since, or that are inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (mut batch, console) =
            self.method.batch(&self.inputs, self.turns.as_deref(), (&self.running, &self.naming))?;
        batch.force = self.force;
        let extras = Extras {
            reference: self.reference.map(|root| TurnSet::open(root, &console)).transpose()?,
            transcript: self.transcript.map(|path| Transcript::open(&path).map(|words| (path, words))).transpose()?,
        };
        let html = batch.report(&self.output, &extras, &console)?;
        warn_if_misnamed(Some(&*self.output).filter(|_| !console.quiet), "html", false);
        if self.output == *"-" {
            print(&html)?;
        }
        console.outcome()
    }
}
