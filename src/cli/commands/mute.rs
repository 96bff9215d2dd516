//! `whospoke mute`

use crate::annotation::text::{minutes, seconds};
use crate::cli::failure::{Outcome, say};
use crate::cli::options::{FINDING_TURNS, Method, Naming, Running};
use crate::cli::sink;
use crate::tasks::{Doubt, Muted, Muting};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(
    after_help = "It prints the places to check by ear, with the least sure first, as labels that Audacity imports."
)]
pub struct Arguments {
    /// An audio file, or - for standard input
    input: PathBuf,
    /// Write to this file
    #[arg(short, long, value_name = "FILE.wav")]
    output: PathBuf,
    /// The labels or names of those to mute
    #[arg(long, value_name = "NAME", required = true, num_args = 1..)]
    speaker: Vec<String>,
    /// Go by these turns, and do not find them
    #[arg(long, conflicts_with_all = FINDING_TURNS, conflicts_with = "voices")]
    turns: Option<PathBuf>,
    /// Put a tone in the place of silence
    #[arg(long)]
    bleep: bool,
    /// Replace a file that we did not write, or that was edited since
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (mut batch, console) =
            self.method.batch(&[self.input], self.turns.as_deref(), (&self.running, &self.naming))?;
        batch.force = self.force;
        let Muted { spans, doubts } =
            batch.mute(&self.output, &Muting { speakers: self.speaker, bleep: self.bleep }, &console)?;
        let label = |Doubt { span, speaker, confidence }: &Doubt| {
            let name = speaker.replace(char::is_control, " ");
            format!("{}\t{}\ttaken for {name} ({confidence:.2})\n", seconds(span.start), seconds(span.end))
        };
        sink::print(&doubts.iter().map(label).collect::<String>())?;
        if !console.quiet && std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            let time = minutes(spans.iter().map(|span| span.end - span.start).sum());
            say(format!("muted: {time}; places to check by ear: {}", doubts.len()));
        }
        console.outcome()
    }
}
