//! `whospoke count`

use crate::Diarization;
use crate::cli::batch::Batch;
use crate::cli::failure::Outcome;
use crate::cli::formats::{csv, json, text};
use crate::cli::options::{Listing, Options};
use crate::cli::sink::format_for;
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
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, output) = (self.options.method.diarizer()?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &Diarization) -> String) = match format_for(self.format, output) {
            Listing::Text => ("", text::count),
            Listing::Json => ("", json::count),
            Listing::Csv => (csv::COUNT_HEADER, csv::count),
        };
        Batch::new(&self.options)?.list(output, header, |id, channels, context| {
            Ok(describe(id, &diarizer.diarize_channels(channels, context).expect("nothing can cancel it")))
        })
    }
}
