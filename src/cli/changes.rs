//! `whospoke changes`

use super::failure::Outcome;
use super::options::{Listing, Options};
use super::sink::format_for;
use crate::formats::{csv, json, text};
use crate::{Change, Detector, Recording};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
enum Raw {
    /// ΔBIC
    Bic,
    /// The exact Bayes factor
    Evidence,
}

#[derive(Args)]
pub struct Arguments {
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Text is a line of id, seconds and score for each change [default: the output file's extension, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Listing>,
    /// List this detector's peaks, in place of the changes that clustering confirms
    #[arg(long, ignore_case = true, value_name = "DETECTOR")]
    #[arg(conflicts_with_all = ["criterion", "speakers", "min_speakers", "max_speakers", "cluster_penalty"])]
    raw: Option<Raw>,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (diarizer, output) = (self.options.diarizer()?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &[Change]) -> String) = match format_for(self.format, output) {
            Listing::Text => ("", text::changes),
            Listing::Json => ("", json::changes),
            Listing::Csv => (csv::CHANGES_HEADER, csv::changes),
        };
        let find = |recording: &Recording| match self.raw {
            None => diarizer.diarize(recording).changes,
            Some(Raw::Bic) => diarizer.raw_changes(recording, Detector::Bic),
            Some(Raw::Evidence) => diarizer.raw_changes(recording, Detector::Evidence),
        };
        self.options.list(output, header, |id, recording| describe(id, &find(recording)))
    }
}
