//! `whospoke count`

use crate::Diarization;
use crate::cli::extension::listing_for;
use crate::cli::failure::Outcome;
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
    /// Replace the output even if it is a transcript, or a list or RTTM that is an input
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let ((batch, console), output) =
            (self.options.batch(None, &Naming::default(), self.force)?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &Diarization) -> String) =
            match listing_for(self.format, output, console.quiet) {
                Listing::Text => ("", text::count),
                Listing::Json => ("", json::count),
                Listing::Csv => (csv::COUNT_HEADER, csv::count),
            };
        sink::list((&batch, &console), None, output, header, |input, found| Ok(describe(&input.id, found)))
    }
}
