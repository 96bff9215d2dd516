//! The chunk that holds the samples of a WAV or an AIFF.
//!
//! Its size is often wrong, because the writer could not go back, or died first. What follows it decides.

use super::blocks::Blocks;
use super::{Demuxer, Ending, Kind, Opened, Packet, Parameters, mpeg};
use crate::audio::bytes::Bytes;
use crate::audio::time::seconds;
use crate::{Result, Warning};

/// Less than this behind the stated samples is taken for junk.
const LEAST_SURPLUS: usize = 1 << 14;

/// Programs that write to a pipe give a size of 0, or one near the largest that fits.
pub fn is_placeholder(size: u64) -> bool {
    size == 0
        || size >> 60 > 0
        || [0x7f00_0000, 1 << 31, 1 << 32].iter().any(|&end: &u64| end.abs_diff(size) <= 1 << 17)
}

pub struct Layout {
    /// The bytes in a block, and its samples for each channel.
    pub block: u64,
    pub samples: u64,
    /// Whether 24 bits lie in the low end of 4 bytes.
    pub is_low: bool,
    /// Reads the size of a chunk.
    pub number: fn(&[u8]) -> u64,
}

pub struct DataChunk {
    blocks: Blocks,
    size: u64,
    layout: Layout,
    warning: Option<Warning>,
}

/// What can stand behind the samples, with the bytes up to its end or, for a file, up to its start.
enum Trailer {
    Chunk(u64),
    File(u64),
}

impl DataChunk {
    /// Takes bytes that stand at the first sample.
    pub fn open(bytes: Bytes, size: u64, mut parameters: Parameters, layout: Layout) -> Result<Opened> {
        let blocks = Blocks::new(bytes, layout.block, layout.samples, Some(size), &mut parameters)?;
        let stated = (!is_placeholder(size)).then(|| blocks.length_of(size));
        Ok(Opened {
            may_be_empty: true,
            ..Opened::new(Self { blocks, size, layout, warning: None }, parameters, stated)
        })
    }

    /// Looks `ahead` of the position, and also past a byte of padding there.
    fn trailer(&mut self, ahead: u64) -> Result<Option<Trailer>> {
        let (bytes, number) = (&mut self.blocks.bytes, self.layout.number);
        // Samples can look like a chunk's name, but seldom like its size too.
        let room = bytes.length().map_or(1 << 24, |length| length.saturating_sub(bytes.position()));
        let window = bytes.peek(ahead as usize + 33)?;
        let at = |start: u64| {
            let head = window.get(start as usize..)?;
            if Kind::of(head).is_some_and(|kind| kind != Kind::Mp4) {
                return Some(Trailer::File(start));
            }
            let is_named = head.get(..4)?.iter().all(|byte| byte.is_ascii_alphanumeric() || b" _()".contains(byte));
            let size = Some(8 + number(head.get(4..8)?)).filter(|&size| is_named && size <= room);
            Some(Trailer::Chunk(start + size.or_else(|| mpeg::tag_length(head))?))
        };
        Ok(at(ahead).or_else(|| at(ahead + 1)))
    }

    /// Whether samples follow those that the header counts.
    fn has_surplus(&mut self) -> Result<bool> {
        let rest = self.blocks.bytes.peek(if self.size == 0 { 0 } else { 4 * LEAST_SURPLUS })?;
        let is_enough = self.size == 0 || (rest.len() >= LEAST_SURPLUS && rest.iter().any(|&byte| byte != 0));
        Ok(is_enough && self.trailer(self.blocks.left.unwrap_or(0))?.is_none())
    }
}

impl Demuxer for DataChunk {
    fn next(&mut self) -> Result<Option<Packet>> {
        if self.blocks.is_complete() && self.has_surplus()? {
            let stated = seconds(self.blocks.length_of(self.size));
            let warning = format!("its header gives {stated:.2} s of samples, but more follow, and they were read too");
            (self.blocks.left, self.warning) = (None, (!is_placeholder(self.size)).then(|| Warning::content(warning)));
        }
        let mut packet = self.blocks.next()?;
        for packet in packet.iter_mut().filter(|_| self.layout.is_low) {
            let raise = |word: &mut [u8; 4]| *word = (u32::from_le_bytes(*word) << 8).to_le_bytes();
            packet.data.as_chunks_mut().0.iter_mut().for_each(raise);
        }
        Ok(packet)
    }

    fn finish(mut self: Box<Self>) -> Result<Ending> {
        let mut next = self.blocks.left.map(Trailer::Chunk);
        while let Some(Trailer::Chunk(count)) = next {
            self.blocks.bytes.skip(count)?;
            next = self.trailer(0)?;
        }
        if let Some(Trailer::File(start)) = next {
            self.blocks.bytes.skip(start)?;
        }
        let is_cut = self.blocks.is_cut() && !is_placeholder(self.size);
        Ok(Ending { is_cut, warning: self.warning, rest: next.and(Some(self.blocks.bytes)) })
    }
}
