//! `whospoke listen`

use crate::batch::{Samples, safe, stem};
use crate::failure::{Failure, Outcome, check_range, usage};
use crate::formats::live::{Lines, LiveFormat};
use crate::naming::Naming;
use crate::options::Bounds;
use crate::running::Running;
use crate::sink::print;
use clap::{Args, ValueEnum};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use whospoke::audio::{Channel, Reader};
use whospoke::{Diarizer, Error, KnownVoices, ListenOptions, Listener, LiveTurn, Settings};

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
    format: LiveFormat,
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
struct Session {
    /// None before the first samples, and after the end.
    listener: Option<Listener>,
    lines: Lines,
    naming: Naming,
}

impl Session {
    fn write(&mut self, mut turns: Vec<LiveTurn>) -> Outcome {
        turns.iter_mut().for_each(|turn| turn.speaker = self.naming.of(&turn.speaker));
        print(&self.lines.of(turns, self.listener.as_ref().map_or(Duration::MAX, Listener::decided)))
    }

    fn finish(&mut self) -> Outcome {
        let pending = self.listener.take().map(Listener::finish);
        self.write(pending.unwrap_or_default())
    }
}

fn locked(session: &Mutex<Session>) -> MutexGuard<'_, Session> {
    session.lock().unwrap_or_else(PoisonError::into_inner)
}

static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Ctrl-C writes what is pending and ends the program. A second one ends it even if nobody takes those lines.
fn finish_on_interrupt(session: Arc<Mutex<Session>>) {
    // Where no handler can be set, Ctrl-C still ends the program.
    _ = ctrlc::set_handler(move || {
        if IS_STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        let session = session.clone();
        std::thread::spawn(move || {
            let mut session = locked(&session);
            std::process::exit(session.finish().map_or_else(Failure::report, |()| 0).into())
        });
    });
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let mut settings = Settings::default();
        self.bounds.apply(&mut settings);
        settings.fast_overlap = self.overlap.is_some();
        let diarizer = settings.check().and_then(|()| Diarizer::new(settings)).map_err(usage)?;
        let mut options = ListenOptions::default();
        options.delay = Duration::from_secs_f64(check_range("delay", self.delay, 1.0..=30.0).map_err(usage)?);
        self.naming.check()?;
        if self.input == *"-" && std::io::stdin().is_terminal() {
            return Err(Failure::Usage("there is nothing to listen to; name a file, or pipe audio in".into()));
        }
        self.running.start_threads()?;
        options.voices =
            self.voices.as_ref().map(KnownVoices::open).transpose().map_err(Failure::of_library)?.map(Arc::new);
        options.voices.iter().for_each(|known| Samples::warn(known, &self.running));

        let lines = Lines::new(self.format, safe(stem(&self.input)), self.running.channel == Channel::Split);
        let session = Arc::new(Mutex::new(Session { listener: None, lines, naming: self.naming.clone() }));
        finish_on_interrupt(session.clone());
        let heard = self.follow(&diarizer, options, &session);
        // What was heard before a fault is still written.
        let finished = locked(&session).finish();
        self.running.warn(&self.input, &heard?);
        finished
    }

    /// Reads to the end, and gives the warnings.
    fn follow(
        &self,
        diarizer: &Diarizer,
        mut options: ListenOptions,
        session: &Mutex<Session>,
    ) -> Outcome<Vec<String>> {
        let of_input = |error: Error| Failure::of_error(&self.input, error);
        let source = self.running.source(&self.input).map_err(of_input)?.endless();
        let reader =
            Reader::new(self.rate.into_iter().fold(source, |source, rate| source.raw(rate)), self.running.channel);
        let mut reader = reader.map_err(|error| match (of_input(error), self.rate) {
            (Failure::File(message), None) if message.contains("not audio in a built-in format") => {
                Failure::File(message + ". For raw samples, give --rate")
            }
            (failure, _) => failure,
        })?;
        options.channels = reader.signals();
        locked(session).listener = Some(diarizer.listen(reader.rate(), &options).map_err(of_input)?);
        while let Some(signals) = reader.read().map_err(of_input)?.filter(|_| !IS_STOPPING.load(Ordering::Relaxed)) {
            let interleaved = || (0..signals[0].len()).flat_map(|i| signals.iter().map(move |own| own[i])).collect();
            let samples: &Vec<f32> = if let [only] = signals { only } else { &interleaved() };
            let mut session = locked(session);
            let turns = session.listener.as_mut().map(|listener| listener.push(samples));
            session.write(turns.transpose().map_err(of_input)?.unwrap_or_default())?;
        }
        // A sender that the same Ctrl-C ended may seem to be cut off.
        if IS_STOPPING.load(Ordering::Relaxed) { Ok(Vec::new()) } else { reader.finish().map_err(of_input) }
    }
}
