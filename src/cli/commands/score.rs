//! `whospoke score`

use crate::annotation::Protocol;
use crate::check_setting;
use crate::cli::console::Console;
use crate::cli::failure::Outcome;
use crate::cli::options::Listing;
use crate::cli::sink::print;
use crate::tasks::formats::scores;
use crate::tasks::{Regions, TurnSet};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Arguments {
    /// The true turns: a file in any format that whospoke writes, or a folder of them
    #[arg(long = "ref", value_name = "PATH")]
    reference: PathBuf,
    /// The turns to score, in the same way
    #[arg(long = "hyp", value_name = "PATH")]
    hypothesis: PathBuf,
    /// The regions to score: a UEM file or folder [default: from the first reference turn to the last]
    #[arg(long, value_name = "PATH")]
    uem: Option<PathBuf>,
    /// Seconds left unscored on each side of every reference boundary, as in md-eval
    #[arg(long, value_name = "S", default_value_t = 0.0, allow_negative_numbers = true)]
    collar: f64,
    /// Leave out the time where reference turns overlap
    #[arg(long)]
    skip_overlap: bool,
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Listing,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let collar = Duration::from_secs_f64(check_setting("collar", self.collar, 0.0..=3600.0)?.abs());
        let (protocol, console) = (Protocol { collar, skip_overlap: self.skip_overlap }, Console::new(self.quiet));
        let (reference, hypothesis) =
            (TurnSet::open(self.reference, &console)?, TurnSet::open(self.hypothesis, &console)?);
        let found = reference.score(&hypothesis, protocol, self.uem.map(Regions::Uem).as_ref(), &console)?;
        print(&match self.format {
            Listing::Csv => scores::csv(&found),
            Listing::Text => scores::table(&found),
            Listing::Json => scores::json(&found),
        })?;
        console.outcome()
    }
}
