//! `whospoke stages`, which is hidden and serves `make bench`: the seconds of each stage on one thread.

use super::batch::Batch;
use super::failure::Outcome;
use super::options::{Method, Options};
use super::running::Running;
use super::sink::print;
use crate::features::Spectrum;
use crate::stopwatch::{lap, laps_of};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    input: PathBuf,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let options = Options::of_one(&self.input, &Running::on_one_thread(), &self.method)?;
        let (batch, diarizer, mut outcome) = (Batch::new(&options)?, self.method.diarizer()?, Ok(()));
        let laps = laps_of(|| {
            outcome = batch.list(None, "", |_, channels, context| {
                diarizer.diarize_channels(channels, context);
                lap("turns");
                Spectrum::new().bare(channels[0].log_mel.len());
                lap("bare FFT");
                Ok(String::new())
            });
        });
        outcome?;
        print(&laps.iter().map(|(stage, time)| format!("{stage}\t{:.4}\n", time.as_secs_f64())).collect::<String>())
    }
}
