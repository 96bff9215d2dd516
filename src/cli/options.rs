//! The flags that the commands which diarize share.

use super::console::Console;
use super::download::Model;
use super::failure::{Failure, Outcome};
use crate::annotation::{Format, Names};
use crate::audio::{Channel, MOST_CHANNELS};
use crate::tasks::{Batch, TurnSet, thread_count};
use crate::{Clustering, Diarizer, EmbeddingModel, OverlapModel, Settings};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Criterion {
    /// Embeddings from the built-in network, with merges decided by the ELBO
    Elbo,
    /// ΔBIC agglomeration, then resegmentation: faster, less accurate, nothing trained
    Bic,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Overlap {
    /// With a model that is downloaded once: more accurate, and five to fifteen times slower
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
    /// ELAN's, with a tier for each speaker
    Eaf,
    /// Reaper's list of regions, in a .csv file
    Reaper,
    /// Audition's markers, in a .csv file
    Audition,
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
            TurnFormat::Eaf => Self::Eaf,
            TurnFormat::Reaper => Self::Reaper,
            TurnFormat::Audition => Self::Audition,
        }
    }
}

/// The flags that have no meaning where the turns are given.
pub const FINDING_TURNS: [&str; 14] = [
    "speech",
    "criterion",
    "speakers",
    "min_speakers",
    "max_speakers",
    "speakers_from",
    "overlap",
    "overlap_model",
    "accurate",
    "embedding_model",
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
    #[command(flatten)]
    pub accuracy: Accuracy,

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

/// What asks for a second opinion on who is who.
#[derive(Args, Clone)]
pub struct Accuracy {
    /// The fewest errors, in more time: --overlap, and a pretrained embedding model that is downloaded once
    #[arg(long, help_heading = "Speakers")]
    accurate: bool,
    /// Tell voices apart with this ONNX model too, of 3D-Speaker or WeSpeaker as sherpa-onnx exports them
    #[arg(long, value_name = "FILE", help_heading = "Speakers")]
    embedding_model: Option<PathBuf>,
}

impl Accuracy {
    pub fn is_wanted(&self) -> bool {
        self.accurate || self.embedding_model.is_some()
    }

    pub fn model(&self, quiet: bool) -> crate::Result<Option<Arc<EmbeddingModel>>> {
        let path = || self.embedding_model.clone().map_or_else(|| Model::Embedding.fetch(quiet), Ok);
        self.is_wanted().then(|| EmbeddingModel::load(path()?).map(Arc::new)).transpose()
    }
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
    pub fn settings(&self) -> Settings {
        let Self { speakers, min_speakers, max_speakers, cluster_penalty } = *self;
        Settings { speakers, min_speakers, max_speakers, cluster_penalty, ..Settings::default() }
    }
}

#[derive(Args, Clone)]
pub struct Running {
    /// Threads in all [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Mix the channels, diarize each by itself, or take channel N, counted from 1
    #[arg(long, value_name = "mix|split|N", default_value = "mix", value_parser = channel)]
    pub channel: Channel,
    /// Take audio stream N, counted from 1 [default: the one that the file marks]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub audio_stream: Option<u16>,
    /// Print no warnings, progress or summary
    #[arg(short, long)]
    pub quiet: bool,
}

impl Running {
    pub fn on_one_thread() -> Self {
        Self { jobs: Some(1), channel: Channel::Mix, audio_stream: None, quiet: true }
    }

    /// Starts the threads, and gives the options for a recording.
    pub fn start(&self) -> Outcome<(crate::Options, Console)> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(thread_count(self.jobs.map(usize::from)));
        let refusal = |error| Failure::Usage(format!("cannot start the threads: {error}; lower --jobs"));
        threads.use_current_thread().build_global().map_err(refusal)?;
        let (channel, audio_stream) = (self.channel, self.audio_stream.map(usize::from));
        Ok((crate::Options { channel, audio_stream, ..Default::default() }, Console::new(self.quiet)))
    }
}

#[derive(Args, Clone, Default)]
pub struct Naming {
    /// Call this speaker by this name. Repeat it for others; two speakers with one name become one
    #[arg(long = "name", value_name = "S1=NAME", value_parser = pair, help_heading = "Names")]
    pairs: Vec<(String, String)>,
}

impl Naming {
    pub fn names(&self) -> crate::Result<Names> {
        Names::new(self.pairs.iter().cloned())
    }
}

impl Method {
    /// For these inputs, with any `turns` in place of diarizing.
    pub fn batch(
        &self,
        inputs: &[PathBuf],
        turns: Option<&Path>,
        (running, naming): (&Running, &Naming),
    ) -> Outcome<(Batch<'static>, Console)> {
        let mut settings = self.bounds.settings();
        settings.clustering = if self.criterion == Some(Criterion::Bic) { Clustering::Bic } else { Clustering::Elbo };
        (settings.window, settings.change_penalty, settings.min_gap) = (self.window, self.change_penalty, self.min_gap);
        settings.fast_overlap = self.overlap == Some(Overlap::Fast);
        let refusal = |message: &str| Err(Failure::Usage(message.into()));
        if settings.fast_overlap && self.overlap_model.is_some() {
            return refusal("--overlap=fast uses no model file; drop it or --overlap-model");
        } else if settings.fast_overlap && self.accuracy.accurate {
            return refusal("--accurate uses the overlap model; drop it or --overlap=fast");
        } else if settings.clustering == Clustering::Bic && self.accuracy.is_wanted() {
            return refusal("--criterion bic takes no second opinion; drop it, or --accurate and --embedding-model");
        }
        let (diarizer, (options, console), mut batch) =
            (Diarizer::new(settings)?, running.start()?, Batch::new(inputs));
        (batch.diarizer, batch.options) = (diarizer, options);
        batch.options.names = naming.names()?;
        (batch.multitrack, batch.voices, batch.speakers_from) =
            (self.multitrack, self.voices.clone(), self.speakers_from.clone());
        batch.speech = self.speech.as_ref().map(|root| TurnSet::open_speech(root, &console)).transpose()?;
        batch.turns = turns.map(|root| TurnSet::open(root, &console)).transpose()?;
        if self.overlap == Some(Overlap::Model) || self.overlap_model.is_some() || self.accuracy.accurate {
            let path = self.overlap_model.clone().map_or_else(|| Model::Overlap.fetch(running.quiet), Ok)?;
            batch.options.overlap = Some(OverlapModel::load(path)?.into());
        }
        batch.options.embedding_model = self.accuracy.model(running.quiet)?;
        Ok((batch, console))
    }
}

impl Options {
    pub fn batch(&self, turns: Option<&Path>, naming: &Naming, force: bool) -> Outcome<(Batch<'static>, Console)> {
        let (mut batch, mut console) = self.method.batch(&self.inputs, turns, (&self.running, naming))?;
        (batch.lists, batch.shard, batch.force) = (self.list.clone(), self.shard, force);
        console.is_many = batch.is_many();
        Ok((batch, console))
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (label, name) = text.split_once('=').ok_or("give a speaker's label and a name, such as S1=Ann")?;
    Ok((label.into(), name.into()))
}

fn channel(text: &str) -> Result<Channel, String> {
    match (text.to_lowercase().as_str(), text.parse()) {
        ("mix", _) => Ok(Channel::Mix),
        ("split", _) => Ok(Channel::Split),
        (_, Ok(number @ 1..=MOST_CHANNELS)) => Ok(Channel::One(number)),
        _ => Err(format!("give mix, split, or a channel from 1 to {MOST_CHANNELS}")),
    }
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|&(index, count)| count > 0 && index <= count).ok_or("give I/N with I from 1 to N, such as 2/8")
}
