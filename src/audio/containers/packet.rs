//! A packet, and the description of its codec.

use crate::audio::time::Nanos;
use crate::{Error, Result};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, well_known::*};

pub use symphonia::core::codecs::audio::AudioCodecParameters as Parameters;

#[derive(Clone, Default)]
pub struct Packet {
    pub data: Vec<u8>,
    /// How many it holds for each channel, or 0 if only the codec knows.
    pub samples: u64,
    /// Of the first sample that is played. Without it, the packet follows the last one.
    pub time: Option<Nanos>,
    /// What is decoded but not played at each end, such as the encoder's delay and padding.
    pub front: Nanos,
    pub back: Nanos,
    /// No more than this is played.
    pub longest: Option<Nanos>,
    /// Whether a gap before it comes from damage.
    pub follows_loss: bool,
    /// Where the codec changes.
    pub parameters: Option<Box<Parameters>>,
}

pub fn not_built_in() -> Error {
    Error::Undecodable("its codec is not built in".into())
}

impl Packet {
    pub fn new(data: Vec<u8>, samples: u64) -> Self {
        Self { data, samples, ..Self::default() }
    }

    /// Puts its first sample at `time`, and plays only what lies from `start` to `end`.
    pub fn at(self, time: Nanos, start: Nanos, end: Option<Nanos>) -> Self {
        let first = time.max(start);
        Self { time: Some(first), front: first - time, longest: end.map(|end| end - first), ..self }
    }
}

pub fn parameters(codec: AudioCodecId, rate: u32, channels: u64) -> Parameters {
    let channels = Some(Channels::Discrete(channels.try_into().unwrap_or(u16::MAX)));
    Parameters { codec, sample_rate: Some(rate), channels, ..Parameters::default() }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Signed,
    Unsigned,
    Float,
}

/// For samples of `width` bytes.
pub fn pcm(number: Number, width: u64, is_little_endian: bool, rate: u32, channels: u64) -> Result<Parameters> {
    let [big, little] = match (number, width) {
        (Number::Unsigned, 1) => [CODEC_ID_PCM_U8; 2],
        (Number::Signed, 1) => [CODEC_ID_PCM_S8; 2],
        (Number::Signed, 2) => [CODEC_ID_PCM_S16BE, CODEC_ID_PCM_S16LE],
        (Number::Signed, 3) => [CODEC_ID_PCM_S24BE, CODEC_ID_PCM_S24LE],
        (Number::Signed, 4) => [CODEC_ID_PCM_S32BE, CODEC_ID_PCM_S32LE],
        (Number::Float, 4) => [CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F32LE],
        (Number::Float, 8) => [CODEC_ID_PCM_F64BE, CODEC_ID_PCM_F64LE],
        _ => return Err(not_built_in()),
    };
    let codec = if is_little_endian { little } else { big };
    Ok(Parameters { bits_per_sample: Some(8 * width as u32), ..parameters(codec, rate, channels) })
}
