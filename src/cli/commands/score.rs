//! `whospoke score`

use crate::failure::{Failure, Outcome, check_range, usage, warn};
use crate::formats::scores;
use crate::options::Listing;
use crate::records::{self, Records};
use crate::sink::print;
use clap::Args;
use std::path::{Path, PathBuf};
use std::time::Duration;
use whospoke::annotation::{Protocol, Timeline};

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
        let collar = Duration::from_secs_f64(check_range("collar", self.collar, 0.0..=3600.0).map_err(usage)?.abs());
        let mut protocol = Protocol::default();
        (protocol.collar, protocol.skip_overlap) = (collar, self.skip_overlap);
        let (reference, hypothesis) = self.read()?;
        let regions = self.uem.as_deref().map(|uem| records::regions(uem, &reference)).transpose()?;
        if reference.values().all(|(_, truth)| truth.turns().is_empty()) {
            return Err(Failure::of_file(
                &self.reference,
                "has no SPEAKER lines, so there is nothing to score; check --ref",
            ));
        }
        if let Some(uem) = self.uem.as_ref().filter(|_| regions.iter().flatten().all(|(_, spans)| spans.is_empty())) {
            return Err(Failure::of_file(uem, "has no regions, so there is nothing to score; check --uem"));
        }

        let (mut files, nobody) = (Vec::new(), Timeline::default());
        for (id, (path, truth)) in &reference {
            let found = hypothesis.get(id).map_or(&nobody, |(_, found)| found);
            if !hypothesis.contains_key(id) && !truth.turns().is_empty() {
                self.warn(&self.hypothesis, &format!("{id} is missing, so all its speech counts as missed"));
            }
            let own_regions = regions.as_ref().and_then(|regions| Some(&regions.get(id)?[..]));
            if let Some(uem) = self.uem.as_ref().filter(|_| own_regions.is_none()) {
                self.warn(uem, &format!("{id} is missing, so it is scored from its first reference turn to its last"));
            }
            let score = protocol
                .score(truth, found, own_regions)
                .map_err(|error| Failure::of_file(path, format!("{id}: {error}")))?;
            files.push((id.as_str(), score));
        }
        for (id, (path, _)) in
            hypothesis.iter().filter(|(id, (_, found))| !reference.contains_key(*id) && !found.turns().is_empty())
        {
            self.warn(path, &format!("{id} has no reference, and is not scored"));
        }
        print(&match self.format {
            Listing::Csv => scores::csv(&files),
            Listing::Text => scores::table(protocol, self.uem.is_some(), &files),
            Listing::Json => scores::json(protocol, self.uem.is_some(), &files),
        })
    }

    /// Two files of one recording each belong together if one has no id.
    fn read(&self) -> Outcome<(Records<Timeline>, Records<Timeline>)> {
        let (truth, found) =
            (records::turns(&self.reference, self.quiet)?, records::turns(&self.hypothesis, self.quiet)?);
        let are_single = truth.len() == 1 && found.len() == 1 && !self.reference.is_dir() && !self.hypothesis.is_dir();
        if are_single && truth.iter().chain(&found).any(|(id, (path, _))| records::is_unnamed(id, path)) {
            let found = truth.keys().cloned().zip(found.into_values()).collect();
            return Ok((truth, found));
        }
        Ok((truth, found))
    }

    fn warn(&self, path: &Path, warning: &str) {
        if !self.quiet {
            warn(path, warning);
        }
    }
}
