//! `whospoke listen`

use crate::audio::{Channel, Reader, Source};
use crate::cli::failure::{Failure, Outcome, say};
use crate::cli::options::{Bounds, Naming, Running};
use crate::cli::sink::print;
use crate::tasks::formats::live::{Lines, LiveFormat};
use crate::tasks::{Observer, id_of};
use crate::{Diarizer, Error, KnownVoices, ListenOptions, Listener, LiveTurn, Settings, Warning, check_setting};
use clap::{Args, ValueEnum};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Clone, Copy, ValueEnum)]
enum FormatFlag {
    /// A line for each decision
    Json,
    /// A line for each turn, once it has ended
    Rttm,
    /// A line whenever someone else begins to speak
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
enum Overlap {
    /// With the built-in network
    Fast,
}

#[derive(Args)]
#[command(after_help = "For a microphone on Linux: ffmpeg -v error -f pulse -i default -f wav - | whospoke listen")]
pub struct Arguments {
    /// An audio file, or - for a stream on standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The input has no header, and is 16-bit little-endian mono at this rate
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(4_000..=384_000))]
    rate: Option<u32>,
    /// The most seconds of audio that any speech waits for its speaker, from 1 to 30
    #[arg(long, value_name = "S", default_value_t = 2.0, allow_negative_numbers = true)]
    delay: f64,
    #[arg(long, ignore_case = true, default_value = "json")]
    format: FormatFlag,
    /// Name the people who have samples in this folder: Ann.flac, or the files in Ann/, are Ann
    #[arg(long, value_name = "DIR", help_heading = "Names")]
    voices: Option<PathBuf>,
    #[command(flatten)]
    bounds: Bounds,
    /// Hear people who talk at once
    #[arg(long, value_name = "HOW", help_heading = "Speakers", ignore_case = true, require_equals = true)]
    overlap: Option<Overlap>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
}

/// What the thread that reads shares with the one that hears Ctrl-C. The first may be waiting for a stalled sender.
struct Shared {
    /// None before the first samples, and after the end.
    listener: Option<Listener>,
    lines: Lines,
}

impl Shared {
    fn write(&mut self, turns: Vec<LiveTurn>) -> Outcome {
        Ok(print(&self.lines.of(turns, self.listener.as_ref().map_or(Duration::MAX, Listener::decided)))?)
    }

    fn finish(&mut self) -> Outcome {
        let pending = self.listener.take().map(Listener::finish);
        self.write(pending.unwrap_or_default())
    }
}

fn locked(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Ctrl-C writes what is pending and ends the program. A second one ends it even if nobody takes those lines.
fn finish_on_interrupt(shared: Arc<Mutex<Shared>>) {
    // Where no handler can be set, Ctrl-C still ends the program.
    _ = ctrlc::set_handler(move || {
        if IS_STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        let shared = shared.clone();
        std::thread::spawn(move || {
            let mut shared = locked(&shared);
            std::process::exit(shared.finish().map_or_else(Failure::report, |()| 0).into())
        });
    });
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let diarizer = Diarizer::new(Settings { fast_overlap: self.overlap.is_some(), ..self.bounds.settings() })?;
        let delay = Duration::from_secs_f64(check_setting("delay", self.delay, 1.0..=30.0)?);
        let mut options = ListenOptions { delay, names: self.naming.names()?, ..ListenOptions::default() };
        if self.input == *"-" && std::io::stdin().is_terminal() {
            return Err(Failure::Usage("there is nothing to listen to; name a file, or pipe audio in".into()));
        }
        let (_, console) = self.running.start()?;
        options.voices = self.voices.as_ref().map(KnownVoices::open).transpose()?.map(Arc::new);
        for (path, warning) in options.voices.iter().flat_map(|known| known.warnings()) {
            console.warn(warning.clone().in_file(path));
        }
        let format = [LiveFormat::Json, LiveFormat::Rttm, LiveFormat::Text][self.format as usize];
        let lines = Lines::new(format, id_of(&self.input), self.running.channel == Channel::Split);
        let shared = Arc::new(Mutex::new(Shared { listener: None, lines }));
        finish_on_interrupt(shared.clone());
        let heard = self.follow(&diarizer, options, &shared);
        // What was heard before a fault is still written.
        let finished = locked(&shared).finish();
        heard?.into_iter().for_each(|warning| console.warn(warning.in_file(&self.input)));
        finished
    }

    /// Reads to the end, and gives the warnings.
    fn follow(&self, diarizer: &Diarizer, mut options: ListenOptions, shared: &Mutex<Shared>) -> Outcome<Vec<Warning>> {
        let of_input = |error: Error| error.in_file(&self.input);
        let source = self.rate.into_iter().fold(Source::named(&self.input)?.endless(), Source::raw);
        let source = self.running.audio_stream.map(usize::from).into_iter().fold(source, Source::with_audio_stream);
        let mut reader = match Reader::new(source, self.running.channel) {
            Err(error) if self.rate.is_none() && error.to_string().contains("not audio in a built-in format") => {
                say(format!("{error}. For raw samples, give --rate"));
                return Err(Failure::Reported);
            }
            reader => reader?,
        };
        options.channels = reader.signals();
        locked(shared).listener = Some(diarizer.listen(reader.rate(), &options).map_err(of_input)?);
        while let Some(signals) = reader.read()?.filter(|_| !IS_STOPPING.load(Ordering::Relaxed)) {
            let interleaved = || (0..signals[0].len()).flat_map(|i| signals.iter().map(move |own| own[i])).collect();
            let samples: &Vec<f32> = if let [only] = signals { only } else { &interleaved() };
            let mut shared = locked(shared);
            let turns = shared.listener.as_mut().map(|listener| listener.push(samples));
            shared.write(turns.transpose().map_err(of_input)?.unwrap_or_default())?;
        }
        // A sender that the same Ctrl-C ended may seem to be cut off.
        if IS_STOPPING.load(Ordering::Relaxed) { Ok(Vec::new()) } else { Ok(reader.finish()?) }
    }
}
