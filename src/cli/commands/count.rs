//! `whospoke count`

use crate::batch::Batch;
use crate::extension::listing_for;
use crate::failure::Outcome;
use crate::formats::{csv, json, text};
use crate::options::{Listing, Options};
use clap::Args;
use std::path::PathBuf;
use whospoke::Diarization;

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
        let (diarizer, output) = (self.options.method.diarizer()?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &Diarization) -> String) =
            match listing_for(self.format, output, self.options.running.quiet) {
                Listing::Text => ("", text::count),
                Listing::Json => ("", json::count),
                Listing::Csv => (csv::COUNT_HEADER, csv::count),
            };
        Batch::new(&self.options)?
            .list(output, self.force, header, |decoded| Ok(describe(decoded.id(), &decoded.diarize(&diarizer)?)))
    }
}
