//! AIFF and AIFF-C.

use super::data_chunk::{DataChunk, Layout};
use super::packet::{Number, pcm};
use super::{Opened, Parameters, parameters};
use crate::Result;
use crate::audio::bytes::{Bytes, Fields, big};
use crate::audio::containers::not_built_in;
use symphonia::core::codecs::audio::well_known::*;

pub fn open(mut bytes: Bytes) -> Result<Opened> {
    let is_compressed = bytes.next(12)?.ends_with(b"AIFC");
    let (mut format, mut sound) = (None, None);
    let ((parameters, block, samples), (start, size)) = loop {
        let head = bytes.next(8)?;
        let mut head = Fields(&head);
        let (tag, size, position) = (head.take(4)?, head.big(4)?, bytes.position());
        let mut body = Fields(bytes.peek(22)?);
        if tag == b"COMM" {
            format = Some(codec(body, is_compressed)?);
        } else if tag == b"SSND" {
            let offset = 8 + body.big(4)?;
            sound = Some((position + offset, size.saturating_sub(offset)));
        }
        match format.clone().zip(sound) {
            Some(both) => break both,
            None => bytes.skip(size + size % 2)?,
        };
    };
    // The format may stand behind the samples.
    match start.checked_sub(bytes.position()) {
        Some(ahead) => _ = bytes.skip(ahead)?,
        None => bytes.go_to(start)?,
    }
    DataChunk::open(bytes, size, parameters, Layout { block, samples, is_low: false, number: big })
}

/// From the `COMM` chunk, with the bytes of a block and its samples.
fn codec(mut fields: Fields, is_compressed: bool) -> Result<(Parameters, u64, u64)> {
    let (channels, width) = (fields.big(2)?, fields.skip(4)?.big(2)?.div_ceil(8));
    // The rate is a float of 80 bits.
    let (exponent, mantissa) = (fields.big(2)? as i32, fields.big(8)? as f64);
    let rate = (mantissa * 2f64.powi(exponent - 16_383 - 63)).round() as u32;
    let plain = |number, width, is_little| Ok((pcm(number, width, is_little, rate, channels)?, width * channels, 1));
    match &if is_compressed { fields.take(4)? } else { b"none" }.to_ascii_lowercase()[..] {
        b"none" | b"twos" | b"in24" | b"in32" => plain(Number::Signed, width, false),
        b"sowt" => plain(Number::Signed, width, true),
        b"raw " => plain(Number::Unsigned, width, false),
        b"fl32" => plain(Number::Float, 4, false),
        b"fl64" => plain(Number::Float, 8, false),
        b"ulaw" => Ok((parameters(CODEC_ID_PCM_MULAW, rate, channels), channels, 1)),
        b"alaw" => Ok((parameters(CODEC_ID_PCM_ALAW, rate, channels), channels, 1)),
        b"ima4" => Ok((parameters(CODEC_ID_ADPCM_IMA_QT, rate, channels), 34 * channels, 64)),
        _ => Err(not_built_in()),
    }
}
