//! From one packet to its samples.

use super::bytes::CUT_HEADER;
use super::containers::{Packet, Parameters, mpeg, not_built_in, parameters};
use super::narrow::Narrow;
use super::opus::Opus;
use super::time::OPUS_RATE;
use super::{MOST_CHANNELS, RATE};
use crate::numeric::simd::vectorised;
use crate::{Error, Result};
use nanomp3_core::{DecodeError, MAX_SAMPLES_PER_FRAME};
use std::io::ErrorKind;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioDecoder, well_known::*};
use symphonia::core::errors::Error as Failure;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

/// What a caller can do with, where a codec is quicker for it.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    /// No more than the band of analysis, and as late as the decoder likes.
    pub analysis: bool,
    /// The mean of the channels.
    pub mix: bool,
}

pub struct Codec {
    kind: Kind,
    pub parameters: Parameters,
    wanted: Wanted,
    /// Of the last packet.
    pub rate: u32,
    /// Of a sample. Lossy codecs state none.
    pub bits: Option<u32>,
}

enum Kind {
    /// 16-bit PCM, the commonest form, which Symphonia reads five times slower than [`separate`].
    Plain,
    /// With room for a frame, interleaved. Symphonia takes a third longer.
    Mp3(Box<(nanomp3_core::Decoder, [f32; MAX_SAMPLES_PER_FRAME])>),
    Narrow(Narrow),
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

impl Codec {
    pub fn new(parameters: Parameters, wanted: Wanted) -> Result<Self> {
        let channels = count(&parameters);
        if channels > MOST_CHANNELS {
            return Err(Error::Undecodable(format!("its {channels} channels are past the limit of {MOST_CHANNELS}")));
        }
        let (mut rate, mut bits) = (parameters.sample_rate, parameters.bits_per_sample);
        if let Some((narrow, rate)) = wanted.analysis.then(|| Narrow::new(&parameters, channels, wanted.mix)).flatten()
        {
            return Ok(Self { kind: Kind::Narrow(narrow), parameters, wanted, rate, bits });
        }
        let kind = match parameters.codec {
            CODEC_ID_PCM_S16LE if (1..=2).contains(&channels) => Kind::Plain,
            CODEC_ID_MP3 => Kind::Mp3(Box::new((Default::default(), [0.0; MAX_SAMPLES_PER_FRAME]))),
            CODEC_ID_OPUS => {
                let rate = *rate.insert(if wanted.analysis { RATE } else { OPUS_RATE });
                Kind::Opus(Opus::new(parameters.extra_data.as_deref(), channels, rate, wanted.mix)?)
            }
            _ => {
                let decoder = symphonia::default::get_codecs().make_audio_decoder(&parameters, &Default::default())?;
                (rate, bits) = (decoder.codec_params().sample_rate, decoder.codec_params().bits_per_sample.or(bits));
                Kind::Symphonia(decoder)
            }
        };
        let rate = rate.filter(|&rate| rate > 0).ok_or_else(|| Error::Undecodable("it has no sample rate".into()))?;
        Ok(Self { kind, parameters, wanted, rate, bits })
    }

    pub fn channels(&self) -> usize {
        count(&self.parameters)
    }

    /// That by which its packets count their samples.
    pub fn coded_rate(&self) -> u32 {
        match self.kind {
            Kind::Narrow(_) => 2 * self.rate,
            Kind::Opus(_) => OPUS_RATE,
            _ => self.rate,
        }
    }

    /// The part of a sample by which its samples stand after their places in the packet.
    pub fn lag(&self) -> f64 {
        if let Kind::Narrow(narrow) = &self.kind { narrow.lag() } else { 0.0 }
    }

    /// Whether decoding takes long enough to be shared among threads, and its packets are small.
    pub fn is_slow(&self) -> bool {
        [CODEC_ID_MP3, CODEC_ID_AAC, CODEC_ID_OPUS].contains(&self.parameters.codec) && self.channels() <= 2
    }

    /// Fills a plane for each channel, or else says how the packet is damaged.
    pub fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<Option<&'static str>> {
        if let Some(parameters) = &packet.parameters {
            *self = Self::new(Parameters::clone(parameters), self.wanted)?;
        }
        // MP3 and AAC can change their form from one packet to the next, and no container tells of it.
        let damage = self.decode_as_it_is(packet, planes)?;
        if let Some(parameters) = damage.and_then(|_| self.form_of(&packet.data)) {
            let mut other = Self::new(parameters, self.wanted)?;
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
                let value = |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0;
                vectorised!(separate(packet.data.as_chunks().0, planes, value));
            }
            Kind::Mp3(both) => {
                let (decoder, samples) = &mut **both;
                let (frame, length) = match decoder.decode(&packet.data, samples).1 {
                    Ok(frame) => (frame, frame.samples_produced),
                    // A stream that was cut starts with frames whose bits lay before the cut. Players give silence.
                    Err(DecodeError::ReservoirUnavailable(frame)) => {
                        samples.fill(0.0);
                        (frame, if frame.sample_rate < 32_000 { 576 } else { 1152 })
                    }
                    Err(_) => return Ok(Some("an MP3 frame is malformed")),
                };
                planes.resize(frame.channels.num().into(), Vec::new());
                vectorised!(separate(&samples[..length * planes.len()], planes, |sample| sample));
                self.rate = frame.sample_rate;
            }
            Kind::Narrow(narrow) => return Ok(narrow.decode(&packet.data, planes).err()),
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
            (CODEC_ID_AAC, [first @ ..0x40, ..]) => (CODEC_ID_AAC, self.coded_rate(), 1 + usize::from(first >> 5)),
            _ => return None,
        };
        Some(parameters(codec, rate, channels as u64))
    }
}

fn count(parameters: &Parameters) -> usize {
    parameters.channels.as_ref().map_or(1, Channels::count)
}

/// Fills one plane or two from interleaved samples.
#[inline(always)]
fn separate<T: Copy>(samples: &[T], planes: &mut [Vec<f32>], value: impl Fn(T) -> f32) {
    let length = samples.len() / planes.len();
    planes.iter_mut().for_each(|plane| plane.resize(length, 0.0));
    if let [left, right] = planes {
        for ((left, right), &[a, b]) in left.iter_mut().zip(right).zip(samples.as_chunks().0) {
            (*left, *right) = (value(a), value(b));
        }
    } else {
        for (own, &sample) in planes[0].iter_mut().zip(samples) {
            *own = value(sample);
        }
    }
}
