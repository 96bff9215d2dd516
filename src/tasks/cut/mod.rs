//! Copies stretches of a recording into WAV files, at its own rate and depth, in one pass.

use crate::annotation::Span;
use crate::audio::{Channel, Packets, Reader, Track};
use crate::{Error, Result, Warning};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::ops::Range;
use std::time::Duration;

/// A WAV's header counts bytes in 32 bits.
const MOST_BYTES: u64 = u32::MAX as u64 - 100;

/// A finished WAV file.
pub struct Piece {
    /// Its place in the list that was asked for.
    pub index: usize,
    pub file: File,
    pub duration: Duration,
}

/// A WAV file that has begun, and the ranges of samples that it still needs, last first.
struct Open {
    file: File,
    writer: WavWriter<BufWriter<File>>,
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
}

impl<'a> Cutter<'a> {
    /// Each piece is spans in order. [`Channel::Split`] keeps every channel. With a `uniform` rate, all get that
    /// and 16 bits.
    pub fn new<'s>(
        track: &Track<'a>,
        channel: Channel,
        pieces: impl Iterator<Item = &'s [Span]>,
        uniform: Option<u32>,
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
        let mut waiting: Vec<_> = pieces.map(ranges).enumerate().filter(|(_, ranges)| !ranges.is_empty()).collect();
        waiting.sort_by_key(|(_, ranges)| std::cmp::Reverse(ranges.last().map(|range| range.start)));
        Ok(Self {
            bits: reader.bits().filter(|_| uniform.is_none()),
            reader,
            waiting,
            open: BTreeMap::new(),
            position: 0,
            ended: false,
        })
    }

    /// The next piece to be complete, in a file from `scratch`. One that lies wholly past the end never comes.
    ///
    /// The outer error is the recording's, and the inner one the output's.
    pub fn next(&mut self, scratch: impl Fn() -> io::Result<File>) -> Result<Option<io::Result<Piece>>> {
        loop {
            let complete =
                self.open.iter().find(|(_, open)| self.ended || open.ranges.is_empty()).map(|(&index, _)| index);
            if let Some((index, Open { file, writer, .. })) = complete.and_then(|index| self.open.remove_entry(&index))
            {
                let duration = Duration::from_secs(writer.duration().into()) / self.reader.rate();
                return Ok(Some(writer.finalize().map_err(io::Error::other).map(|()| Piece { index, file, duration })));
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
        let packet = self.position..self.position + planes.first().map_or(0, Vec::len) as u64;
        self.position = packet.end;
        let (bits_per_sample, sample_format) = match bits.unwrap_or(16) {
            ..=16 => (16, SampleFormat::Int),
            17..=24 => (24, SampleFormat::Int),
            _ => (32, SampleFormat::Float),
        };
        let spec = WavSpec { channels: planes.len() as u16, sample_rate, bits_per_sample, sample_format };
        let most = MOST_BYTES / u64::from(bits_per_sample / 8) - (packet.end - packet.start) * planes.len() as u64;
        if self.open.values().any(|open| u64::from(open.writer.len()) > most) {
            return Err(Error::ClipTooLarge);
        }
        let mut copy = || -> hound::Result<()> {
            let begins = |(_, ranges): &mut (usize, Vec<Range<u64>>)| {
                ranges.last().is_some_and(|range| range.start < packet.end)
            };
            while let Some((index, ranges)) = self.waiting.pop_if(begins) {
                let file = scratch()?;
                let writer = WavWriter::new(BufWriter::with_capacity(1 << 16, file.try_clone()?), spec)?;
                self.open.insert(index, Open { file, writer, ranges });
            }
            self.open.values_mut().try_for_each(|open| open.take(planes, &packet))
        };
        Ok(copy().map_err(io::Error::other))
    }

    /// The recording's length and warnings, once no piece is left.
    pub fn finish(self) -> Result<(Duration, Vec<Warning>)> {
        Ok((Duration::from_secs(self.position) / self.reader.rate(), self.reader.finish()?))
    }
}

impl Open {
    fn take(&mut self, planes: &[Vec<f32>], packet: &Range<u64>) -> hound::Result<()> {
        let spec = self.writer.spec();
        let scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
        for range in self.ranges.iter().rev().take_while(|range| range.start < packet.end) {
            let places =
                (range.start.max(packet.start)..range.end.min(packet.end)).map(|at| (at - packet.start) as usize);
            for sample in places.flat_map(|place| planes.iter().map(move |plane| plane[place])) {
                match spec.sample_format {
                    SampleFormat::Float => self.writer.write_sample(sample)?,
                    SampleFormat::Int => {
                        self.writer.write_sample((sample * scale).round().clamp(-scale, scale - 1.0) as i32)?
                    }
                }
            }
        }
        while self.ranges.pop_if(|range| range.end <= packet.end).is_some() {}
        Ok(())
    }
}
