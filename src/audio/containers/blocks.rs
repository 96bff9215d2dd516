//! Samples in blocks of one size, as WAV, AIFF and CAF hold PCM and ADPCM.

use super::{Demuxer, Ending, Packet, Parameters, damaged};
use crate::Result;
use crate::audio::bytes::Bytes;
use crate::audio::check_length;
use crate::audio::time::{MILLISECOND, Nanos, nanos};

/// Samples of one channel in a packet.
const PACKET: u64 = 2048;
/// Some writers count the header in the size of the data. So small a lack is no loss.
const SLACK: Nanos = 10 * MILLISECOND;

pub struct Blocks {
    pub bytes: Bytes,
    /// The bytes in a block, and its samples for each channel.
    size: u64,
    samples: u64,
    rate: u32,
    /// The bytes that the header still promises. Without them, the data go on to the end of the file.
    pub left: Option<u64>,
}

impl Blocks {
    /// Takes bytes that stand at the first block, and tells the codec how large a packet is.
    pub fn new(bytes: Bytes, size: u64, samples: u64, left: Option<u64>, parameters: &mut Parameters) -> Result<Self> {
        if !(1..1 << 20).contains(&size) || !(1..1 << 20).contains(&samples) {
            return Err(damaged("header"));
        }
        parameters.with_frames_per_block(samples).with_max_frames_per_packet(samples.max(PACKET));
        let blocks = Self { bytes, size, samples, rate: parameters.sample_rate.unwrap_or(0), left };
        let present = blocks.bytes.length().map_or(0, |length| length.saturating_sub(blocks.bytes.position()));
        check_length(blocks.length_of(present.min(left.unwrap_or(u64::MAX))))?;
        Ok(blocks)
    }

    pub fn length_of(&self, bytes: u64) -> Nanos {
        nanos(i128::from(bytes / self.size) * i128::from(self.samples), self.rate)
    }

    /// Whether all that was promised has been read.
    pub fn is_complete(&self) -> bool {
        self.left.is_some_and(|left| left < self.size)
    }

    /// After the last packet.
    pub fn is_cut(&self) -> bool {
        self.left.is_some_and(|left| self.length_of(left) > SLACK)
    }
}

impl Demuxer for Blocks {
    fn next(&mut self) -> Result<Option<Packet>> {
        let wanted = ((PACKET / self.samples).max(1) * self.size).min(self.left.unwrap_or(u64::MAX));
        // A live sender's samples must not wait for a packet to fill.
        let least = if self.bytes.length().is_some() { wanted } else { wanted.min(self.size) };
        let blocks = wanted.min(self.bytes.at_least(least as usize)? as u64) / self.size;
        self.left = self.left.map(|left| left - blocks * self.size);
        let data = self.bytes.next((blocks * self.size) as usize)?;
        Ok((blocks > 0).then(|| Packet::new(data, blocks * self.samples)))
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        Ok(Ending { is_cut: self.is_cut(), ..Ending::default() })
    }
}
