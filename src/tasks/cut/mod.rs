//! Copies stretches of a recording into WAV files, at its own rate and depth, in one pass.

mod placing;
mod wave;

pub use placing::Placing;

use crate::annotation::Span;
use crate::audio::{Channel, Packets, Reader, Track};
use crate::{Result, Warning};
use placing::Packet;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::time::Duration;
use wave::WaveFile;

/// A finished WAV file.
pub struct Piece {
    /// Its place in the list that was asked for.
    pub index: usize,
    pub file: File,
    pub duration: Duration,
}

/// A WAV file that has begun, and the ranges of samples that it still needs, last first.
struct Open {
    file: WaveFile,
    ranges: Vec<Range<u64>>,
}

pub struct Cutter<'a> {
    reader: Reader<dyn Packets + 'a>,
    /// Those that have not begun, last first.
    waiting: Vec<(usize, Vec<Range<u64>>)>,
    open: BTreeMap<usize, Open>,
    /// Samples of one channel so far.
    position: u64,
    ended: bool,
    bits: Option<u32>,
    placing: Placing,
}

impl<'a> Cutter<'a> {
    /// Each piece is spans in order. [`Channel::Split`] keeps every channel. With a `uniform` rate, all get that
    /// and 16 bits.
    pub fn new<'s>(
        track: &Track<'a>,
        channel: Channel,
        pieces: impl Iterator<Item = &'s [Span]>,
        (placing, uniform): (Placing, Option<u32>),
    ) -> Result<Self> {
        let reader = uniform.into_iter().fold(track.reader(channel)?, Reader::at_rate);
        let sample =
            |time: Duration| ((time.as_nanos() * u128::from(reader.rate()) + 500_000_000) / 1_000_000_000) as u64;
        let ranges = |spans: &[Span]| -> Vec<_> {
            spans
                .iter()
                .rev()
                .map(|span| sample(span.start)..sample(span.end))
                .filter(|range| !range.is_empty())
                .collect()
        };
        let mut waiting: Vec<_> = pieces
            .map(ranges)
            .enumerate()
            .filter(|(_, ranges)| !ranges.is_empty() || placing != Placing::Joined)
            .collect();
        waiting.sort_by_key(|(_, ranges)| std::cmp::Reverse(ranges.last().map(|range| range.start)));
        Ok(Self {
            bits: reader.bits().filter(|_| uniform.is_none()),
            reader,
            waiting,
            open: BTreeMap::new(),
            position: 0,
            ended: false,
            placing,
        })
    }

    /// The next piece to be complete, in a file from `scratch`. One that lies wholly past the end never comes.
    ///
    /// The outer error is the recording's, and the inner one the output's.
    pub fn next(&mut self, scratch: impl Fn() -> io::Result<File>) -> Result<Option<io::Result<Piece>>> {
        loop {
            let complete = self
                .open
                .iter()
                .find(|(_, open)| self.ended || (open.ranges.is_empty() && self.placing == Placing::Joined))
                .map(|(&index, _)| index);
            if let Some((index, Open { file, .. })) = complete.and_then(|index| self.open.remove_entry(&index)) {
                let duration = Duration::from_secs(file.samples) / self.reader.rate();
                return Ok(Some(file.finish().map(|file| Piece { index, file, duration })));
            } else if self.ended {
                return Ok(None);
            }
            if let Err(error) = self.copy_packet(&scratch)? {
                return Ok(Some(Err(error)));
            }
        }
    }

    fn copy_packet(&mut self, scratch: impl Fn() -> io::Result<File>) -> Result<io::Result<()>> {
        let (sample_rate, bits) = (self.reader.rate(), self.bits);
        let Some(planes) = self.reader.read()? else {
            self.ended = true;
            return Ok(Ok(()));
        };
        let range = self.position..self.position + planes.first().map_or(0, Vec::len) as u64;
        self.position = range.end;
        let (packet, is_joined) = (Packet { planes, range, rate: sample_rate }, self.placing == Placing::Joined);
        let mut copy = || {
            let begins = |(_, ranges): &mut (usize, Vec<Range<u64>>)| {
                !is_joined || ranges.last().is_some_and(|range| range.start < packet.range.end)
            };
            while let Some((index, ranges)) = self.waiting.pop_if(begins) {
                let most = is_joined.then(|| ranges.iter().map(|range| range.end - range.start).sum());
                self.open.insert(
                    index,
                    Open { file: WaveFile::new(scratch()?, (sample_rate, planes.len(), bits), most)?, ranges },
                );
            }
            self.open.values_mut().try_for_each(|Open { file, ranges }| self.placing.write(&packet, ranges, file))
        };
        Ok(copy())
    }

    /// The recording's length and warnings, once no piece is left.
    pub fn finish(self) -> Result<(Duration, Vec<Warning>)> {
        Ok((Duration::from_secs(self.position) / self.reader.rate(), self.reader.finish()?))
    }
}
