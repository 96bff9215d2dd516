//! Samples without a header: 16 bits, little-endian, mono.

use super::blocks::Blocks;
use super::packet::{Number, pcm};
use super::{Kind, Opened};
use crate::audio::bytes::Bytes;
use crate::{Error, Result};

pub fn open(mut bytes: Bytes, rate: u32) -> Result<Opened> {
    let head = bytes.peek(12)?;
    if Kind::of(head).is_some() || head.starts_with(b"ID3") {
        return Err(Error::unusable("it has a header, so it is not raw samples", "give no rate"));
    }
    let mut parameters = pcm(Number::Signed, 2, true, rate, 1)?;
    let blocks = Blocks::new(bytes, 2, 1, None, &mut parameters)?;
    Ok(Opened { may_be_empty: true, ..Opened::new(blocks, parameters, None) })
}
