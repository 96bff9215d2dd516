//! The one way from a source to its samples.

use super::blocks::{Lane, stream};
use super::channel::Mixer;
use super::decode::Decoder;
use super::{Channel, Source};
use crate::progress::Progress;
use crate::{Error, Result};
use std::path::PathBuf;
use std::time::Duration;

/// Decodes a recording a packet at a time, into the signals that a [`Channel`] asks for.
///
/// A damaged packet becomes silence, so that later times hold. Errors about a file come as [`Error::File`].
pub struct Reader {
    decoder: Decoder,
    mixer: Mixer,
    signals: usize,
    state: State,
    path: Option<PathBuf>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The decoder holds the first packet, which has not been handed out.
    Ahead,
    Reading,
    Ended,
}

fn named(error: Error, path: Option<&PathBuf>) -> Error {
    path.into_iter().fold(error, |error, path| error.in_file(path))
}

impl Reader {
    /// Reads the header and the first packet.
    ///
    /// # Errors
    /// If the source is not audio in a known format, or is past a limit.
    pub fn new(source: Source, channel: Channel) -> Result<Self> {
        let (path, progress) = (source.path.clone(), source.progress.clone());
        // Only a packet tells the channels for sure.
        let opened = Decoder::open(source).and_then(|mut decoder| Ok((decoder.read()?, decoder)));
        let (has_packet, decoder) = opened.map_err(|error| named(error, path.as_ref()))?;
        let signals = if channel == Channel::Split { decoder.planes.len().max(1) } else { 1 };
        let state = if has_packet { State::Ahead } else { State::Ended };
        Ok(Self { decoder, mixer: Mixer::new(channel), signals, state, path, progress })
    }

    /// The recording's own rate, in hertz.
    pub fn rate(&self) -> u32 {
        self.decoder.rate
    }

    /// The bits of a sample. Lossy codecs state none.
    pub fn bits(&self) -> Option<u32> {
        self.decoder.bits
    }

    /// How many signals there are: one for each channel under [`Channel::Split`], and otherwise one.
    pub fn signals(&self) -> usize {
        self.signals
    }

    /// The next packet's samples for each signal, with full scale at ±1, or `None` at the end and after an error.
    ///
    /// # Errors
    /// If the source cannot be read or decoded any further, or lacks the channel.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>> {
        self.progress.check()?;
        let named = |error| named(error, self.path.as_ref());
        // A decoder that failed must not be used again, so the state is set back only after a success.
        match std::mem::replace(&mut self.state, State::Ended) {
            State::Ahead => {}
            State::Reading if self.decoder.read().map_err(named)? => {}
            State::Reading | State::Ended => return Ok(None),
        }
        let signals = self.mixer.signals(&self.decoder.planes).map_err(named)?;
        self.state = State::Reading;
        Ok(Some(signals))
    }

    /// Reads to the end, hands the signals to `consume` at [`RATE`](super::RATE), and gives their length.
    ///
    /// A block is about 10 s long. The next one is decoded meanwhile, on the current [rayon] pool.
    ///
    /// # Errors
    /// As for [`Reader::read`], and if the rate or the length is past a limit or a sample is not finite.
    pub fn resample(&mut self, consume: impl FnMut(&[Vec<f32>]) + Send) -> Result<Duration> {
        let (rate, signals) = (self.rate(), self.signals);
        let read = |lanes: &mut [Lane]| {
            let Some(signals) = self.read()? else { return Ok(false) };
            lanes.iter_mut().zip(signals).try_for_each(|(lane, signal)| lane.push(signal)).map(|()| true)
        };
        stream(rate, signals, read, consume).map_err(|error| named(error, self.path.as_ref()))
    }

    /// Call it after the last packet. It gives a warning for each loss that was survived, such as an end that is cut off.
    ///
    /// # Errors
    /// If most of the sound was lost: to damage, to a wrong size in the header, or to channels that cancel.
    pub fn finish(self) -> Result<Vec<String>> {
        self.mixer.finish().and_then(|()| self.decoder.finish()).map_err(|error| named(error, self.path.as_ref()))
    }
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Reader").field("path", &self.path).field("rate", &self.rate()).finish_non_exhaustive()
    }
}
