//! From one packet to its samples.

use super::MOST_CHANNELS;
use super::bytes::CUT_HEADER;
use super::containers::{Packet, Parameters, mpeg, parameters};
use super::opus::{self, Opus};
use crate::numeric::simd::vectorised;
use crate::{Error, Result};
use std::io::ErrorKind;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioDecoder, well_known::*};
use symphonia::core::errors::Error as Failure;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

pub struct Codec {
    kind: Kind,
    parameters: Parameters,
    /// Of the last packet.
    pub rate: u32,
    /// Of a sample. Lossy codecs state none.
    pub bits: Option<u32>,
}

enum Kind {
    /// 16-bit PCM, the commonest form, which Symphonia reads five times slower than [`unpack`].
    Plain,
    Opus(Opus),
    Symphonia(Box<dyn AudioDecoder>),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Undecodable(match failure {
            Failure::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => CUT_HEADER.into(),
            Failure::IoError(error) if error.raw_os_error().is_some() => return Self::Io(error),
            Failure::Unsupported(what) if what.contains("codec") || what.contains("too complex") => {
                return not_built_in();
            }
            other => other.to_string(),
        })
    }
}

pub fn not_built_in() -> Error {
    Error::Undecodable("its codec is not built in".into())
}

impl Codec {
    pub fn new(parameters: Parameters) -> Result<Self> {
        let channels = count(&parameters);
        if channels > MOST_CHANNELS {
            return Err(Error::Undecodable(format!("its {channels} channels are past the limit of {MOST_CHANNELS}")));
        }
        let (mut rate, mut bits) = (parameters.sample_rate, parameters.bits_per_sample);
        let kind = match parameters.codec {
            CODEC_ID_PCM_S16LE if (1..=2).contains(&channels) => Kind::Plain,
            CODEC_ID_OPUS => {
                rate = Some(opus::RATE);
                Kind::Opus(Opus::new(parameters.extra_data.as_deref(), channels)?)
            }
            _ => {
                let decoder = symphonia::default::get_codecs().make_audio_decoder(&parameters, &Default::default())?;
                (rate, bits) = (decoder.codec_params().sample_rate, decoder.codec_params().bits_per_sample.or(bits));
                Kind::Symphonia(decoder)
            }
        };
        let rate = rate.filter(|&rate| rate > 0).ok_or_else(|| Error::Undecodable("it has no sample rate".into()))?;
        Ok(Self { kind, parameters, rate, bits })
    }

    pub fn channels(&self) -> usize {
        count(&self.parameters)
    }

    /// Fills a plane for each channel, or else says how the packet is damaged.
    pub fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<Option<&'static str>> {
        // MP3 and AAC can change their form from one packet to the next, and no container tells of it.
        let damage = self.decode_as_it_is(packet, planes)?;
        if let Some(parameters) = damage.and_then(|_| self.form_of(&packet.data)) {
            let mut other = Self::new(parameters)?;
            if other.decode_as_it_is(packet, planes)?.is_none() {
                *self = other;
                return Ok(None);
            }
        }
        Ok(damage)
    }

    fn decode_as_it_is(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<Option<&'static str>> {
        match &mut self.kind {
            Kind::Plain => {
                planes.resize(count(&self.parameters), Vec::new());
                vectorised!(unpack(&packet.data, planes));
            }
            Kind::Opus(opus) => return Ok(opus.decode(&packet.data, planes).err()),
            Kind::Symphonia(decoder) => {
                match decoder.decode_ref(&PacketRef::new(
                    0,
                    Timestamp::ZERO,
                    Duration::new(packet.samples),
                    &packet.data,
                )) {
                    Ok(audio) => {
                        audio.copy_to_vecs_planar(planes);
                        self.rate = audio.spec().rate().max(1);
                    }
                    Err(Failure::DecodeError(damage) | Failure::Unsupported(damage)) => return Ok(Some(damage)),
                    Err(Failure::IoError(_)) => return Ok(Some("a packet ends early")),
                    Err(failure) => return Err(failure.into()),
                }
            }
        }
        Ok(None)
    }

    /// What a packet says of itself.
    fn form_of(&self, packet: &[u8]) -> Option<Parameters> {
        let (codec, rate, channels) = match (self.parameters.codec, packet) {
            (CODEC_ID_MP2 | CODEC_ID_MP3, _) => mpeg::Header::of_mp3(packet)?.form,
            // The first three bits are 0 for a single channel, and 1 for a pair.
            (CODEC_ID_AAC, [first @ ..0x40, ..]) => (CODEC_ID_AAC, self.rate, 1 + usize::from(first >> 5)),
            _ => return None,
        };
        Some(parameters(codec, rate, channels as u64))
    }
}

fn count(parameters: &Parameters) -> usize {
    parameters.channels.as_ref().map_or(1, Channels::count)
}

/// Fills one plane or two from interleaved 16-bit samples.
#[inline(always)]
fn unpack(bytes: &[u8], planes: &mut [Vec<f32>]) {
    let (length, value) = (bytes.len() / (2 * planes.len()), |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0);
    planes.iter_mut().for_each(|plane| plane.resize(length, 0.0));
    if let [left, right] = planes {
        for ((left, right), &[a, b, c, d]) in left.iter_mut().zip(right).zip(bytes.as_chunks().0) {
            (*left, *right) = (value([a, b]), value([c, d]));
        }
    } else {
        for (sample, &bytes) in planes[0].iter_mut().zip(bytes.as_chunks().0) {
            *sample = value(bytes);
        }
    }
}
