//! `whospoke label`

use crate::annotation::{Layout, TranscriptFormat};
use crate::cli::extension::warn_if_misnamed;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::options::{FINDING_TURNS, Method, Naming, Running};
use crate::cli::sink;
use crate::tasks::{Labelling, TurnSet};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use std::io::IsTerminal;
use std::path::PathBuf;

#[derive(Args)]
#[command(group = ArgGroup::new("who").required(true))]
pub struct Arguments {
    /// SRT, WebVTT, or the JSON of a Whisper, NeMo, parakeet-mlx, Vosk, AssemblyAI, Deepgram or AWS; or a folder of them
    transcript: PathBuf,
    /// Who spoke when: a file in any format that whospoke writes, a folder of them, or - for standard input
    #[arg(long, group = "who", conflicts_with_all = FINDING_TURNS)]
    #[arg(conflicts_with_all = ["multitrack", "voices", "channel", "audio_stream"])]
    turns: Option<PathBuf>,
    /// Diarize this recording, or those in this folder. Under --multitrack, give a folder, or repeat it for each track
    #[arg(long, value_name = "INPUT", group = "who")]
    audio: Vec<PathBuf>,
    /// Take the turns for a program's, and move a change of speaker to the end of a sentence nearby
    #[arg(long, requires = "turns")]
    smooth: bool,
    /// Write to this file, or for a folder of transcripts into this folder
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// txt, md and docx are paragraphs, eaf is for ELAN, textgrid for Praat, and podcast is Podcasting 2.0's JSON
    /// [default: the output file's extension, or else the transcript's own, with all else in it kept]
    #[arg(long, ignore_case = true, value_parser = format_names())]
    format: Option<TranscriptFormat>,
    /// In csv and podcast, an entry for each word
    #[arg(long)]
    per_word: bool,
    /// Wrap subtitles at this many columns, and cut them to fit [default with --max-line-count: 42]
    #[arg(long, value_name = "N")]
    max_line_width: Option<usize>,
    /// The most lines in a cue [default with --max-line-width: 2]
    #[arg(long, value_name = "N")]
    max_line_count: Option<usize>,
    /// In vtt, give each speaker a colour
    #[arg(long, alias = "colors")]
    colours: bool,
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
    let value = |format: &TranscriptFormat| PossibleValue::new(format.names()[0]).aliases(format.names());
    PossibleValuesParser::new(TranscriptFormat::ALL.iter().map(value)).try_map(|name| name.parse())
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (path, output) = (&self.transcript, sink::file(self.output.as_deref()));
        if path == "-" && self.turns.iter().chain(&self.audio).any(|other| other == path) {
            let cause = "standard input cannot hold both the transcript and the turns";
            return Err(Failure::Usage(format!("{cause}; give one as a file")));
        }
        let (mut batch, mut console) =
            self.method.batch(&self.audio, self.turns.as_deref(), (&self.running, &self.naming))?;
        batch.force = self.force;
        batch.turns = if self.smooth { batch.turns.map(TurnSet::smoothed) } else { batch.turns };
        let Self { per_word, max_line_width, max_line_count, colours, .. } = self;
        let layout = Layout { per_word, max_line_width, max_line_count, colours, ..Layout::default() };
        if path != "-" && path.is_dir() {
            let root = output
                .ok_or(Failure::Usage("a folder of transcripts needs one for the results; give it as -o".into()))?;
            console.is_many = true;
            batch.label_into((path, root), self.format, &layout, &console)?;
            return console.outcome();
        }
        let labelling = Labelling { layout, ..Labelling::open(path)?.saved_as(output, self.format)? };
        if labelling.format == TranscriptFormat::Docx && output.is_none() && std::io::stdout().is_terminal() {
            return Err(Failure::Usage("a Word file cannot be shown on a terminal; name one with -o".into()));
        }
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
