//! The one way from a source to its samples.

use super::blocks::{Lanes, stream};
use super::channel::Mixer;
use super::codec::Wanted;
use super::decode::Decoder;
use super::delay::Delayed;
use super::packets::Packets;
use super::{Channel, RATE, Source};
use crate::annotation::Span;
use crate::progress::Progress;
use crate::{Error, Result, Warning};
use std::path::PathBuf;
use std::time::Duration;

/// Decodes a recording a packet at a time, into the signals that a [`Channel`] asks for.
///
/// A gap or a damaged packet becomes silence, so that later times hold. The rate and the channels at the start hold
/// for the whole recording, and a part that has others is converted. Errors about a file come as [`Error::File`].
pub struct Reader<P: ?Sized = dyn Packets> {
    packets: Box<P>,
    mixer: Mixer,
    /// At the start of the recording.
    rate: u32,
    /// Bring later parts to that rate, once it has changed.
    lanes: Option<Lanes>,
    state: State,
    path: PathBuf,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The decoder holds the first packet, which has not been handed out.
    Ahead,
    Reading,
    Ended,
}

impl Reader {
    /// Reads the header and the first packet.
    ///
    /// # Errors
    /// If the source is not audio in a known format, or is past a limit.
    pub fn new(source: Source, channel: Channel) -> Result<Self> {
        Self::decoding(source, channel, Wanted::default())
    }
}

impl<'a> Reader<dyn Packets + 'a> {
    pub(super) fn decoding(mut source: Source, channel: Channel, wanted: Wanted) -> Result<Self> {
        let decoder = Decoder::open(&mut source, wanted).map_err(|error| error.in_file(&source.path))?;
        Ok(Self::of(Box::new(decoder), channel, source.path, source.progress))
    }

    pub(super) fn of(packets: Box<dyn Packets + 'a>, channel: Channel, path: PathBuf, progress: Progress) -> Self {
        let (mixer, rate) = (Mixer::new(channel, packets.planes().len()), packets.rate());
        let state = if packets.has_ended() { State::Ended } else { State::Ahead };
        Self { packets, mixer, rate, lanes: None, state, path, progress }
    }

    /// The recording's own rate, in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Converts all that it reads to this rate.
    #[cfg(feature = "tasks")]
    pub(crate) fn at_rate(self, rate: u32) -> Self {
        Self { rate, ..self }
    }

    /// So far, where silence was put in for samples that the file lacks.
    pub(crate) fn gaps(&self) -> &[Span] {
        self.packets.gaps()
    }

    /// After so much silence.
    pub(super) fn delayed(self, delay: Duration) -> Self {
        Self { packets: Box::new(Delayed::new(self.packets, delay)), ..self }
    }

    /// The bits of a sample. Lossy codecs state none.
    pub fn bits(&self) -> Option<u32> {
        self.packets.bits()
    }

    /// How many signals there are: one for each channel under [`Channel::Split`], and otherwise one.
    pub fn signals(&self) -> usize {
        self.mixer.count()
    }

    /// The next packet's samples for each signal, with full scale at ±1, or `None` at the end and after an error.
    ///
    /// # Errors
    /// If the source cannot be read or decoded any further, is mostly damaged, or lacks the channel.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>> {
        let (has_packet, count) = (self.advance()?, self.signals());
        let (rate, named) = (self.packets.rate(), |error: Error| error.in_file(&self.path));
        if !has_packet {
            let Some(lanes) = &mut self.lanes else { return Ok(None) };
            lanes.samples.iter_mut().for_each(Vec::clear);
            lanes.finish();
            return Ok(Some(&lanes.samples[..]).filter(|rest| !rest[0].is_empty()));
        }
        let mut signals = self.mixer.signals(self.packets.planes()).map_err(named)?;
        if self.lanes.is_none() && rate != self.rate {
            self.lanes = Some(Lanes::new(count, rate, 0.0, self.rate).map_err(named)?);
        }
        if let Some(lanes) = &mut self.lanes {
            lanes.samples.iter_mut().for_each(Vec::clear);
            lanes.push(signals, rate).map_err(named)?;
            signals = &lanes.samples;
        }
        self.state = State::Reading;
        Ok(Some(signals))
    }

    /// Says whether the decoder holds another packet. A decoder that failed must not be used again, so this ends the
    /// reading, and the caller takes that back after a success.
    fn advance(&mut self) -> Result<bool> {
        self.progress.check()?;
        match std::mem::replace(&mut self.state, State::Ended) {
            State::Ahead => Ok(true),
            State::Reading => self.packets.read().map_err(|error: Error| error.in_file(&self.path)),
            State::Ended => Ok(false),
        }
    }

    /// Reads to the end, hands the signals to `consume` at [`RATE`], and gives their length.
    ///
    /// A block is about 10 s long.
    ///
    /// # Errors
    /// As for [`Reader::read`], and if the rate or the length is past a limit or a sample is not finite.
    pub fn resample(&mut self, mut consume: impl FnMut(&[Vec<f32>]) + Send) -> Result<Duration> {
        self.blocks(|blocks| {
            consume(blocks);
            blocks.iter_mut().for_each(Vec::clear);
        })
    }

    /// The same, where `consume` takes out what it uses. The next block begins with the rest.
    pub(crate) fn blocks(&mut self, consume: impl FnMut(&mut [Vec<f32>])) -> Result<Duration> {
        let lanes = Lanes::new(self.signals(), self.rate, self.packets.lag(), RATE);
        // Each part goes straight from its own rate, so a narrow start does not cost the rest its band.
        let read = |lanes: &mut Lanes| {
            if self.advance()? {
                lanes.push(self.mixer.signals(self.packets.planes())?, self.packets.rate())?;
                self.state = State::Reading;
            }
            Ok(self.state == State::Reading)
        };
        lanes.and_then(|lanes| stream(lanes, read, consume)).map_err(|error: Error| error.in_file(&self.path))
    }

    /// Call it after the last packet. It gives a warning for each loss that was survived, such as an end that is cut off.
    ///
    /// # Errors
    /// If the channels cancel when they are mixed.
    pub fn finish(self) -> Result<Vec<Warning>> {
        let mixed = self.mixer.finish().map_err(|error: Error| error.in_file(&self.path))?;
        Ok(self.packets.warnings().into_iter().chain(mixed).collect())
    }
}

impl std::fmt::Debug for Reader<dyn Packets + '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Reader").field("path", &self.path).field("rate", &self.rate()).finish_non_exhaustive()
    }
}
