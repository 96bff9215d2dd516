//! The header of a track, which names its codec.

use super::ebml::{children, find, float};
use crate::Result;
use crate::audio::bytes::{big, little};
use crate::audio::containers::not_built_in;
use crate::audio::containers::packet::{Number, pcm};
use crate::audio::containers::{Parameters, parameters};
use crate::audio::time::{Nanos, OPUS_RATE, nanos};
use symphonia::core::codecs::audio::well_known::*;

const ENTRY: u64 = 0xae;
const NUMBER: u64 = 0xd7;
const KIND: u64 = 0x83;
const ENABLED: u64 = 0xb9;
const DEFAULT: u64 = 0x88;
const CODEC: u64 = 0x86;
const PRIVATE: u64 = 0x63a2;
const DELAY: u64 = 0x56aa;
const RATE: [u64; 2] = [0xe1, 0xb5];
const CHANNELS: [u64; 2] = [0xe1, 0x9f];
const BITS: [u64; 2] = [0xe1, 0x6264];
const ENCODING: [u64; 2] = [0x6d80, 0x6240];
const ALGORITHM: [u64; 2] = [0x5034, 0x4254];
const STRIPPED: [u64; 2] = [0x5034, 0x4255];

#[derive(Clone, Copy)]
pub struct Track<'a>(&'a [u8]);

impl<'a> Track<'a> {
    pub fn all(tracks: &'a [u8]) -> impl Iterator<Item = Self> {
        children(tracks).filter(|&(id, _)| id == ENTRY).map(|(_, entry)| Self(entry))
    }

    fn get(self, path: &[u64]) -> Option<u64> {
        find(self.0, path).map(big)
    }

    pub fn number(self) -> u64 {
        self.get(&[NUMBER]).unwrap_or(0)
    }

    pub fn is_picture(self) -> bool {
        self.get(&[KIND]) == Some(1)
    }

    pub fn is_sound(self) -> bool {
        self.get(&[KIND]) == Some(2)
    }

    pub fn is_default(self) -> bool {
        self.get(&[DEFAULT]) != Some(0) && self.get(&[ENABLED]) != Some(0)
    }

    /// The encoder's, which the timestamps count.
    pub fn delay(self) -> Nanos {
        let head = find(self.0, &[PRIVATE]).filter(|private| private.starts_with(b"OpusHead"));
        let pre_skip = head.and_then(|head| head.get(10..12)).map(|samples| nanos(little(samples), OPUS_RATE));
        self.get(&[DELAY]).map(Nanos::from).or(pre_skip).unwrap_or(0)
    }

    /// The bytes that were taken off the front of every frame. Other compression, and encryption, are not built in.
    pub fn stripped(self) -> Result<Vec<u8>> {
        let Some(encoding) = find(self.0, &ENCODING) else { return Ok(Vec::new()) };
        let stripped = find(encoding, &STRIPPED).filter(|_| find(encoding, &ALGORITHM).map(big) == Some(3));
        stripped.map(<[u8]>::to_vec).ok_or_else(not_built_in)
    }

    pub fn parameters(self) -> Result<Parameters> {
        let rate = find(self.0, &RATE).map_or(8000.0, float).round() as u32;
        let (channels, width) = (self.get(&CHANNELS).unwrap_or(1), self.get(&BITS).unwrap_or(0) / 8);
        let (name, mut private) = (find(self.0, &[CODEC]).unwrap_or_default(), find(self.0, &[PRIVATE]));
        let integer = if width == 1 { Number::Unsigned } else { Number::Signed };
        let codec = match name.split(|&byte| byte == 0).next().unwrap_or_default() {
            b"A_PCM/INT/LIT" => return pcm(integer, width, true, rate, channels),
            b"A_PCM/INT/BIG" => return pcm(integer, width, false, rate, channels),
            b"A_PCM/FLOAT/IEEE" => return pcm(Number::Float, width, true, rate, channels),
            b"A_OPUS" => CODEC_ID_OPUS,
            b"A_VORBIS" => CODEC_ID_VORBIS,
            b"A_AAC" | b"A_AAC/MPEG2/LC" | b"A_AAC/MPEG4/LC" => CODEC_ID_AAC,
            b"A_MPEG/L2" | b"A_MPEG/L3" => CODEC_ID_MP3,
            b"A_ALAC" => CODEC_ID_ALAC,
            b"A_FLAC" => {
                // The marker and the header of the first block come before the description.
                private = private.and_then(|private| private.get(8..));
                CODEC_ID_FLAC
            }
            _ => return Err(not_built_in()),
        };
        let extra_data = private.filter(|private| !private.is_empty()).map(Box::from);
        Ok(Parameters { extra_data, ..parameters(codec, rate, channels) })
    }
}
