//! What every command that reads audio shares: threads, opening a file, and its warnings.

use super::failure::{Failure, Outcome, warn};
use clap::Args;
use std::path::Path;
use whospoke::audio::{Channel, MOST_CHANNELS, Source};

/// A few hide a slow disk. More only search each other for work, at a cost that grows with their square.
const THREADS_PER_CORE: usize = 8;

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

    pub fn start_threads(&self) -> Outcome {
        let most = std::thread::available_parallelism().map_or(usize::MAX, |cores| THREADS_PER_CORE * cores.get());
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or(0, usize::from).min(most))
            .use_current_thread();
        threads
            .build_global()
            .map_err(|error| Failure::Usage(format!("cannot start the threads: {error}; lower --jobs")))
    }

    pub fn warn(&self, path: &Path, warnings: &[String]) {
        for warning in warnings.iter().filter(|_| !self.quiet) {
            warn(path, warning.replace("`audio_stream`", "--audio-stream N"));
        }
    }

    /// `-` is standard input.
    pub fn source(&self, path: &Path) -> whospoke::Result<Source> {
        let source = if path == "-" { Source::from_reader(std::io::stdin()) } else { Source::open(path) }?;
        Ok(self.choosing(source))
    }

    /// With the audio stream of the flag.
    pub fn choosing(&self, source: Source) -> Source {
        self.audio_stream.map(usize::from).into_iter().fold(source, Source::with_audio_stream)
    }
}

fn channel(text: &str) -> Result<Channel, String> {
    match (text.to_lowercase().as_str(), text.parse()) {
        ("mix", _) => Ok(Channel::Mix),
        ("split", _) => Ok(Channel::Split),
        (_, Ok(number @ 1..=MOST_CHANNELS)) => Ok(Channel::One(number)),
        _ => Err(format!("give mix, split, or a channel from 1 to {MOST_CHANNELS}")),
    }
}
