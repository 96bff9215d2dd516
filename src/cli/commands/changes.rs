//! `whospoke changes`

use crate::audio::Channel;
use crate::cli::batch::Batch;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::formats::{csv, json, text};
use crate::cli::options::{Listing, Options};
use crate::cli::plot::change_curve;
use crate::cli::sink::{format_for, save};
use crate::{Change, Detector};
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
    #[arg(conflicts_with_all = ["criterion", "speakers", "min_speakers", "max_speakers", "cluster_penalty", "overlap", "overlap_model"])]
    raw: Option<Raw>,
    /// Also draw the detector's curve, its threshold and the changes, for one recording
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        if self.plot.as_ref().is_some_and(|path| {
            self.options.many()
                || self.options.running.channel == Channel::Split
                || !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
        }) {
            return Err(Failure::Usage(
                "--plot draws one recording as SVG; give one audio file, no --channel split, and a name that ends in .svg".into(),
            ));
        }
        let (diarizer, output) = (self.options.method.diarizer()?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &[Change]) -> String) = match format_for(self.format, output) {
            Listing::Text => ("", text::changes),
            Listing::Json => ("", json::changes),
            Listing::Csv => (csv::CHANGES_HEADER, csv::changes),
        };
        let detector = self.raw.map(|raw| match raw {
            Raw::Bic => Detector::Bic,
            Raw::Evidence => Detector::Evidence,
        });
        Batch::new(&self.options)?.list(output, header, |id, channels, context| {
            let raw = |channel| diarizer.raw_curve_and_changes(channel, detector.unwrap_or(Detector::Bic), context);
            let mut changes = match detector {
                Some(_) => channels.iter().flat_map(|channel| raw(channel).1).collect(),
                None => diarizer.diarize_channels(channels, context).expect("nothing can cancel it").changes,
            };
            changes.sort_by_key(|change| change.time);
            if let Some(path) = &self.plot {
                save(path, &change_curve(id, channels[0].duration(), &raw(&channels[0]).0, &changes, detector).svg())?;
            }
            Ok(describe(id, &changes))
        })
    }
}
