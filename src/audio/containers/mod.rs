//! Containers: from bytes to the packets of one audio stream, with their times. The content decides which it is.
//!
//! Symphonia reads Ogg and FLAC. Its other readers hide what the clock needs (edit lists, fragment times, a change
//! of rate), or refuse a file that was cut, joined or never finished, so those formats have short readers here.

mod aiff;
mod blocks;
mod caf;
mod data_chunk;
mod demuxer;
mod flac;
mod index;
mod kind;
pub mod matroska;
mod mp4;
pub mod mpeg;
mod ogg;
mod packet;
mod raw;
mod sbr;
mod shared;
mod wave;

pub use demuxer::{Choice, Demuxer, Ending, Opened, check_stated};
pub use packet::{Packet, Parameters, not_built_in, parameters};
pub use sbr::checked_for_sbr;

use super::Source;
use super::bytes::Bytes;
use crate::{Error, Result};
use demuxer::damaged;
use kind::Kind;

/// How far into a file MP3 frames may start, and how far the header of another format.
const DEEPEST_FRAME: usize = 1 << 20;
const DEEPEST_HEADER: usize = 1 << 12;
/// The starts of formats that can hold a WAV's header, or what passes for MP3 frames, without being either: WavPack,
/// Monkey's Audio, TTA, TAK, OptimFROG, Shorten, La, Wave64, IFF and Sun's.
const FOREIGN: [&[u8]; 11] =
    [b"wvpk", b"MAC ", b"MACF", b"TTA1", b"tBaK", b"OFR ", b"ajkg", b"LA0", b"riff", b"FORM", b".snd"];

/// Passes the tags and the junk before the start.
fn find_start(bytes: &mut Bytes) -> Result<Kind> {
    mpeg::skip_tags(bytes)?;
    if let Some(kind) = Kind::of(bytes.peek(12)?) {
        return Ok(kind);
    } else if mpeg::starts_here(bytes)? {
        return Ok(Kind::Mpeg);
    }
    let window = bytes.peek(DEEPEST_FRAME)?;
    if FOREIGN.iter().any(|start| window.starts_with(start)) {
        return Err(not_built_in());
    }
    let late = (0..window.len().min(DEEPEST_HEADER)).find_map(|start| {
        Some((start, Kind::of(&window[start..]).filter(|kind| matches!(kind, Kind::Wave | Kind::Flac | Kind::Ogg))?))
    });
    match late {
        Some((start, kind)) => {
            bytes.consume(start);
            Ok(kind)
        }
        None if !window.starts_with(b"RIFF") && mpeg::starts_within(window) => Ok(Kind::Mpeg),
        None => Err(Error::Undecodable("it is not audio in a built-in format".into())),
    }
}

pub fn of_source(source: &mut Source) -> Result<Opened> {
    let mut bytes = source.bytes()?;
    if let Some(rate) = source.raw_rate {
        return Choice::among([true].into_iter(), source.audio_stream).and_then(|_| raw::open(bytes, rate));
    }
    // These can have their index behind the samples.
    if bytes.length().is_none() && matches!(Kind::of(bytes.peek(12)?), Some(Kind::Mp4 | Kind::Caf)) {
        source.spool()?;
        bytes = source.bytes()?;
    }
    open(bytes, source.audio_stream)
}

/// `wanted` is the number of an audio stream, from 1.
pub fn open(mut bytes: Bytes, wanted: Option<usize>) -> Result<Opened> {
    let only = match find_start(&mut bytes)? {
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
