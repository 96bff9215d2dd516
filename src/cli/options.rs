//! The flags that `diarize`, `changes` and `count` share, and the run over their inputs.

use super::failure::{Failure, Outcome, usage};
use super::running::{Running, open};
use super::sink::Sink;
use crate::batch::{Input, gather, run_in_order};
use crate::{Clustering, Diarizer, Recording, Settings};
use clap::{Args, ValueEnum};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, ValueEnum)]
enum Criterion {
    /// A variational HMM over voiceprints and cepstra, with merges decided by the ELBO
    Elbo,
    /// ΔBIC agglomeration, then resegmentation: faster, less accurate, nothing trained
    Bic,
}

/// The formats of `changes` and `count`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Listing {
    #[default]
    Text,
    Json,
    Csv,
}

/// The formats of the other commands.
#[derive(Clone, Copy, ValueEnum)]
pub enum Plain {
    Text,
    Json,
}

#[derive(Args)]
pub struct Options {
    /// Audio files, or folders to search at any depth
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    running: Running,

    /// The criterion that clusters the speech and picks the count [default: elbo]
    #[arg(long, ignore_case = true, help_heading = "Speakers")]
    criterion: Option<Criterion>,
    /// Exactly this many, whenever there is speech enough
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    speakers: Option<usize>,
    /// At least this many, on the same terms
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    min_speakers: Option<usize>,
    /// At most this many
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    max_speakers: Option<usize>,
    /// The weight on the cost of a speaker: higher finds fewer
    #[arg(long, value_name = "L", help_heading = "Speakers", allow_negative_numbers = true)]
    cluster_penalty: Option<f64>,

    /// Seconds of speech on each side of the change test
    #[arg(long, value_name = "S", help_heading = "Changes", allow_negative_numbers = true)]
    window: Option<f64>,
    /// λ of the change test: higher finds fewer
    #[arg(long, value_name = "L", help_heading = "Changes", allow_negative_numbers = true)]
    change_penalty: Option<f64>,
    /// The least seconds between two changes that are detected or listed
    #[arg(long, value_name = "S", help_heading = "Changes", allow_negative_numbers = true)]
    min_gap: Option<f64>,
}

impl Options {
    pub fn diarizer(&self) -> Outcome<Diarizer> {
        let clustering = match self.criterion {
            Some(Criterion::Elbo) | None => Clustering::Elbo,
            Some(Criterion::Bic) => Clustering::Bic,
        };
        let Self { speakers, min_speakers, max_speakers, window, change_penalty, cluster_penalty, min_gap, .. } = *self;
        Diarizer::new(Settings {
            clustering,
            speakers,
            min_speakers,
            max_speakers,
            window,
            change_penalty,
            cluster_penalty,
            min_gap,
        })
        .map_err(usage)
    }

    /// Whether the inputs may be more than one recording.
    pub fn many(&self) -> bool {
        self.inputs.len() > 1 || self.inputs[0].is_dir()
    }

    /// Writes `header`, then what `describe` says of each recording, to one file or to standard output.
    pub fn list(
        &self,
        output: Option<&Path>,
        header: &str,
        describe: impl Fn(&str, &Recording) -> Outcome<String> + Sync,
    ) -> Outcome {
        if let Some(output) = output.filter(|output| crate::batch::is_audio(output) || self.names(output)) {
            return Err(Failure::Usage(format!(
                "-o {} would overwrite or pass for audio; name another file",
                output.display()
            )));
        }
        let (mut sink, mut header) = (Sink::open(output)?, Some(header));
        let all_read = self.each(
            |input, recording| describe(&input.id, recording),
            |text| sink.write(&(header.take().unwrap_or("").to_owned() + &text)),
        )?;
        // With no result at all, an earlier output stays as it is.
        if header.is_none() {
            sink.finish()?;
        }
        all_read.then_some(()).ok_or(Failure::Reported)
    }

    fn names(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| self.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == path)))
    }

    /// Runs `work` on each recording and `deliver` on its result, in order. A failed input is reported, and the rest
    /// go on; the result says whether none failed. A failed delivery stops all.
    pub fn each<R: Send>(
        &self,
        work: impl Fn(&Input, &Recording) -> Outcome<R> + Sync,
        mut deliver: impl FnMut(R) -> Outcome + Send,
    ) -> Outcome<bool> {
        self.running.start_threads()?;
        let (inputs, failures) = gather(&self.inputs);
        let mut all_read = failures.is_empty();
        for (path, error) in failures {
            Failure::of_file(&path, error).report();
        }
        let analyse = |input: &Input| -> Outcome<(R, Vec<String>)> {
            let recording = open(&input.path)?;
            Ok((work(input, &recording)?, recording.warnings().to_vec()))
        };
        let flow = run_in_order(&inputs, analyse, |input, outcome| match outcome {
            Ok((result, warnings)) => {
                self.running.warn(&input.path, &warnings);
                deliver(result).map_or_else(ControlFlow::Break, ControlFlow::Continue)
            }
            Err(failure) => {
                failure.report();
                all_read = false;
                ControlFlow::Continue(())
            }
        });
        flow.break_value().map_or(Ok(all_read), Err)
    }
}
