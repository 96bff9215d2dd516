//! `whospoke convert`

use crate::annotation::Format;
use crate::cli::console::Console;
use crate::cli::extension::{folder_of, format_for, warn_if_misnamed};
use crate::cli::failure::Outcome;
use crate::cli::options::{Naming, TurnFormat};
use crate::cli::sink;
use crate::tasks::TurnSet;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A file in any format that whospoke writes, a folder of them, or - for standard input
    turns: PathBuf,
    /// Write to this file, or into this folder, one file for each recording
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<TurnFormat>,
    /// Replace files that we did not write, that were edited since, or that are inputs
    #[arg(long)]
    force: bool,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    naming: Naming,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (names, console) = (self.naming.names()?, Console::new(self.quiet));
        let turns = TurnSet::open(&self.turns, &console)?;
        let folder = folder_of(self.output.as_deref(), turns.is_many());
        let file = self.output.as_deref().filter(|_| folder.is_none());
        let chosen = format_for(self.format, file);
        let format: Format = chosen.unwrap_or_default().into();
        if let Some(root) = folder {
            turns.convert_into(format, &names, (root, self.force), &console)?;
            return console.outcome();
        }
        let text = turns.convert(format, &names, (file.unwrap_or("-".as_ref()), self.force), &console)?;
        warn_if_misnamed(file.filter(|_| !self.quiet), format.extension(), chosen.is_none());
        sink::write(file, &text, self.force).and(console.outcome())
    }
}
