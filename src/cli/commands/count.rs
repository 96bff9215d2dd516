//! `whospoke count`

use crate::Diarization;
use crate::cli::extension::listing_for;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::options::{Listing, Naming, Options};
use crate::cli::{sink, text};
use crate::tasks::formats::{csv, json};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Listing>,
    /// Also give the score of each count, and the closest pairs of speakers with a time at which to hear each
    #[arg(long)]
    explain: bool,
    /// Replace files that we did not write, that were edited since, or that are inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let ((mut batch, console), output) =
            (self.options.batch(None, &Naming::default(), self.force)?, self.output.as_deref());
        batch.options.explain = self.explain;
        let (header, describe): (_, fn(&str, &Diarization) -> String) =
            match listing_for(self.format, output, console.quiet) {
                Listing::Csv if self.explain => {
                    return Err(Failure::Usage("CSV cannot hold --explain; give --format text or json".into()));
                }
                Listing::Text if self.explain => ("", text::explained_count),
                Listing::Json if self.explain => ("", json::explained_count),
                Listing::Text => ("", text::count),
                Listing::Json => ("", json::count),
                Listing::Csv => (csv::COUNT_HEADER, csv::count),
            };
        sink::list((&batch, &console), None, output, header, |input, found| Ok(describe(&input.id, found)))
    }
}
