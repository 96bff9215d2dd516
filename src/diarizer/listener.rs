//! From a stream to its turns. [`Listener::push`] runs the stages.

use super::{Clustering, Diarizer, Settings};
use crate::annotation::{Names, Span};
use crate::audio::{Channel, MOST_CHANNELS, Ticks};
use crate::error::check_setting;
use crate::frontend::stream::{Stream, Update};
use crate::speakers::live::{Labels, Tracker};
use crate::speakers::tuning::Tuning;
use crate::speakers::voice::{KnownVoices, Voice};
use crate::{Error, Result};
use std::sync::Arc;
use std::time::Duration;

/// Decisions come once in a tick, which is twice this from a delay of `LONG_DELAY`, since the networks then run faster.
const TICK: Duration = Duration::from_millis(160);
const LONG_DELAY: Duration = Duration::from_millis(1500);
/// After a first tick of this length, each ends just as the activity network completes a block.
const FIRST_TICK: Duration = Duration::from_millis(80);

/// What belongs to one stream. Start from the default.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ListenOptions {
    /// The most audio that may follow a moment of speech before its speaker is given: 1 to 30 s, and 2 s by default.
    pub delay: Duration,
    /// How many channels the samples interleave. The default is 1.
    pub channels: usize,
    /// Which of them are heard. By default each is, with speakers of its own.
    pub channel: Channel,
    /// Names for labels.
    pub names: Names,
    /// People who get their names.
    pub voices: Option<Arc<KnownVoices>>,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self {
            delay: Duration::from_secs(2),
            channels: 1,
            channel: Channel::Split,
            names: Names::default(),
            voices: None,
        }
    }
}

/// A piece of a turn, as it was decided. It is never taken back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveTurn {
    /// From the start of the stream.
    pub start: Duration,
    /// The next piece of the same turn starts exactly here.
    pub end: Duration,
    /// `S1`, `S2`, … by first appearance, or a known person's name.
    pub speaker: String,
    /// How much had been heard when it was decided.
    pub at: Duration,
    /// Counted from 1.
    pub channel: usize,
}

/// Says who is speaking while they speak, in memory that does not grow.
///
/// The turns depend on the samples alone, and not on the size of the pieces in which they come.
///
/// ```
/// use whospoke::Listener;
/// use whospoke::audio::{Channel, Reader, Source};
///
/// let mut reader = Reader::new(Source::open("fixtures/conversation.wav")?, Channel::Mix)?;
/// let (mut listener, mut turns) = (Listener::new(reader.rate())?, Vec::new());
/// while let Some(signals) = reader.read()? {
///     turns.extend(listener.push(&signals[0])?);
/// }
/// turns.extend(listener.finish());
/// assert!(turns.iter().all(|turn| (turn.at - turn.start).as_secs_f64() <= 2.0));
/// assert_eq!(turns.iter().map(|turn| &*turn.speaker).max(), Some("S3"));
/// # Ok::<(), whospoke::Error>(())
/// ```
pub struct Listener {
    networks: LiveNetworks,
    speakers: LiveSpeakers,
}

impl Diarizer {
    /// A [`Listener`] for samples at this rate in hertz.
    ///
    /// Of the settings, it follows `cluster_penalty`, `fast_overlap` and the bounds on the count. A stream can end before
    /// the fewest speakers have spoken, so that bound only makes them easier to find.
    ///
    /// # Errors
    /// [`Error::Setting`] for a rate or an option that is out of range, and for [`Clustering::Bic`].
    pub fn listen(&self, rate: u32, options: &ListenOptions) -> Result<Listener> {
        check_setting("rate", rate, crate::audio::RATES)?;
        check_setting("delay", options.delay.as_secs_f64(), 1.0..=30.0)?;
        check_setting("channels", options.channels, 1..=MOST_CHANNELS)?;
        if self.settings.clustering == Clustering::Bic {
            return Err(Error::setting("clustering", 0.0, "by BIC needs the whole recording", "keep the default"));
        }
        options.voices.iter().try_for_each(|known| known.check_model(Voice::model()))?;
        let networks = LiveNetworks::new(rate, options)?;
        Ok(Listener {
            speakers: LiveSpeakers::new(networks.signals(), &self.settings, options, Tuning::built_in()),
            networks,
        })
    }
}

impl Listener {
    /// For mono samples at this rate in hertz, with a delay of 2 s. [`Diarizer::listen`] has other ways.
    ///
    /// # Errors
    /// [`Error::Setting`] if the rate is not from 4,000 to 384,000.
    pub fn new(rate: u32) -> Result<Self> {
        Diarizer::default().listen(rate, &ListenOptions::default())
    }

    /// Takes any number of samples, with full scale at ±1, and gives what is newly decided, in order.
    ///
    /// # Errors
    /// If a sample is not finite. None of these samples has then been heard, and listening can go on.
    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<LiveTurn>> {
        Ok(self.networks.push(samples)?.iter().flat_map(|tick| self.speakers.advance(tick)).collect())
    }

    /// The time up to which all speech has been given out. A turn that ends before it is complete.
    pub fn decided(&self) -> Duration {
        self.speakers.decided
    }

    /// Ends the stream, and gives what was still to be decided.
    pub fn finish(mut self) -> Vec<LiveTurn> {
        self.speakers.advance(&self.networks.finish())
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Listener").field("heard", &self.networks.ticks.heard()).finish_non_exhaustive()
    }
}

fn tick(delay: Duration) -> Duration {
    if delay < LONG_DELAY { TICK } else { 2 * TICK }
}

/// The stages up to the networks.
pub(super) struct LiveNetworks {
    ticks: Ticks,
    stream: Stream,
}

/// What the networks made of each signal in the tick that ends `at` this time.
pub(super) struct Tick {
    updates: Vec<Update>,
    pub at: Duration,
    is_last: bool,
}

impl LiveNetworks {
    pub fn new(rate: u32, options: &ListenOptions) -> Result<Self> {
        let ticks = Ticks::new(rate, (options.channel, options.channels), FIRST_TICK, tick(options.delay))?;
        Ok(Self { stream: Stream::new(ticks.signals()), ticks })
    }

    pub fn signals(&self) -> usize {
        self.ticks.signals()
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<Tick>> {
        let mut ticks = Vec::new();
        self.ticks.push(samples, |(signals, at)| {
            ticks.push(Tick { updates: self.stream.push(&signals, false), at, is_last: false });
        })?;
        Ok(ticks)
    }

    pub fn finish(mut self) -> Tick {
        let (signals, at) = self.ticks.finish();
        Tick { updates: self.stream.push(&signals, true), at, is_last: true }
    }
}

/// The stages after the networks.
pub(super) struct LiveSpeakers {
    trackers: Vec<Tracker>,
    labels: Labels,
    names: Names,
    /// From the end of a tick back to the last moment that cannot wait for the next.
    lag: Duration,
    decided: Duration,
}

impl LiveSpeakers {
    pub fn new(signals: usize, settings: &Settings, options: &ListenOptions, tuning: &Tuning) -> Self {
        let tracker = |_| Tracker::new(tuning, settings.cluster_penalty, settings.fast_overlap);
        // One frame is spare, so that the bound also holds for times that a reader subtracts as floats.
        let delay = Duration::from_millis(options.delay.as_millis() as u64 / 10 * 10 - 10);
        Self {
            trackers: (0..signals).map(tracker).collect(),
            labels: Labels::new(options.voices.clone().unwrap_or_default(), settings.counts()),
            names: options.names.clone(),
            lag: delay - tick(options.delay),
            decided: Duration::ZERO,
        }
    }

    pub fn advance(&mut self, &Tick { ref updates, at, is_last }: &Tick) -> Vec<LiveTurn> {
        self.decided = if is_last { at } else { at.saturating_sub(self.lag) };
        let mut turns = Vec::new();
        for (channel, (tracker, update)) in (1..).zip(self.trackers.iter_mut().zip(updates)) {
            for (Span { start, end }, label) in tracker.advance(update, self.decided, &mut self.labels) {
                turns.push(LiveTurn { start, end, speaker: self.names.of(self.labels.name(label)), at, channel });
            }
        }
        turns.sort_by_key(|turn| turn.start);
        turns
    }
}
