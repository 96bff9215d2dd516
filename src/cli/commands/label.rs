//! `whospoke label`

use crate::annotation::TranscriptFormat;
use crate::cli::extension::warn_if_misnamed;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::options::{FINDING_TURNS, Method, Naming, Running};
use crate::cli::sink;
use crate::tasks::Labelling;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use std::path::PathBuf;

#[derive(Args)]
#[command(group = ArgGroup::new("who").required(true))]
pub struct Arguments {
    /// SRT, WebVTT, or the JSON of a Whisper, NeMo, parakeet-mlx, Vosk, AssemblyAI, Deepgram or AWS
    transcript: PathBuf,
    /// Who spoke when: a file in any format that whospoke writes, a folder of them, or - for standard input
    #[arg(long, group = "who", conflicts_with_all = FINDING_TURNS)]
    #[arg(conflicts_with_all = ["multitrack", "voices", "channel", "audio_stream"])]
    turns: Option<PathBuf>,
    /// Diarize this recording. Under --multitrack, give a folder, or repeat it for each track
    #[arg(long, value_name = "INPUT", group = "who")]
    audio: Vec<PathBuf>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// txt and md are paragraphs with names and times [default: the output file's extension, or else the
    /// transcript's own, with all else in it kept]
    #[arg(long, ignore_case = true, value_parser = format_names())]
    format: Option<TranscriptFormat>,
    /// Replace files that we did not write, that were edited since, or that are inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    method: Method,
}

fn format_names() -> impl TypedValueParser<Value = TranscriptFormat> {
    let value = |format: &TranscriptFormat| PossibleValue::new(format.extension()).aliases(format.names());
    PossibleValuesParser::new(TranscriptFormat::ALL.iter().map(value)).try_map(|name| name.parse())
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (path, output) = (&self.transcript, sink::file(self.output.as_deref()));
        if path == "-" && self.turns.iter().chain(&self.audio).any(|other| other == path) {
            let cause = "standard input cannot hold both the transcript and the turns";
            return Err(Failure::Usage(format!("{cause}; give one as a file")));
        }
        let (mut batch, console) =
            self.method.batch(&self.audio, self.turns.as_deref(), (&self.running, &self.naming))?;
        batch.force = self.force;
        let labelling = Labelling::open(path)?.saved_as(output, self.format)?;
        let text = batch.label(&labelling, &console)?;
        warn_if_misnamed(
            output.filter(|&output| output != path && !console.quiet),
            labelling.format.extension(),
            false,
        );
        output.map_or_else(|| sink::print(&text), |_| Ok(()))?;
        console.outcome()
    }
}
