//! Packets that a table lists, played through an edit list, as in MP4 and CAF.

use super::{Demuxer, Ending, Packet, Parameters, damaged};
use crate::audio::bytes::Bytes;
use crate::audio::time::{Nanos, nanos};
use crate::{Error, Result};

/// Packets that are decoded before an edit starts, so that the codec has settled.
const PRE_ROLL: usize = 8;
/// Over 48 hours of packets of 10 ms.
const MOST_PACKETS: usize = 20_000_000;
const LARGEST_PACKET: u64 = 1 << 24;
/// Samples of PCM that are read as one packet.
const PCM_PACKET: u64 = 2048;

/// Packets of one size and length that follow one another in the file.
#[derive(Clone, Copy)]
pub struct Run {
    pub offset: u64,
    pub size: u64,
    /// In the table's ticks.
    pub time: u64,
    pub length: u64,
    pub count: u64,
    /// Which of the table's codecs they are in.
    pub codec: usize,
    /// Whether they are single samples of PCM.
    pub are_samples: bool,
}

struct Entry {
    offset: u64,
    time: u64,
    size: u32,
    codec: u32,
}

pub struct Table {
    entries: Vec<Entry>,
    /// Ticks in a second.
    pub scale: u32,
    /// The time at which the last packet ends, even if the file is cut before it.
    pub end: u64,
    pub is_cut: bool,
    file_length: u64,
    /// Of all packets.
    size: u64,
}

impl Table {
    pub fn new(scale: u32, file_length: u64) -> Self {
        Self { entries: Vec::new(), scale, end: 0, is_cut: false, file_length, size: 0 }
    }

    pub fn push(&mut self, run: Run) -> Result<()> {
        let time = |index: u64| run.time.saturating_add(index.saturating_mul(run.length));
        self.end = self.end.max(time(run.count));
        let Some(room) = self.file_length.saturating_sub(run.offset).checked_div(run.size) else { return Ok(()) };
        let (count, step) = (run.count.min(room), if run.are_samples && run.size < 1024 { PCM_PACKET } else { 1 });
        self.is_cut |= count < run.count;
        self.size += count * run.size;
        // Packets that share bytes would let a small file fill the memory.
        if count > 0 && (self.size > self.file_length || run.size > LARGEST_PACKET) {
            return Err(damaged("index"));
        } else if self.entries.len() + count.div_ceil(step) as usize > MOST_PACKETS {
            return Err(Error::Undecodable(format!("it has more than {MOST_PACKETS} packets")));
        }
        self.entries.extend((0..count).step_by(step as usize).map(|index| Entry {
            offset: run.offset + index * run.size,
            time: time(index),
            size: (run.size * step.min(count - index)) as u32,
            codec: run.codec as u32,
        }));
        Ok(())
    }
}

/// A stretch of the packets that is played.
#[derive(Clone, Copy)]
pub struct Edit {
    /// Where it starts for the player, and among the packets' ticks.
    pub start: Nanos,
    pub tick: u64,
    /// Without one, it goes on to the last packet.
    pub length: Option<Nanos>,
}

pub struct Indexed {
    bytes: Bytes,
    table: Table,
    codecs: Vec<Parameters>,
    codec: u32,
    /// Those that have not ended, last first.
    edits: Vec<Edit>,
    /// The entry that comes next, unless an edit has just ended.
    cursor: Option<usize>,
    /// Whether the ticks can show a gap. Otherwise they serve only for the edits.
    pub has_gaps: bool,
    /// Where a file that is joined on starts.
    pub rest: Option<u64>,
}

impl Indexed {
    /// The first of the `codecs` is in use at the start.
    pub fn new(bytes: Bytes, table: Table, codecs: Vec<Parameters>, mut edits: Vec<Edit>) -> Self {
        edits.reverse();
        Self { bytes, table, codecs, codec: 0, edits, cursor: None, has_gaps: true, rest: None }
    }

    /// When the last edit ends.
    pub fn stated(&self) -> Option<Nanos> {
        let edit = self.edits.first()?;
        let left = nanos(self.table.end.saturating_sub(edit.tick), self.table.scale);
        Some(edit.start + edit.length.map_or(left, |length| length.min(left)))
    }
}

impl Demuxer for Indexed {
    fn next(&mut self) -> Result<Option<Packet>> {
        while let Some(&Edit { start, tick, length }) = self.edits.last() {
            let (entries, end) = (&self.table.entries, length.map(|length| start + length));
            let first = || entries.iter().position(|entry| entry.time > tick).unwrap_or(entries.len());
            let cursor = self.cursor.unwrap_or_else(|| first().saturating_sub(1 + PRE_ROLL));
            let time = |entry: &Entry| start + nanos(i128::from(entry.time) - i128::from(tick), self.table.scale);
            let Some(entry) = entries.get(cursor).filter(|entry| end.is_none_or(|end| time(entry) < end)) else {
                self.cursor = None;
                self.edits.pop();
                continue;
            };
            self.cursor = Some(cursor + 1);
            self.bytes.go_to(entry.offset)?;
            let mut packet = Packet::new(self.bytes.next(entry.size as usize)?, 0).at(time(entry), start, end);
            packet.time = packet.time.filter(|_| self.has_gaps);
            if std::mem::replace(&mut self.codec, entry.codec) != entry.codec {
                let parameters = self.codecs.get(entry.codec as usize).ok_or_else(|| damaged("index"))?;
                packet.parameters = Some(Box::new(parameters.clone()));
            }
            return Ok(Some(packet));
        }
        Ok(None)
    }

    fn finish(mut self: Box<Self>) -> Result<Ending> {
        self.rest.map_or(Ok(()), |rest| self.bytes.go_to(rest))?;
        Ok(Ending { is_cut: self.table.is_cut, warning: None, rest: self.rest.map(|_| self.bytes) })
    }
}
