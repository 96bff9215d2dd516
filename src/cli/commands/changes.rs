//! `whospoke changes`

use crate::batch::Batch;
use crate::extension::listing_for;
use crate::failure::{Failure, Outcome};
use crate::formats::{csv, json, text};
use crate::options::{Listing, Options};
use crate::plot::change_curve;
use crate::sink::save;
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use whospoke::audio::Channel;
use whospoke::{Change, Detector};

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
    #[arg(conflicts_with_all = ["criterion", "speakers", "min_speakers", "max_speakers", "speakers_from", "voices", "cluster_penalty", "overlap", "overlap_model"])]
    raw: Option<Raw>,
    /// Also draw the detector's curve, its threshold and the changes, for one recording
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Replace the output even if it is a transcript, or a list or RTTM that is an input
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        if self.plot.as_ref().is_some_and(|path| {
            self.options.many()
                || self.options.method.multitrack
                || self.options.running.channel == Channel::Split
                || !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
        }) {
            return Err(Failure::Usage(
                "--plot draws one recording as SVG; give one audio file, no --channel split, and a name that ends in .svg".into(),
            ));
        } else if self.plot.is_some() && self.plot == self.output {
            return Err(Failure::Usage("-o and --plot name the same file; give each its own".into()));
        }
        let (diarizer, output) = (self.options.method.diarizer()?, self.output.as_deref());
        let (header, describe): (_, fn(&str, &[Change]) -> String) =
            match listing_for(self.format, output, self.options.running.quiet) {
                Listing::Text => ("", text::changes),
                Listing::Json => ("", json::changes),
                Listing::Csv => (csv::CHANGES_HEADER, csv::changes),
            };
        let detector = self.raw.map(|raw| match raw {
            Raw::Bic => Detector::Bic,
            Raw::Evidence => Detector::Evidence,
        });
        Batch::new(&self.options)?.list(output, self.force, header, |decoded| {
            if self.plot.is_some() {
                decoded.keep()?;
            }
            let mut changes = match detector {
                Some(detector) => {
                    decoded.curves(&diarizer, detector)?.into_iter().flat_map(|curve| curve.peaks).collect()
                }
                None => decoded.diarize(&diarizer)?.changes,
            };
            changes.sort_by_key(|change| change.time);
            if let Some(path) = &self.plot {
                let curve = decoded.curves(&diarizer, detector.unwrap_or(Detector::Bic))?.remove(0).scores;
                let duration = decoded.keep()?[0].duration();
                save(path, &change_curve(decoded.id(), duration, &curve, &changes, detector).svg())?;
            }
            Ok(describe(decoded.id(), &changes))
        })
    }
}
