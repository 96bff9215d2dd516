//! WAV, and its forms with 64-bit sizes, RF64 and BW64, and with big-endian numbers, RIFX.

use super::data_chunk::{DataChunk, Layout, is_placeholder};
use super::packet::{Number, pcm};
use super::{Opened, Parameters, damaged, parameters};
use crate::audio::bytes::{Bytes, Fields, big, little};
use crate::audio::containers::not_built_in;
use crate::{Error, Result};
use symphonia::core::codecs::audio::well_known::*;

const PCM: u64 = 1;
const EXTENSIBLE: u64 = 0xfffe;

pub fn open(mut bytes: Bytes) -> Result<Opened> {
    let is_big = bytes.next(12)?.starts_with(b"RIFX");
    let number: fn(&[u8]) -> u64 = if is_big { big } else { little };
    let (mut format, mut long_size) = (None, None);
    let size = loop {
        let head = bytes.next(8)?;
        let mut head = Fields(&head);
        let (tag, size) = (head.take(4)?, number(head.take(4)?));
        let mut body = Fields(bytes.peek(if tag == b"data" { 0 } else { size.min(64) as usize })?);
        match tag {
            b"data" => break long_size.filter(|_| size == 0xffff_ffff).unwrap_or(size),
            b"fmt " => format = Some(Format::parse(body, is_big)?),
            b"ds64" => long_size = Some(body.skip(8)?.little(8)?),
            _ => {}
        }
        bytes.skip(size)?;
        // Some writers leave out the byte that pads a chunk of odd size.
        if size % 2 == 1 && !matches!(bytes.peek(4)?, b"data" | b"fmt " | b"fact" | b"LIST") {
            bytes.skip(1)?;
        }
    };
    let format = format.ok_or_else(|| damaged("header"))?;
    let (parameters, block, samples) = format.codec()?;
    let is_low = !is_big
        && format.is_24_in_32()
        && is_low(&mut bytes, if is_placeholder(size) { u64::MAX } else { size }, &format)?;
    DataChunk::open(bytes, size, parameters, Layout { block, samples, is_low, number })
}

/// The `fmt ` chunk.
struct Format {
    tag: u64,
    is_extensible: bool,
    is_big: bool,
    channels: u64,
    rate: u32,
    bytes_per_second: u64,
    block: u64,
    /// Those that a sample takes up, and those of them that are used.
    bits: u64,
    valid_bits: u64,
}

impl Format {
    fn parse(mut fields: Fields, is_big: bool) -> Result<Self> {
        let mut next = |width: usize| if is_big { fields.big(width) } else { fields.little(width) };
        let (mut tag, channels, rate) = (next(2)?, next(2)?, next(4)? as u32);
        let (bytes_per_second, block, bits) = (next(4)?, next(2)?, next(2)?);
        let (is_extensible, mut valid_bits) = (tag == EXTENSIBLE, bits);
        if is_extensible {
            let (_size, valid, _mask) = (next(2)?, next(2)?, next(4)?);
            valid_bits = Some(valid).filter(|valid| (1..bits).contains(valid)).unwrap_or(bits);
            // Big-endian writers differ in which half they put it.
            tag = next(2)? | next(2)?;
        }
        if channels == 0 || rate == 0 {
            return Err(damaged("header"));
        }
        Ok(Self { tag, is_extensible, is_big, channels, rate, bytes_per_second, block, bits, valid_bits })
    }

    fn is_24_in_32(&self) -> bool {
        self.tag == PCM && self.valid_bits == 24 && self.block == 4 * self.channels
    }

    /// With the bytes of a block, and its samples.
    fn codec(&self) -> Result<(Parameters, u64, u64)> {
        let Self { channels, rate, block, .. } = *self;
        if self.is_24_in_32() && self.bytes_per_second == 3 * channels * u64::from(rate) {
            let cause = "its header gives both 3 and 4 bytes for a sample";
            return Err(Error::unusable(cause, "export it again as 16-bit WAV or as FLAC"));
        }
        let width = if self.is_24_in_32() { 4 } else { self.bits.div_ceil(8) };
        let plain = |number| pcm(number, width, !self.is_big, rate, channels);
        // A block starts with the state of each channel, which holds the first samples. Then a byte holds two.
        let adpcm = |codec, state: u64, first: u64| {
            let rest = block.checked_sub(state * channels).filter(|_| self.bits == 4).ok_or_else(not_built_in)?;
            Ok((parameters(codec, rate, channels), block, first + 2 * rest / channels))
        };
        match self.tag {
            2 | 0x11 if self.is_big => {
                Err(Error::unusable("it is ADPCM in a big-endian WAV", "export it again as 16-bit WAV"))
            }
            PCM => {
                let mut parameters = plain(if width == 1 { Number::Unsigned } else { Number::Signed })?;
                parameters.bits_per_sample = Some(self.valid_bits as u32);
                Ok((parameters, width * channels, 1))
            }
            2 => adpcm(CODEC_ID_ADPCM_MS, 7, 2),
            3 => Ok((plain(Number::Float)?, width * channels, 1)),
            6 => Ok((parameters(CODEC_ID_PCM_ALAW, rate, channels), channels, 1)),
            7 => Ok((parameters(CODEC_ID_PCM_MULAW, rate, channels), channels, 1)),
            0x11 => adpcm(CODEC_ID_ADPCM_IMA_WAV, 4, 1),
            _ => Err(not_built_in()),
        }
    }
}

/// The standard puts 24 bits in the high end of 4 bytes, and ALSA in the low end. There the fourth byte is always the
/// sign or always zero, which real samples in the high end soon disprove.
fn is_low(bytes: &mut Bytes, size: u64, format: &Format) -> Result<bool> {
    const STEP: u64 = 1 << 16;
    let Some(length) = bytes.length() else {
        let cause = "its samples have 24 bits in 4 bytes, and only the whole file shows at which end";
        return if format.is_extensible { Ok(false) } else { Err(Error::unusable(cause, "give a file")) };
    };
    let (mut is_sign, mut is_zero, end) = (true, true, length.min(bytes.position().saturating_add(size)));
    for start in (bytes.position()..end).step_by(STEP as usize) {
        for &[_, _, high, spare] in bytes.look_at(start, STEP.min(end - start))?.as_chunks().0 {
            is_sign &= spare as i8 == high as i8 >> 7;
            is_zero &= spare == 0;
        }
        if !is_sign && !is_zero {
            return Ok(false);
        }
    }
    Ok(true)
}
