//! The stages for a stream, in order.

use super::{Clustering, Diarizer, Settings};
use crate::annotation::Span;
use crate::audio::{MOST_CHANNELS, Tick, Ticks};
use crate::error::out_of_range;
use crate::frontend::stream::{Heard, Stream};
use crate::speakers::live::{Follower, Labels};
use crate::speakers::tuning::Tuning;
use crate::speakers::voice::KnownVoices;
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
    /// How many channels the samples interleave, each with speakers of its own. The default is 1.
    pub channels: usize,
    /// People who get their names.
    pub voices: Option<Arc<KnownVoices>>,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self { delay: Duration::from_secs(2), channels: 1, voices: None }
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
    ticks: Ticks,
    stream: Stream,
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
        let delay = options.delay.as_secs_f64();
        let is_bic = self.settings.clustering == Clustering::Bic;
        for (name, value, problem) in [
            ("rate", rate.into(), out_of_range(&rate, &crate::audio::RATES)),
            ("delay", delay, out_of_range(&delay, &(1.0..=30.0))),
            ("channels", options.channels as f64, out_of_range(&options.channels, &(1..=MOST_CHANNELS))),
            ("clustering", 0.0, is_bic.then(|| "by BIC needs the whole recording; keep the default".into())),
        ] {
            problem.map_or(Ok(()), |problem| Err(Error::Setting { name, value, problem }))?;
        }
        Ok(Listener {
            ticks: ticks(rate, options)?,
            stream: Stream::new(options.channels),
            speakers: LiveSpeakers::new(Tuning::built_in(), &self.settings, options),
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
        let mut turns = Vec::new();
        self.ticks.push(samples, |(signals, at): Tick| {
            turns.extend(self.speakers.advance(&self.stream.push(&signals, false), at, false));
        })?;
        Ok(turns)
    }

    /// The time up to which all speech has been given out. A turn that ends before it is complete.
    pub fn decided(&self) -> Duration {
        self.speakers.decided
    }

    /// Ends the stream, and gives what was still to be decided.
    pub fn finish(mut self) -> Vec<LiveTurn> {
        let (signals, at) = self.ticks.finish();
        self.speakers.advance(&self.stream.push(&signals, true), at, true)
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Listener").field("heard", &self.ticks.heard()).finish_non_exhaustive()
    }
}

fn tick(delay: Duration) -> Duration {
    if delay < LONG_DELAY { TICK } else { 2 * TICK }
}

pub(super) fn ticks(rate: u32, options: &ListenOptions) -> Result<Ticks> {
    Ticks::new(rate, options.channels, FIRST_TICK, tick(options.delay))
}

/// The stages after the networks.
pub(super) struct LiveSpeakers {
    followers: Vec<Follower>,
    labels: Labels,
    /// From the end of a tick back to the last moment that cannot wait for the next.
    lag: Duration,
    decided: Duration,
}

impl LiveSpeakers {
    pub fn new(tuning: &Tuning, settings: &Settings, options: &ListenOptions) -> Self {
        let follower = |_| Follower::new(tuning, settings.cluster_penalty, settings.fast_overlap);
        // One frame is spare, so that the bound also holds for times that a reader subtracts as floats.
        let delay = Duration::from_millis(options.delay.as_millis() as u64 / 10 * 10 - 10);
        Self {
            followers: (0..options.channels).map(follower).collect(),
            labels: Labels::new(options.voices.clone().unwrap_or_default(), settings.counts()),
            lag: delay - tick(options.delay),
            decided: Duration::ZERO,
        }
    }

    /// Takes what each channel's networks made of the tick that ends `at` this time.
    pub fn advance(&mut self, heard: &[Heard], at: Duration, has_ended: bool) -> Vec<LiveTurn> {
        self.decided = if has_ended { at } else { at.saturating_sub(self.lag) };
        let mut turns = Vec::new();
        for (channel, (follower, heard)) in (1..).zip(self.followers.iter_mut().zip(heard)) {
            for (Span { start, end }, label) in follower.advance(heard, self.decided, &mut self.labels) {
                turns.push(LiveTurn { start, end, speaker: self.labels.name(label).into(), at, channel });
            }
        }
        turns.sort_by_key(|turn| turn.start);
        turns
    }
}
