//! The whole pages of one link of a chain. Symphonia would drop a damaged page without a word.

use crate::audio::bytes::{Bytes, big, little};
use crate::audio::time::{Nanos, nanos};
use std::io::{self, Read};
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

/// The bytes of a page before its table of sizes.
pub const HEADER: usize = 27;
/// Flags of a page.
const FIRST: u8 = 2;
const LAST: u8 = 4;

pub struct Link {
    pub bytes: Bytes,
    /// What has not been handed out of the current page.
    left: usize,
    /// Of the streams, in their order.
    pub serials: Vec<u32>,
    picture: Option<Theora>,
    pub picture_start: Option<Nanos>,
    /// Whether the first pages of all streams have passed.
    has_begun: bool,
    /// Whether the last page ended a stream.
    pub is_closed: bool,
    pub has_next: bool,
    /// Bytes between two pages.
    pub lost: usize,
}

/// What gives the time of a picture.
#[derive(Clone, Copy)]
struct Theora {
    serial: u32,
    /// So many frames in so many seconds.
    frames: u32,
    seconds: u64,
    /// The bits of a granule position that count frames since the last key frame.
    shift: u64,
}

impl Theora {
    fn of(serial: u32, body: &[u8]) -> Option<Self> {
        let header = body.get(..42).filter(|header| header.starts_with(b"\x80theora"))?;
        let (frames, seconds) = (big(&header[22..26]) as u32, big(&header[26..30]));
        Some(Self { serial, frames, seconds, shift: big(&header[40..]) >> 5 & 31 })
    }

    /// Of the first frame that ends on a page with this granule position and these sizes. Headers have none.
    fn time(self, granule: u64, sizes: &[u8]) -> Option<Nanos> {
        let last = (granule >> self.shift) + (granule & ((1 << self.shift) - 1));
        let first = last.saturating_sub(sizes.iter().filter(|&&size| size < 255).count() as u64);
        match granule as i64 {
            // No frame ends on a page with -1. A cut can leave frames from before the start.
            -1 | 0 => None,
            ..-1 => Some(0),
            1.. => Some(nanos(first.saturating_mul(self.seconds), self.frames)),
        }
    }
}

impl Link {
    pub fn new(bytes: Bytes) -> Self {
        let (picture, picture_start, has_begun, is_closed, has_next) = Default::default();
        Self { bytes, left: 0, serials: Vec::new(), picture, picture_start, has_begun, is_closed, has_next, lost: 0 }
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
        let (picture, mut skipped) = (self.picture, 0);
        while !self.has_next && !self.bytes.peek(1)?.is_empty() {
            let Some(page) = self.page()? else {
                self.bytes.consume(1);
                skipped += 1;
                continue;
            };
            let (flags, serial, length) = (page[5], little(&page[14..18]) as u32, page.len());
            let (sizes, body) = page[HEADER..].split_at(page[26].into());
            let time = picture.filter(|it| it.serial == serial).and_then(|it| it.time(little(&page[6..14]), sizes));
            let header = Theora::of(serial, body).filter(|_| flags & FIRST != 0);
            // A tag may stand between two links.
            self.lost += if self.is_closed { 0 } else { skipped };
            self.has_next = flags & FIRST != 0 && self.has_begun;
            if !self.has_next {
                self.serials.extend((flags & FIRST != 0).then_some(serial));
                (self.picture, self.picture_start) = (picture.or(header), self.picture_start.or(time));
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
