//! The boxes that an MP4 is made of.

use crate::Result;
use crate::audio::bytes::Fields;
use crate::audio::containers::damaged;

pub type Name = [u8; 4];

pub struct Head {
    pub kind: Name,
    /// The bytes before the body, and those of the whole. Without them, it goes on to the end.
    pub header: u64,
    pub size: Option<u64>,
}

impl Head {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let (size, kind) = (fields.big(4).ok()?, fields.take(4).ok()?.try_into().ok()?);
        let (header, size) = if size == 1 { (16, fields.big(8).ok()?) } else { (8, size) };
        (size == 0 || size >= header).then_some(Self { kind, header, size: (size > 0).then_some(size) })
    }
}

/// The name and the body of each box in `parent`.
pub fn children(mut parent: &[u8]) -> impl Iterator<Item = (Name, &[u8])> {
    std::iter::from_fn(move || {
        let Head { kind, header, size } = Head::parse(parent)?;
        let size = size.unwrap_or(u64::MAX).min(parent.len() as u64);
        Some((kind, &parent.split_off(..size as usize)?[header as usize..]))
    })
}

pub fn find<'a>(parent: &'a [u8], path: &[&Name]) -> Option<&'a [u8]> {
    path.iter().try_fold(parent, |parent, name| children(parent).find(|(kind, _)| kind == *name).map(|(_, body)| body))
}

/// A box that starts with a version and flags.
pub struct Full<'a> {
    pub version: u64,
    pub flags: u64,
    pub fields: Fields<'a>,
}

impl<'a> Full<'a> {
    pub fn new(body: &'a [u8]) -> Result<Self> {
        let mut fields = Fields(body);
        Ok(Self { version: fields.big(1)?, flags: fields.big(3)?, fields })
    }

    /// One that must be there.
    pub fn at(parent: &'a [u8], path: &[&Name]) -> Result<Self> {
        Self::new(find(parent, path).ok_or_else(|| damaged("index"))?)
    }

    /// The bytes of a time in this version.
    pub fn width(&self) -> usize {
        if self.version == 1 { 8 } else { 4 }
    }

    /// The field that follows the two dates in the header of a movie, a track or its media.
    pub fn after_dates(mut self) -> Result<u64> {
        let dates = 2 * self.width();
        self.fields.skip(dates)?.big(4)
    }

    /// A field of 4 bytes that is there only under this flag.
    pub fn optional(&mut self, flag: u64) -> Result<Option<u64>> {
        (self.flags & flag != 0).then(|| self.fields.big(4)).transpose()
    }

    /// The rows of a table, which has their count before them.
    pub fn rows(mut self, width: usize) -> Result<std::slice::ChunksExact<'a, u8>> {
        let size = (self.fields.big(4)? as usize).saturating_mul(width);
        Ok(self.fields.take(size).map_err(|_| damaged("index"))?.chunks_exact(width))
    }
}
