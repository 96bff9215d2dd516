//! `whospoke stats`

use crate::annotation::Statistics;
use crate::cli::console::Console;
use crate::cli::extension::listing_for;
use crate::cli::failure::Outcome;
use crate::cli::options::{Listing, Naming};
use crate::cli::{sink, text};
use crate::tasks::formats::statistics;
use crate::tasks::output::check_output;
use crate::tasks::{Observer, TurnSet};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "Overlap and interruptions need turns that overlap, such as those of diarize --overlap.")]
pub struct Arguments {
    /// Files in any format that whospoke writes, folders of them, or - for standard input
    #[arg(required = true)]
    turns: Vec<PathBuf>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Listing>,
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
        let (names, console, output) = (self.naming.names()?, Console::new(self.quiet), self.output.as_deref());
        let sets = self
            .turns
            .iter()
            .filter_map(|root| TurnSet::open(root, &console).map_err(|error| console.fail(error)).ok());
        let sets: Vec<TurnSet> = sets.collect();
        if sets.is_empty() {
            return console.outcome();
        }
        let all = TurnSet::statistics(&sets, &names, &console)?;
        output
            .map(|output| check_output(output, [], sets.iter().flat_map(TurnSet::files).chain(&self.turns), self.force))
            .transpose()?;
        let (header, gap, describe): (_, _, fn(&str, &Statistics) -> String) =
            match listing_for(self.format, output, self.quiet) {
                Listing::Text => ("", "\n", text::statistics),
                Listing::Json => ("", "", statistics::json),
                Listing::Csv => (statistics::HEADER, "", statistics::csv),
            };
        let texts: Vec<String> = all.iter().map(|(id, figures)| describe(id, figures)).collect();
        sink::write(output, &(header.to_owned() + &texts.join(gap)), self.force).and(console.outcome())
    }
}
