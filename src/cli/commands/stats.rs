//! `whospoke stats`

use crate::extension::listing_for;
use crate::failure::{Outcome, warn};
use crate::formats::statistics;
use crate::naming::Naming;
use crate::options::Listing;
use crate::overwrite::{keep_inputs, keep_text};
use crate::records::{self, Records, check_names};
use crate::sink::Sink;
use clap::Args;
use std::path::PathBuf;
use whospoke::annotation::{Statistics, Timeline};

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
    /// Replace the output even if it is a transcript or an input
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
        self.naming.check()?;
        let all: Vec<Records<Timeline>> =
            self.turns.iter().map(|root| records::turns(root, self.quiet)).collect::<Outcome<_>>()?;
        let recordings = || all.iter().flatten();
        recordings().try_for_each(|(_, (path, turns))| check_names(path, turns))?;
        let strays = self.naming.strays(recordings().map(|(_, (_, turns))| turns));
        strays.iter().filter(|_| !self.quiet).for_each(|warning| warn(&self.turns[0], warning));
        let output = self.output.as_deref();
        if let Some(output) = output {
            keep_inputs(output, [])?;
            (!self.force).then(|| keep_text(output, all.iter().flat_map(records::sources))).transpose()?;
        }
        let (header, gap, describe): (_, _, fn(&str, &Statistics) -> String) =
            match listing_for(self.format, output, self.quiet) {
                Listing::Text => ("", "\n", statistics::table),
                Listing::Json => ("", "", statistics::json),
                Listing::Csv => (statistics::HEADER, "", statistics::csv),
            };
        let texts = recordings().map(|(id, (_, turns))| describe(id, &self.naming.timeline(turns).statistics()));
        let mut sink = Sink::open(output)?;
        sink.write(&(header.to_owned() + &texts.collect::<Vec<_>>().join(gap)))?;
        sink.finish()
    }
}
