//! The flags that the commands which diarize share.

use super::failure::{Failure, Outcome, usage};
use super::running::Running;
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use std::sync::Arc;
use whospoke::annotation::Format;
use whospoke::{Clustering, Diarizer, Error, OverlapModel, Settings};

#[derive(Clone, Copy, ValueEnum)]
enum Criterion {
    /// Voiceprints from the built-in network, with merges decided by the ELBO
    Elbo,
    /// ΔBIC agglomeration, then resegmentation: faster, less accurate, nothing trained
    Bic,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Overlap {
    /// With a model that is downloaded once: the most accurate, and five to fifteen times slower
    Model,
    /// With the built-in network, at nearly the default's speed
    Fast,
}

/// The formats of tables.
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

/// The formats of turns.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TurnFormat {
    #[default]
    Rttm,
    Json,
    Csv,
    /// Audacity's labels, in a .txt file
    #[value(alias = "txt")]
    Audacity,
    /// Praat's, with a tier for each speaker
    Textgrid,
    /// WebVTT with voice tags
    Vtt,
    /// SubRip subtitles that show the speaker
    Srt,
}

impl From<TurnFormat> for Format {
    fn from(flag: TurnFormat) -> Self {
        match flag {
            TurnFormat::Rttm => Self::Rttm,
            TurnFormat::Json => Self::Json,
            TurnFormat::Csv => Self::Csv,
            TurnFormat::Audacity => Self::Audacity,
            TurnFormat::Textgrid => Self::TextGrid,
            TurnFormat::Vtt => Self::Vtt,
            TurnFormat::Srt => Self::Srt,
        }
    }
}

/// The flags that have no meaning where the turns are given.
pub const FINDING_TURNS: [&str; 12] = [
    "speech",
    "criterion",
    "speakers",
    "min_speakers",
    "max_speakers",
    "speakers_from",
    "overlap",
    "overlap_model",
    "cluster_penalty",
    "window",
    "change_penalty",
    "min_gap",
];

#[derive(Args)]
pub struct Options {
    /// Audio files, folders to search at any depth, or - for standard input
    #[arg(required_unless_present = "list", value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Also the recordings in this file: a path on each line, or Kaldi's wav.scp
    #[arg(long, value_name = "FILE")]
    pub list: Vec<PathBuf>,
    /// Only the Ith of N equal parts of the inputs; 0 is the same as N
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub method: Method,
}

#[derive(Args, Clone)]
pub struct Method {
    /// Take the speech regions from these turns or .lab files, and do not detect them
    #[arg(long, value_name = "TURNS")]
    pub speech: Option<PathBuf>,
    /// Take the inputs as the tracks of one recording, and name the speakers after the files
    #[arg(long, conflicts_with = "speech")]
    pub multitrack: bool,
    /// Name the people who have samples in this folder: Ann.flac, or the files in Ann/, are Ann
    #[arg(long, value_name = "DIR", help_heading = "Names")]
    pub voices: Option<PathBuf>,

    /// The criterion that clusters the speech and picks the count [default: elbo]
    #[arg(long, ignore_case = true, help_heading = "Speakers")]
    criterion: Option<Criterion>,
    #[command(flatten)]
    bounds: Bounds,
    /// Exactly as many as each recording has in these turns, or in this list of ids and counts
    #[arg(long, value_name = "TURNS|LIST", help_heading = "Speakers")]
    #[arg(conflicts_with_all = ["speakers", "min_speakers", "max_speakers"])]
    pub speakers_from: Option<PathBuf>,
    /// Hear people who talk at once: --overlap=fast is built in, and a bare --overlap is more accurate but slower
    #[arg(long, value_name = "HOW", help_heading = "Speakers", ignore_case = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "model")]
    overlap: Option<Overlap>,
    /// As --overlap, with the model from this file and not from the Hugging Face cache
    #[arg(long, value_name = "FILE", help_heading = "Speakers")]
    overlap_model: Option<PathBuf>,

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

/// What steers the count.
#[derive(Args, Clone)]
pub struct Bounds {
    /// Exactly this many, whenever there is speech enough
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    speakers: Option<usize>,
    /// At least this many, whenever there is speech enough
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    min_speakers: Option<usize>,
    /// At most this many
    #[arg(long, value_name = "N", help_heading = "Speakers")]
    max_speakers: Option<usize>,
    /// The weight on the cost of a speaker: higher finds fewer
    #[arg(long, value_name = "L", help_heading = "Speakers", allow_negative_numbers = true)]
    cluster_penalty: Option<f64>,
}

impl Bounds {
    pub fn apply(&self, settings: &mut Settings) {
        settings.speakers = self.speakers;
        settings.min_speakers = self.min_speakers;
        settings.max_speakers = self.max_speakers;
        settings.cluster_penalty = self.cluster_penalty;
    }
}

impl Method {
    pub fn diarizer(&self) -> Outcome<Diarizer> {
        let mut settings = Settings::default();
        settings.clustering = match self.criterion {
            Some(Criterion::Elbo) | None => Clustering::Elbo,
            Some(Criterion::Bic) => Clustering::Bic,
        };
        self.bounds.apply(&mut settings);
        settings.window = self.window;
        settings.change_penalty = self.change_penalty;
        settings.min_gap = self.min_gap;
        settings.fast_overlap = self.overlap == Some(Overlap::Fast);
        if settings.fast_overlap && self.overlap_model.is_some() {
            return Err(Failure::Usage("--overlap=fast uses no model file; drop it or --overlap-model".into()));
        }
        settings.check().and_then(|()| Diarizer::new(settings)).map_err(usage)
    }

    /// The fewest and the most speakers that the flags allow.
    pub fn bounds(&self) -> [Option<usize>; 2] {
        [self.bounds.min_speakers, self.bounds.max_speakers].map(|bound| self.bounds.speakers.or(bound))
    }

    pub fn hears_overlap(&self) -> bool {
        self.overlap == Some(Overlap::Model) || self.overlap_model.is_some()
    }

    pub fn overlap_model(&self, quiet: bool) -> Outcome<Option<Arc<OverlapModel>>> {
        let load = || {
            let path = self.overlap_model.clone().map_or_else(|| super::commands::fetch::file(quiet), Ok)?;
            OverlapModel::load(&path).map(Arc::new).map_err(|error| match error {
                Error::Unusable(cause) => Failure::of_file(&path, cause + ", which `whospoke fetch` downloads"),
                error => Failure::of_error(&path, error),
            })
        };
        self.hears_overlap().then(load).transpose()
    }
}

impl Options {
    /// For a command that takes one recording.
    pub fn of_one(inputs: &[PathBuf], running: &Running, method: &Method) -> Outcome<Self> {
        match inputs {
            _ if method.multitrack => {}
            [input] if input.is_dir() => return Err(Failure::of_file(input, "this is a folder; name one audio file")),
            [_] => {}
            _ => return Err(Failure::Usage("give one recording, or --multitrack if these are its tracks".into())),
        }
        Ok(Self {
            inputs: inputs.into(),
            list: Vec::new(),
            shard: None,
            running: running.clone(),
            method: method.clone(),
        })
    }

    /// Whether the inputs may be more than one recording.
    pub fn many(&self) -> bool {
        let is_plural = self.inputs.len() > 1 || self.inputs.iter().any(|input| input.is_dir());
        !self.method.multitrack && (is_plural || !self.list.is_empty() || self.shard.is_some())
    }
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|&(index, count)| count > 0 && index <= count).ok_or("give I/N with I from 1 to N, such as 2/8")
}
