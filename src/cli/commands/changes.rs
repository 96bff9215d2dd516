//! `whospoke changes`

use crate::audio::Channel;
use crate::cli::extension::listing_for;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::options::{Listing, Naming, Options};
use crate::cli::{sink, text};
use crate::tasks::formats::{csv, json};
use crate::tasks::has_extension;
use crate::tasks::output::save;
use crate::tasks::plot::change_curve;
use crate::{Detector, Diarization};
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
    /// Text is a line of id, seconds, score and the two speakers for each change [default: the output file's extension, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Listing>,
    /// List this detector's peaks, in place of the changes that clustering confirms
    #[arg(long, ignore_case = true, value_name = "DETECTOR")]
    #[arg(conflicts_with_all = ["criterion", "speakers", "min_speakers", "max_speakers", "speakers_from", "voices", "cluster_penalty", "overlap", "overlap_model", "accurate", "embedding_model"])]
    raw: Option<Raw>,
    /// Also draw the evidence for a change all through it, for one recording
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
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
        let is_one_signal = !batch.is_many() && !batch.multitrack && batch.options.channel != Channel::Split;
        if self.plot.as_ref().is_some_and(|path| !is_one_signal || !has_extension(path, &["svg"])) {
            let remedy = "give one audio file, no --channel split, and a name that ends in .svg";
            return Err(Failure::Usage(format!("--plot draws one recording as SVG; {remedy}")));
        } else if self.plot.is_some() && self.plot == self.output {
            return Err(Failure::Usage("-o and --plot name the same file; give each its own".into()));
        }
        let (header, describe): (_, fn(&str, &Diarization) -> String) =
            match listing_for(self.format, output, console.quiet) {
                Listing::Text => ("", text::changes),
                Listing::Json => ("", json::changes),
                Listing::Csv => (csv::CHANGES_HEADER, csv::changes),
            };
        let raw = self.raw.map(|raw| match raw {
            Raw::Bic => Detector::Bic,
            Raw::Evidence => Detector::Evidence,
        });
        batch.options.explain = self.plot.is_some();
        sink::list((&batch, &console), raw, output, header, |input, found| {
            self.plot.iter().try_for_each(|path| save(path, &change_curve(&input.id, found, raw).svg(), self.force))?;
            Ok(describe(&input.id, found))
        })
    }
}
