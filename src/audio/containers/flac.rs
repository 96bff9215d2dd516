//! FLAC in its own container.

use super::shared::{Shared, next_packet};
use super::{Demuxer, Ending, Opened, Packet, check_stated, damaged};
use crate::Result;
use crate::audio::bytes::Bytes;
use crate::audio::time::nanos;
use std::io::{self, Read};
use symphonia::core::formats::FormatReader;
use symphonia::default::formats::FlacReader;

/// The marker, and the header of the block that must come first. It may be the last block too.
const STARTS: [&[u8]; 2] = [b"fLaC\0\0\0\x22", b"fLaC\x80\0\0\x22"];
/// The bytes of an ID3v1 tag.
const TAG: usize = 128;

struct Flac {
    reader: FlacReader<'static>,
    part: Shared<Part>,
    rate: u32,
    /// In samples. A piece that was copied out of a longer file does not start at 0.
    first: Option<u64>,
    reached: u64,
    stated: Option<u64>,
}

pub fn open(bytes: Bytes) -> Result<Opened> {
    let (length, part) = (bytes.length(), Shared::new(Part { start: bytes.position(), bytes }));
    let reader = FlacReader::try_new(part.lend(), Default::default())?;
    let track = &reader.tracks()[0];
    let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(|| damaged("header"))?;
    let (parameters, samples, rate) = (parameters.clone(), track.num_frames, parameters.sample_rate.unwrap_or(0));
    let stated = samples.map(|samples| nanos(samples, rate));
    check_stated(stated, length)?;
    Ok(Opened::new(Flac { reader, part, rate, first: None, reached: 0, stated: samples }, parameters, stated))
}

impl Demuxer for Flac {
    fn next(&mut self) -> Result<Option<Packet>> {
        let Some(frame) = next_packet(&mut self.reader)? else { return Ok(None) };
        let (start, samples) = (frame.pts.get().unsigned_abs(), frame.dur.get());
        // The reader drops a frame whose checksum is wrong. FLAC has no other gaps.
        let (first, follows_loss) = (*self.first.get_or_insert(start), start > self.reached);
        let time = follows_loss.then(|| nanos(start - first, self.rate));
        self.reached = self.reached.max(start) + samples;
        Ok(Some(Packet { time, follows_loss, ..Packet::new(frame.data.into(), samples) }))
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        let Part { mut bytes, .. } = self.part.take_back(self.reader);
        let is_joined = STARTS.contains(&bytes.peek(8)?);
        Ok(Ending { is_cut: self.stated > Some(self.reached), warning: None, rest: is_joined.then_some(bytes) })
    }
}

/// The bytes up to the start of the next FLAC file, whose frames the reader would drop for their numbers.
struct Part {
    bytes: Bytes,
    start: u64,
}

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_first = self.bytes.position() == self.start;
        let reach = buffer.len() + TAG + 8;
        let mut window = self.bytes.peek(reach)?;
        // With a tag at the end, the last frame would fail its checksum.
        if let Some((frames, [b'T', b'A', b'G', ..])) =
            window.split_last_chunk::<TAG>().filter(|_| window.len() < reach)
        {
            window = frames;
        }
        let starts_at =
            |&at: &usize| (at > 0 || !is_first) && STARTS.iter().any(|start| window[at..].starts_with(start));
        let end = memchr::memmem::find_iter(window, b"fLaC").find(starts_at).unwrap_or(window.len());
        let count = (&window[..end]).read(buffer)?;
        self.bytes.consume(count);
        Ok(count)
    }
}
