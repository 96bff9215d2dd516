//! Decodes the commonest MP3, AAC and Opus for analysis, which needs only what lies under 8 kHz, and mostly only the mix.
//!
//! The upper lines are not read where the format allows it, the channels are mixed as spectra, and MP3 and AAC are
//! synthesised at half the rate. No crate has a setting for that. The crates decode all else.

mod aac;
mod bits;
pub mod celt;
mod huffman;
mod mp3;
mod scale;
#[cfg(test)]
mod tests;

use super::containers::Parameters;
use crate::numeric::simd::vectorised;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};

/// Slower files have little to leave out.
const RATES: [u32; 2] = [44_100, 48_000];
/// Damage that passes for a frame can have any level.
const LOUDEST: f32 = 16.0;

pub enum Narrow {
    Mp3(Box<mp3::Decoder>),
    Aac(Box<aac::Decoder>),
}

impl Narrow {
    /// With the rate of its samples. None for any other kind of stream.
    pub fn new(parameters: &Parameters, channels: usize, mix: bool) -> Option<(Self, u32)> {
        let rate = parameters.sample_rate.filter(|rate| RATES.contains(rate) && (1..=2).contains(&channels))?;
        let decoder = match parameters.codec {
            CODEC_ID_MP3 => Self::Mp3(mp3::Decoder::new(rate, mix).into()),
            CODEC_ID_AAC => Self::Aac(aac::Decoder::new(parameters.extra_data.as_deref(), rate, channels, mix)?.into()),
            _ => return None,
        };
        Some((decoder, rate / 2))
    }

    /// The part of a sample by which its samples are late. Those of AAC stand between two of the full rate.
    pub fn lag(&self) -> f64 {
        if let Self::Aac(_) = self { 0.25 } else { 0.0 }
    }

    /// Fills a plane for each channel, or one for their mean.
    pub fn decode(&mut self, packet: &[u8], planes: &mut Vec<Vec<f32>>) -> Result<(), &'static str> {
        match self {
            Self::Mp3(decoder) => decoder.decode(packet, planes)?,
            Self::Aac(decoder) => decoder.decode(packet, planes)?,
        }
        for plane in planes {
            vectorised!(plane.iter_mut().for_each(|sample| *sample = sample.clamp(-LOUDEST, LOUDEST)));
        }
        Ok(())
    }
}
