//! The header of a track, and where its edit list puts it in time.

use super::boxes::{Full, children, find};
use crate::Result;
use crate::audio::bytes::big;
use crate::audio::containers::index::Edit;
use crate::audio::time::{Nanos, nanos};

pub struct Track<'a> {
    pub id: u64,
    pub is_sound: bool,
    is_picture: bool,
    /// This marks the default among several.
    pub is_enabled: bool,
    /// Ticks in a second.
    pub scale: u32,
    /// The box with its tables of samples.
    pub tables: &'a [u8],
    /// Those that play something. The others are the gaps between them.
    edits: Vec<Edit>,
    pub changes_speed: bool,
    /// When its first sample is shown.
    pub first_tick: Option<i128>,
    /// Where a fragment that has no time of its own starts.
    pub next_tick: u64,
    /// For fragments that leave them out: the description, the length and the size of a sample.
    pub defaults: [u64; 3],
}

impl<'a> Track<'a> {
    /// A damaged track is an error only if it holds sound.
    pub fn all(movie: &'a [u8]) -> Result<Vec<Self>> {
        let tracks = children(movie).filter(|(kind, _)| kind == b"trak").filter_map(|(_, track)| {
            let handler = find(track, &[b"mdia", b"hdlr"])?.get(8..12)?;
            Some(Self::new(movie, track, handler)).filter(|track| track.is_ok() || handler == b"soun")
        });
        tracks.collect()
    }

    fn new(movie: &[u8], track: &'a [u8], handler: &[u8]) -> Result<Self> {
        let header = Full::at(track, &[b"tkhd"])?;
        let (is_enabled, id) = (header.flags & 1 != 0, header.after_dates()?);
        let tables = find(track, &[b"mdia", b"minf", b"stbl"]).unwrap_or_default();
        let has_samples = find(tables, &[b"stts"]).is_some_and(|lengths| lengths.len() > 8);
        let shift = find(tables, &[b"ctts"]).and_then(|shifts| shifts.get(12..16)).map_or(0, |row| big(row) as i32);
        let defaults = children(find(movie, &[b"mvex"]).unwrap_or_default())
            .find(|(kind, body)| kind == b"trex" && body.len() >= 20 && big(&body[4..8]) == id)
            .map_or([1, 0, 0], |(_, body)| [8, 12, 16].map(|at| big(&body[at..at + 4])));
        let mut found = Self {
            id,
            is_sound: handler == b"soun",
            is_picture: handler == b"vide",
            is_enabled,
            scale: Full::at(track, &[b"mdia", b"mdhd"])?.after_dates()? as u32,
            tables,
            edits: Vec::new(),
            changes_speed: false,
            first_tick: has_samples.then_some(shift.into()),
            next_tick: 0,
            defaults,
        };
        if let Some(list) = find(track, &[b"edts", b"elst"]) {
            found.read_edits(Full::new(list)?, Full::at(movie, &[b"mvhd"])?.after_dates()? as u32)?;
        }
        Ok(found)
    }

    fn read_edits(&mut self, list: Full, movie_scale: u32) -> Result<()> {
        let (width, mut start) = (list.width(), 0);
        for row in list.rows(2 * width + 4)? {
            let (length, tick) = (nanos(big(&row[..width]), movie_scale), &row[width..2 * width]);
            // A negative tick makes an empty edit.
            if tick[0] < 128 {
                self.edits.push(Edit { start, tick: big(tick), length: Some(length) });
                self.changes_speed |= ![0, 1 << 16].contains(&big(&row[2 * width..]));
            }
            start += length;
        }
        // A list of empty edits only delays the track.
        if self.edits.is_empty() && start > 0 {
            self.edits.push(Edit { start, tick: 0, length: None });
        }
        Ok(())
    }

    /// When it is first heard or seen.
    pub fn start(&self) -> Option<Nanos> {
        let (start, tick) = self.edits.first().map_or((0, 0), |edit| (edit.start, edit.tick));
        let first = self.first_tick.filter(|_| self.is_sound || self.is_picture)?;
        Some(start + nanos(first - i128::from(tick), self.scale).max(0))
    }

    /// On a clock that starts at `origin`. `priming` holds if there is no edit list.
    pub fn edits(&self, origin: Nanos, priming: Option<u64>, has_fragments: bool) -> Vec<Edit> {
        let mut edits: Vec<Edit> = self.edits.iter().map(|&edit| Edit { start: edit.start - origin, ..edit }).collect();
        match edits.last_mut() {
            // The list was written before the length was known.
            Some(last) if has_fragments || last.length == Some(0) => last.length = None,
            Some(_) => {}
            None => edits.push(Edit { start: -origin, tick: priming.unwrap_or(0), length: None }),
        }
        edits
    }
}
