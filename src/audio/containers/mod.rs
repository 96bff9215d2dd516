//! Containers: from bytes to the packets of one audio stream, with their times. The content decides which it is.
//!
//! Symphonia reads Ogg and FLAC. Its other readers hide what the clock needs (edit lists, fragment times, a change
//! of rate), or refuse a file that was cut, joined or never finished, so those formats have short readers here.

mod aiff;
mod blocks;
mod caf;
mod data_chunk;
mod flac;
mod index;
pub mod matroska;
mod mp4;
pub mod mpeg;
mod ogg;
mod packet;
mod raw;
mod shared;
mod wave;

pub use packet::{Packet, Parameters, parameters};

use super::bytes::Bytes;
use super::time::{Nanos, SECOND};
use super::{Source, check_length};
use crate::{Error, Result};

/// How far into a file MP3 frames may start, and how far the header of another format.
const DEEPEST_FRAME: usize = 1 << 20;
const DEEPEST_HEADER: usize = 1 << 12;

pub trait Demuxer: Send + Sync {
    fn next(&mut self) -> Result<Option<Packet>>;

    /// After the last packet.
    fn finish(self: Box<Self>) -> Result<Ending>;
}

/// A container whose header has been read.
pub struct Opened {
    pub demuxer: Box<dyn Demuxer>,
    pub parameters: Parameters,
    /// The length in the header. It is for messages, and never ends the reading.
    pub stated: Option<Nanos>,
    /// Of a sample, where the codec does not know.
    pub bits: Option<u32>,
    /// Whether having no samples is no sign of damage.
    pub may_be_empty: bool,
    pub warnings: Vec<String>,
}

impl Opened {
    fn new(demuxer: impl Demuxer + 'static, parameters: Parameters, stated: Option<Nanos>) -> Self {
        Self { demuxer: Box::new(demuxer), parameters, stated, bits: None, may_be_empty: false, warnings: Vec::new() }
    }
}

#[derive(Default)]
pub struct Ending {
    pub is_cut: bool,
    pub warning: Option<String>,
    /// At the start of a file that is joined on.
    pub rest: Option<Bytes>,
}

/// Which audio stream is read.
pub struct Choice {
    pub index: usize,
    /// That there are others, unless the caller chose.
    pub notice: Option<String>,
}

impl Choice {
    /// Takes whether each stream is marked as a default. `wanted` counts from 1.
    pub fn among(defaults: impl Iterator<Item = bool>, wanted: Option<usize>) -> Result<Self> {
        let defaults: Vec<bool> = defaults.collect();
        let (streams, index) = (defaults.len(), defaults.iter().position(|&default| default).unwrap_or(0));
        match wanted {
            _ if streams == 0 => Err(Error::Unusable("it has no audio stream; export it again with sound".into())),
            Some(stream) if (1..=streams).contains(&stream) => Ok(Self { index: stream - 1, notice: None }),
            Some(stream) => Err(Error::NoSuchStream { stream, streams }),
            None => {
                let used = index + 1;
                let notice = format!("it has {streams} audio streams, and number {used} was used");
                Ok(Self { index, notice: (streams > 1).then(|| notice + "; choose another with `audio_stream`") })
            }
        }
    }
}

/// Refuses at once what is too long by its header, unless that length is past belief: over a second for each byte.
pub fn check_stated(stated: Option<Nanos>, bytes: Option<u64>) -> Result<()> {
    let believed = stated.filter(|&stated| bytes.is_none_or(|bytes| stated <= Nanos::from(bytes) * SECOND));
    check_length(believed.unwrap_or(0))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Wave,
    Aiff,
    Caf,
    Flac,
    Ogg,
    Mp4,
    Matroska,
    Mpeg,
}

impl Kind {
    /// Takes the first 12 bytes or more.
    fn of(head: &[u8]) -> Option<Self> {
        let [first, second, third] = *head.as_chunks::<4>().0.first_chunk()?;
        Some(match (&first, &second, &third) {
            (b"RIFF" | b"RF64" | b"BW64", _, b"WAVE") => Self::Wave,
            (b"FORM", _, b"AIFF" | b"AIFC") => Self::Aiff,
            (b"caff", ..) => Self::Caf,
            (b"fLaC", ..) => Self::Flac,
            (b"OggS", ..) => Self::Ogg,
            (b"\x1a\x45\xdf\xa3", ..) => Self::Matroska,
            (_, b"ftyp" | b"moov" | b"mdat" | b"wide" | b"free" | b"skip", _) => Self::Mp4,
            _ => return None,
        })
    }

    /// Passes the tags and the junk before the start.
    fn find(bytes: &mut Bytes) -> Result<Self> {
        mpeg::skip_tags(bytes)?;
        if let Some(kind) = Self::of(bytes.peek(12)?) {
            return Ok(kind);
        } else if mpeg::starts_here(bytes)? {
            return Ok(Self::Mpeg);
        }
        let window = bytes.peek(DEEPEST_FRAME)?;
        let late = (0..window.len().min(DEEPEST_HEADER)).find_map(|start| {
            Some((
                start,
                Self::of(&window[start..]).filter(|kind| matches!(kind, Self::Wave | Self::Flac | Self::Ogg))?,
            ))
        });
        match late {
            Some((start, kind)) => {
                bytes.consume(start);
                Ok(kind)
            }
            None if !window.starts_with(b"RIFF") && mpeg::starts_within(window) => Ok(Self::Mpeg),
            None => Err(Error::Undecodable("it is not audio in a built-in format".into())),
        }
    }
}

pub fn of_source(source: &mut Source) -> Result<Opened> {
    let mut bytes = source.bytes()?;
    if let Some(rate) = source.raw_rate {
        return Choice::among([true].into_iter(), source.audio_stream).and_then(|_| raw::open(bytes, rate));
    }
    // These can have their index behind the samples.
    if bytes.length().is_none() && matches!(Kind::of(bytes.peek(12)?), Some(Kind::Mp4 | Kind::Caf)) {
        source.on_disk(u64::MAX)?;
        bytes = source.bytes()?;
    }
    open(bytes, source.audio_stream)
}

/// `wanted` is the number of an audio stream, from 1.
pub fn open(mut bytes: Bytes, wanted: Option<usize>) -> Result<Opened> {
    let only = match Kind::find(&mut bytes)? {
        Kind::Ogg => return ogg::open(bytes, wanted),
        Kind::Mp4 => return mp4::open(bytes, wanted),
        Kind::Matroska => return matroska::open(bytes, wanted, None),
        Kind::Wave => wave::open,
        Kind::Aiff => aiff::open,
        Kind::Caf => caf::open,
        Kind::Flac => flac::open,
        Kind::Mpeg => mpeg::open,
    };
    Choice::among([true].into_iter(), wanted).and_then(|_| only(bytes))
}

fn damaged(what: &str) -> Error {
    Error::Undecodable(format!("its {what} is damaged"))
}
