//! `whospoke split`

use crate::cli::failure::Outcome;
use crate::cli::options::{FINDING_TURNS, Naming, Options};
use crate::tasks::{Manifest, Splitting};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
enum Toolkit {
    /// manifest.json, with a line for each clip
    Nemo,
    /// A data folder: wav.scp, segments, text, utt2spk, spk2utt and reco2dur
    Kaldi,
}

#[derive(Args)]
pub struct Arguments {
    /// The folder for the clips, and for the CSV that lists them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Cut by these turns, and do not diarize
    #[arg(long, conflicts_with_all = FINDING_TURNS, conflicts_with = "voices")]
    turns: Option<PathBuf>,
    /// A clip for each turn, in place of one for each speaker
    #[arg(long)]
    per_turn: bool,
    /// A track for each speaker that is as long as the recording, and silent outside their turns
    #[arg(long)]
    full_length: bool,
    /// A mono clip for each stretch that is surely one person alone, cut at pauses
    #[arg(long)]
    clean: bool,
    /// The least seconds of a clean clip
    #[arg(long, value_name = "S", default_value_t = 1.0, requires = "clean", allow_negative_numbers = true)]
    min_length: f64,
    /// The most seconds of a clean clip
    #[arg(long, value_name = "S", default_value_t = 20.0, requires = "clean", allow_negative_numbers = true)]
    max_length: f64,
    /// Also list all the clips, which are then mono, for this toolkit
    #[arg(long, ignore_case = true)]
    manifest: Option<Toolkit>,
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
        let (batch, console) = self.options.batch(self.turns.as_deref(), &self.naming, self.force)?;
        let Self { per_turn, full_length, clean, min_length, max_length, .. } = self;
        let manifest = self.manifest.map(|toolkit| match toolkit {
            Toolkit::Nemo => Manifest::Nemo,
            Toolkit::Kaldi => Manifest::Kaldi,
        });
        batch.split(
            &self.output,
            &Splitting { per_turn, full_length, clean, min_length, max_length, manifest },
            &console,
        )?;
        console.outcome()
    }
}
