//! Ogg, with Vorbis, Opus or FLAC. Each link of a chain is read as a file that is joined on.

use super::shared::{Shared, next_packet};
use super::{Choice, Demuxer, Ending, Opened, Packet, check_stated};
use crate::Result;
use crate::audio::bytes::{Bytes, little};
use crate::audio::codec::not_built_in;
use crate::audio::time::{Nanos, nanos};
use std::io::{self, Read};
use symphonia::core::checksum::Crc32;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::Monitor;
use symphonia::default::formats::OggReader;

const HEADER: usize = 27;
const LONGEST_PAGE: u64 = 65_307;
/// Flags of a page.
const FIRST: u8 = 2;
const LAST: u8 = 4;

struct Ogg {
    reader: OggReader<'static>,
    link: Shared<Link>,
    serial: u32,
    rate: u32,
    /// The samples before Opus's first real one, which its timestamps count.
    pre_skip: u32,
    /// The timestamp of the start. A recording of a broadcast starts anywhere.
    origin: i128,
    /// One is read ahead, since only the last packet's end is trimmed.
    ahead: Option<symphonia::core::packet::Packet>,
}

pub fn open(mut bytes: Bytes, wanted: Option<usize>) -> Result<Opened> {
    let length = bytes.length();
    let tail = bytes.look_at(length.unwrap_or(0).saturating_sub(LONGEST_PAGE), LONGEST_PAGE)?;
    let link = Shared::new(Link::new(bytes));
    let reader = OggReader::try_new(link.lend(), Default::default())?;
    // The reader sorts its tracks by their serial numbers, which are random.
    let serials = link.get().serials.clone();
    let track = |serial: &u32| {
        let track = reader.tracks().iter().find(|track| track.id == *serial && track.codec_params.is_some())?;
        Some((*serial, track.codec_params.as_ref()?.audio()?.clone(), track.delay))
    };
    let mut tracks: Vec<_> = serials.iter().filter_map(track).collect();
    if tracks.is_empty() {
        return Err(not_built_in());
    }
    let (has_picture, choice) = (link.get().has_picture, Choice::among(tracks.iter().map(|_| true), wanted)?);
    let (serial, parameters, delay) = tracks.swap_remove(choice.index);
    let (rate, pre_skip) = (parameters.sample_rate.unwrap_or(0), delay.filter(|_| parameters.codec == CODEC_ID_OPUS));
    let mut ogg = Ogg { reader, link, serial, rate, pre_skip: pre_skip.unwrap_or(0), origin: 0, ahead: None };
    ogg.ahead = ogg.read()?;
    if let Some(first) = ogg.ahead.as_ref().filter(|_| !has_picture && tracks.is_empty()) {
        ogg.origin = (i128::from(first.pts.get()) + i128::from(first.trim_start.get())).max(0);
    }
    let last = memchr::memmem::rfind(&tail, b"OggS").and_then(|start| tail.get(start..start + HEADER));
    let end = last.filter(|page| little(&page[14..18]) == u64::from(serial)).map(|page| little(&page[6..14]));
    check_stated(end.map(|end| nanos(i128::from(end) - ogg.origin, rate)), length)?;
    Ok(Opened { warnings: choice.notice.into_iter().collect(), ..Opened::new(ogg, parameters, None) })
}

impl Ogg {
    fn read(&mut self) -> Result<Option<symphonia::core::packet::Packet>> {
        loop {
            match next_packet(&mut self.reader)? {
                Some(packet) if packet.track_id != self.serial => {}
                packet => return Ok(packet),
            }
        }
    }
}

impl Demuxer for Ogg {
    fn next(&mut self) -> Result<Option<Packet>> {
        let Some(packet) = self.ahead.take() else { return Ok(None) };
        self.ahead = self.read()?;
        let time = nanos(i128::from(packet.pts.get()) - self.origin - i128::from(self.pre_skip), self.rate);
        let back: Nanos = if self.ahead.is_none() { nanos(packet.trim_end.get(), self.rate) } else { 0 };
        let samples = packet.block_dur().get();
        Ok(Some(Packet { back, ..Packet::new(packet.data.into(), samples).at(time, 0, None) }))
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        let Link { bytes, is_closed, has_next, lost, .. } = self.link.take_back(self.reader);
        let warning = (lost > 0).then(|| format!("{lost} bytes are damaged, and their sound was taken as silence"));
        Ok(Ending { is_cut: !is_closed && !has_next, warning, rest: has_next.then_some(bytes) })
    }
}

/// The whole pages of one link. The reader would drop a damaged one without a word.
struct Link {
    bytes: Bytes,
    /// What has not been handed out of the current page.
    left: usize,
    /// Of the streams, in their order.
    serials: Vec<u32>,
    has_picture: bool,
    /// Whether the first pages of all streams have passed.
    has_begun: bool,
    /// Whether the last page ended a stream.
    is_closed: bool,
    has_next: bool,
    /// Bytes between two pages.
    lost: usize,
}

impl Link {
    fn new(bytes: Bytes) -> Self {
        let (has_picture, has_begun, is_closed, has_next) = Default::default();
        Self { bytes, left: 0, serials: Vec::new(), has_picture, has_begun, is_closed, has_next, lost: 0 }
    }

    /// The page that starts here, if it is whole.
    fn page(&mut self) -> io::Result<Option<&[u8]>> {
        let Some(&[b'O', b'g', b'g', b'S', .., segments]) = self.bytes.peek(HEADER)?.get(..HEADER) else {
            return Ok(None);
        };
        let table = HEADER + usize::from(segments);
        let length = table + self.bytes.peek(table)?[HEADER..].iter().map(|&size| usize::from(size)).sum::<usize>();
        let (page, mut checksum) = (self.bytes.peek(length)?, Crc32::new(0));
        [&page[..22], &[0; 4], &page[26..]].into_iter().for_each(|part| checksum.process_buf_bytes(part));
        Ok((page.len() == length && u64::from(checksum.crc()) == little(&page[22..26])).then_some(page))
    }

    fn find_page(&mut self) -> io::Result<()> {
        let mut skipped = 0;
        while !self.has_next && !self.bytes.peek(1)?.is_empty() {
            let Some(page) = self.page()? else {
                self.bytes.consume(1);
                skipped += 1;
                continue;
            };
            let (flags, serial, length) = (page[5], little(&page[14..18]) as u32, page.len());
            let is_picture = page[HEADER + usize::from(page[26])..].starts_with(b"\x80theora");
            // A tag may stand between two links.
            self.lost += if self.is_closed { 0 } else { skipped };
            self.has_next = flags & FIRST != 0 && self.has_begun;
            if !self.has_next {
                self.serials.extend((flags & FIRST != 0).then_some(serial));
                self.has_picture |= is_picture && !self.has_begun;
                (self.left, self.has_begun, self.is_closed) = (length, flags & FIRST == 0, flags & LAST != 0);
            }
            break;
        }
        Ok(())
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            self.find_page()?;
        }
        let count = self.bytes.peek(self.left)?.read(buffer)?;
        self.bytes.consume(count);
        self.left -= count;
        Ok(count)
    }
}
