//! `whospoke link`

use crate::cli::failure::Outcome;
use crate::cli::options::{Naming, Options};
use crate::cli::sink::print;
use crate::cli::text;
use crate::tasks::appearances;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(
    after_help = "To name a person everywhere, rename their sample in DIR/voices and run the same command again."
)]
#[command(mut_arg("shard", |flag| flag.hide(true)), mut_arg("multitrack", |flag| flag.hide(true)))]
pub struct Arguments {
    /// The folder for each recording's RTTM, for speakers.csv, and for a sample of each person in voices/
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["shard", "multitrack"])]
    output: PathBuf,
    /// Corrected turns for some or all of the recordings. Names in them spread to the other recordings
    #[arg(long)]
    turns: Option<PathBuf>,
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
        let linked = batch.link_into(&self.output, &console)?;
        if !linked.is_empty() {
            print(&text::people(&appearances(&linked)))?;
        }
        console.outcome()
    }
}
