//! The descriptions of a track's samples, which name the codec.

use super::boxes::{Full, Name, children, find};
use super::track::Track;
use crate::Result;
use crate::audio::bytes::Fields;
use crate::audio::containers::not_built_in;
use crate::audio::containers::packet::{Number, pcm};
use crate::audio::containers::{Parameters, damaged, parameters};
use symphonia::core::codecs::CodecId;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::io::BufReader;
use symphonia_common::mpeg::formats::{
    ESDescriptor, ObjectDescriptor, codec_id_from_object_type_indication, read_object_descriptor_header,
};

pub struct Description {
    pub parameters: Parameters,
    /// For PCM, the bytes of one sample of every channel.
    pub frame: Option<u64>,
}

/// There is at least one.
pub fn all(track: &Track) -> Result<Vec<Description>> {
    let mut list = Full::at(track.tables, &[b"stsd"])?;
    let is_quicktime = list.version == 0;
    let describe = |(name, body)| describe(name, Fields(body), is_quicktime, track.scale);
    let all: Vec<Description> = children(list.fields.skip(4)?.0).map(describe).collect::<Result<_>>()?;
    if all.is_empty() { Err(damaged("index")) } else { Ok(all) }
}

fn describe(name: Name, mut fields: Fields, is_quicktime: bool, scale: u32) -> Result<Description> {
    let version = fields.skip(8)?.big(2)?;
    let (mut channels, mut bits) = (fields.skip(6)?.big(2)?, fields.big(2)?);
    let (mut rate, mut flags) = ((fields.skip(4)?.big(4)? >> 16) as u32, 0);
    if version == 1 && is_quicktime {
        fields.skip(16)?;
    } else if version == 2 {
        rate = f64::from_bits(fields.skip(4)?.big(8)?).round() as u32;
        (channels, bits, flags) = (fields.big(4)?, fields.skip(4)?.big(4)?, fields.big(4)?);
        fields.skip(8)?;
    }
    // The old field has only 16 bits.
    if rate == 0 || rate == scale & 0xffff {
        rate = scale;
    }

    let extra = |name: &Name| find(fields.0, &[name]).or_else(|| find(fields.0, &[b"wave", name]));
    let body = |name: &Name, skipped: usize| {
        extra(name).and_then(|body| body.get(skipped..)).ok_or_else(|| damaged("description of the codec"))
    };
    let plain = |codec| parameters(codec, rate, channels);
    let with = |codec, data: &[u8]| Parameters { extra_data: Some(data.into()), ..plain(codec) };
    let samples = |number, width, is_little_endian| pcm(number, width, is_little_endian, rate, channels);
    let is_swapped = extra(b"enda").is_some_and(|body| body.last() == Some(&1));
    let parameters = match &name {
        b"mp4a" => of_descriptor(body(b"esds", 4)?, rate, channels)?,
        b".mp3" => plain(CODEC_ID_MP3),
        b"alac" => with(CODEC_ID_ALAC, body(b"alac", 4)?),
        b"fLaC" => with(CODEC_ID_FLAC, body(b"dfLa", 8)?),
        b"Opus" => {
            // It is Ogg's header in the other byte order. Of its numbers only the gain is used.
            let mut head = [b"OpusHead", body(b"dOps", 0)?].concat();
            head.get_mut(16..18).map(<[u8]>::reverse);
            with(CODEC_ID_OPUS, &head)
        }
        b"ulaw" => plain(CODEC_ID_PCM_MULAW),
        b"alaw" => plain(CODEC_ID_PCM_ALAW),
        b"raw " => samples(Number::Unsigned, bits / 8, false)?,
        b"twos" | b"sowt" => samples(Number::Signed, bits / 8, &name == b"sowt")?,
        b"in24" => samples(Number::Signed, 3, is_swapped)?,
        b"in32" => samples(Number::Signed, 4, is_swapped)?,
        b"fl32" => samples(Number::Float, 4, is_swapped)?,
        b"fl64" => samples(Number::Float, 8, is_swapped)?,
        b"lpcm" => {
            let integer = if flags & 4 == 0 { Number::Unsigned } else { Number::Signed };
            samples(if flags & 1 == 0 { integer } else { Number::Float }, bits / 8, flags & 2 == 0)?
        }
        b"ipcm" | b"fpcm" => {
            let (mut form, number) =
                (Fields(body(b"pcmC", 4)?), if &name == b"ipcm" { Number::Signed } else { Number::Float });
            let is_little_endian = form.big(1)? & 1 != 0;
            samples(number, form.big(1)? / 8, is_little_endian)?
        }
        _ => return Err(not_built_in()),
    };
    let width = parameters.bits_per_sample.map(|bits| bits / 8).or(matches!(&name, b"ulaw" | b"alaw").then_some(1));
    Ok(Description { parameters, frame: width.map(|width| u64::from(width) * channels) })
}

/// From MPEG-4's descriptor of an elementary stream.
pub fn of_descriptor(descriptor: &[u8], rate: u32, channels: u64) -> Result<Parameters> {
    let mut reader = BufReader::new(descriptor);
    let (_, length) = read_object_descriptor_header(&mut reader)?;
    let config = ESDescriptor::read(&mut reader, length)?.dec_config;
    let Some(CodecId::Audio(codec)) = codec_id_from_object_type_indication(config.object_type_indication) else {
        return Err(not_built_in());
    };
    let extra_data = config.dec_specific_info.map(|info| info.extra_data);
    Ok(Parameters { extra_data, ..parameters(codec, rate, channels) })
}
