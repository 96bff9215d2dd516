//! Buffered bytes with a view of what comes next, and the fields of a header in memory.

use crate::progress::Progress;
use crate::{Error, Result};
use std::io::{self, ErrorKind, Read, SeekFrom};
use std::ops::Range;
use symphonia::core::io::{MediaSource, ReadOnlySource};

const BLOCK: usize = 1 << 17;
pub const CUT_HEADER: &str = "it ends inside its header";

pub struct Bytes {
    inner: Box<dyn MediaSource>,
    /// A pipe has none, and cannot go back.
    length: Option<u64>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// Of the first unread byte.
    position: u64,
    is_exhausted: bool,
    progress: Progress,
    /// How far the progress has been told.
    told: u64,
}

impl Bytes {
    pub fn new(inner: Box<dyn MediaSource>, length: Option<u64>, progress: Progress) -> Self {
        Self { inner, length, buffer: Vec::new(), unread: 0..0, position: 0, is_exhausted: false, progress, told: 0 }
    }

    pub fn of_pipe(pipe: impl Read + Send + Sync + 'static) -> Self {
        Self::new(Box::new(ReadOnlySource::new(pipe)), None, Progress::default())
    }

    pub fn length(&self) -> Option<u64> {
        self.length
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The next `count` bytes, or all that are left. They stay unread.
    pub fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        let held = self.at_least(count)?;
        Ok(&self.buffer[self.unread.start..][..count.min(held)])
    }

    /// Waits for `count` bytes or for the end, and says how many can then be read without waiting.
    pub fn at_least(&mut self, count: usize) -> io::Result<usize> {
        while self.unread.len() < count && !self.is_exhausted {
            self.fill()?;
        }
        Ok(self.unread.len())
    }

    fn fill(&mut self) -> io::Result<()> {
        let held = self.unread.len();
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        self.unread = 0..held;
        self.buffer.resize(self.buffer.len().max(held + BLOCK), 0);
        match self.inner.read(&mut self.buffer[held..held + BLOCK]) {
            Ok(count) => (self.unread.end, self.is_exhausted) = (held + count, count == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        let reached = self.position + self.unread.len() as u64;
        if let Some(length) = self.length.filter(|_| reached > self.told) {
            self.progress.advance((reached - self.told) as f64 / length as f64);
            self.told = reached;
        }
        Ok(())
    }

    /// Passes bytes that have been peeked at.
    pub fn consume(&mut self, count: usize) {
        self.unread.start += count;
        self.position += count as u64;
    }

    /// The next `count` bytes, or all that are left.
    pub fn next(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let bytes = self.peek(count)?.to_vec();
        self.consume(bytes.len());
        Ok(bytes)
    }

    /// Says whether there were that many.
    pub fn skip(&mut self, count: u64) -> io::Result<bool> {
        let target = self.position.saturating_add(count);
        match self.length {
            Some(length) => self.go_to(target.min(length))?,
            None => _ = io::copy(&mut self.take(count), &mut io::sink())?,
        }
        Ok(self.position == target)
    }

    /// Only in a file.
    pub fn go_to(&mut self, position: u64) -> io::Result<()> {
        match position.checked_sub(self.position).filter(|&ahead| ahead <= self.unread.len() as u64) {
            Some(ahead) => self.consume(ahead as usize),
            None => {
                self.position = self.inner.seek(SeekFrom::Start(position))?;
                (self.unread, self.is_exhausted) = (0..0, false);
            }
        }
        Ok(())
    }

    /// Up to `count` bytes from anywhere in a file. The position and the progress stay as they are.
    pub fn look_at(&mut self, position: u64, count: u64) -> io::Result<Vec<u8>> {
        let (mut bytes, left) = (Vec::new(), self.length.unwrap_or(0).saturating_sub(position));
        if left > 0 {
            bytes.reserve_exact(count.min(left) as usize);
            self.inner.seek(SeekFrom::Start(position))?;
            self.inner.by_ref().take(count).read_to_end(&mut bytes)?;
            self.inner.seek(SeekFrom::Start(self.position + self.unread.len() as u64))?;
        }
        Ok(bytes)
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.peek(1)?;
        let count = (&self.buffer[self.unread.clone()]).read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// What is left of a header, which is read from its front.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::Undecodable(CUT_HEADER.into()))
    }

    pub fn skip(&mut self, count: usize) -> Result<&mut Self> {
        self.take(count).map(|_| self)
    }

    /// A big-endian number of `width` bytes.
    pub fn big(&mut self, width: usize) -> Result<u64> {
        self.take(width).map(big)
    }

    /// A little-endian one.
    pub fn little(&mut self, width: usize) -> Result<u64> {
        self.take(width).map(little)
    }
}

pub fn big(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn little(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}
