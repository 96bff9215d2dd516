//! Apple's Core Audio Format.

use super::blocks::Blocks;
use super::index::{Edit, Indexed, Run, Table};
use super::mp4::of_descriptor;
use super::packet::{Number, pcm};
use super::{Opened, Parameters, check_stated, damaged, parameters};
use crate::audio::bytes::{Bytes, Fields, big};
use crate::audio::containers::not_built_in;
use crate::audio::time::nanos;
use crate::{Error, Result};
use std::collections::HashMap;
use symphonia::core::codecs::audio::well_known::*;

const LARGEST_CHUNK: u64 = 1 << 26;

pub fn open(mut bytes: Bytes) -> Result<Opened> {
    let (mut position, mut chunks, mut data) = (bytes.position() + 8, HashMap::new(), None);
    while let Ok([a, b, c, d, size @ ..]) = <[u8; 12]>::try_from(bytes.look_at(position, 12)?) {
        let (tag, size, body) = ([a, b, c, d], big(&size), position + 12);
        if &tag == b"data" {
            // It starts with a count of edits. A size that was never written is -1, or counts no samples.
            let size = size.checked_sub(4).filter(|&size| size > 0 && size >> 62 == 0);
            data = Some((body + 4, size));
            if size.is_none() {
                break;
            }
        } else if matches!(&tag, b"desc" | b"kuki" | b"pakt") {
            chunks.insert(tag, bytes.look_at(body, size.min(LARGEST_CHUNK))?);
        }
        position = body.saturating_add(size);
    }
    let (description, (start, size)) = chunks.get(b"desc").zip(data).ok_or_else(|| damaged("header"))?;
    let mut fields = Fields(description);
    let (rate, tag, flags) = (f64::from_bits(fields.big(8)?).round() as u32, fields.take(4)?, fields.big(4)?);
    let (block, samples, channels, bits) = (fields.big(4)?, fields.big(4)?, fields.big(4)?, fields.big(4)?);
    let (cookie, plain) = (chunks.get(b"kuki"), |codec| parameters(codec, rate, channels));
    let mut parameters = match tag {
        // Samples that do not fill their bytes are left to ffmpeg.
        b"lpcm" if block * 8 == bits * channels => {
            pcm(if flags & 1 == 0 { Number::Signed } else { Number::Float }, bits / 8, flags & 2 != 0, rate, channels)?
        }
        b"ulaw" => plain(CODEC_ID_PCM_MULAW),
        b"alaw" => plain(CODEC_ID_PCM_ALAW),
        b"ima4" => plain(CODEC_ID_ADPCM_IMA_QT),
        b"opus" => plain(CODEC_ID_OPUS),
        b".mp2" | b".mp3" => plain(CODEC_ID_MP3),
        b"alac" => Parameters { extra_data: cookie.map(|cookie| cookie[..].into()), ..plain(CODEC_ID_ALAC) },
        b"aac " => cookie.map_or(Ok(plain(CODEC_ID_AAC)), |cookie| of_descriptor(cookie, rate, channels))?,
        _ => return Err(not_built_in()),
    };

    let length = bytes.length().unwrap_or(0);
    if matches!(tag, b"lpcm" | b"ulaw" | b"alaw" | b"ima4") {
        bytes.go_to(start.min(length))?;
        let blocks = Blocks::new(bytes, block, samples, size, &mut parameters)?;
        let stated = size.map(|size| blocks.length_of(size));
        return Ok(Opened { may_be_empty: true, ..Opened::new(blocks, parameters, stated) });
    }
    let mut table = Table::new(rate, length);
    let mut run = Run { offset: start, size: block, time: 0, length: samples, count: 1, codec: 0, are_samples: false };
    let mut fields = Fields(chunks.get(b"pakt").map_or(&[0; 24][..], |chunk| chunk));
    let (packets, priming, padding) = (fields.big(8)?, fields.skip(8)?.big(4)?, fields.big(4)?);
    if block > 0 && samples > 0 {
        table.push(Run { count: size.unwrap_or(length.saturating_sub(start)) / block, ..run })?;
    } else if packets == 0 {
        return Err(Error::Undecodable("it has no index, as when a recording was not finished".into()));
    }
    for _ in (0..packets).take_while(|_| block == 0 || samples == 0) {
        run.size = if block == 0 { varying(&mut fields)? } else { block };
        run.length = if samples == 0 { varying(&mut fields)? } else { samples };
        table.push(run)?;
        (run.offset, run.time) = (run.offset.saturating_add(run.size), run.time.saturating_add(run.length));
    }
    let played = (padding > 0).then(|| nanos(table.end.saturating_sub(priming + padding), rate));
    let edit = Edit { start: 0, tick: priming, length: played };
    let mut indexed = Indexed::new(bytes, table, Vec::new(), vec![edit]);
    indexed.has_gaps = false;
    let stated = indexed.stated();
    check_stated(stated, Some(length))?;
    Ok(Opened::new(indexed, parameters, stated))
}

/// A number with 7 bits in each byte.
fn varying(fields: &mut Fields) -> Result<u64> {
    let width = 1 + fields.0.iter().take_while(|&&byte| byte >= 128).count();
    Ok(fields.take(width)?.iter().fold(0, |number, &byte| number << 7 | u64::from(byte & 127)))
}
