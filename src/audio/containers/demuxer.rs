//! What every container gives: packets, and what its header and its end say.

use super::packet::{Packet, Parameters};
use crate::audio::bytes::Bytes;
use crate::audio::time::{Nanos, SECOND, check_length};
use crate::{Error, Result, Warning};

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
    pub warnings: Vec<Warning>,
}

impl Opened {
    pub(super) fn new(demuxer: impl Demuxer + 'static, parameters: Parameters, stated: Option<Nanos>) -> Self {
        Self { demuxer: Box::new(demuxer), parameters, stated, bits: None, may_be_empty: false, warnings: Vec::new() }
    }
}

#[derive(Default)]
pub struct Ending {
    pub is_cut: bool,
    pub warning: Option<Warning>,
    /// At the start of a file that is joined on.
    pub rest: Option<Bytes>,
}

/// Which audio stream is read.
pub struct Choice {
    pub index: usize,
    /// That there are others, unless the caller chose.
    pub notice: Option<Warning>,
}

impl Choice {
    /// Takes whether each stream is marked as a default. `wanted` counts from 1.
    pub fn among(defaults: impl Iterator<Item = bool>, wanted: Option<usize>) -> Result<Self> {
        let defaults: Vec<bool> = defaults.collect();
        let (streams, index) = (defaults.len(), defaults.iter().position(|&default| default).unwrap_or(0));
        match wanted {
            _ if streams == 0 => Err(Error::unusable("it has no audio stream", "export it again with sound")),
            Some(stream) if (1..=streams).contains(&stream) => Ok(Self { index: stream - 1, notice: None }),
            Some(stream) => Err(Error::NoSuchStream { stream, streams }),
            None => Ok(Self {
                index,
                notice: (streams > 1).then_some(Warning::SeveralStreams { streams, used: index + 1 }),
            }),
        }
    }
}

/// Refuses at once what is too long by its header, unless that length is past belief: over a second for each byte.
pub fn check_stated(stated: Option<Nanos>, bytes: Option<u64>) -> Result<()> {
    let believed = stated.filter(|&stated| bytes.is_none_or(|bytes| stated <= Nanos::from(bytes) * SECOND));
    check_length(believed.unwrap_or(0))
}

pub fn damaged(what: &str) -> Error {
    Error::Undecodable(format!("its {what} is damaged"))
}
