//! Where each packet of a track lies and when it starts: by the movie's tables, and by its fragments.

use super::boxes::{Full, children, find};
use super::description::Description;
use super::track::Track;
use crate::Result;
use crate::audio::bytes::{Fields, big};
use crate::audio::containers::damaged;
use crate::audio::containers::index::{Run, Table};

/// The index of the description with this `number`, which counts from 1, and its frame.
fn described(descriptions: &[Description], number: u64) -> (usize, Option<u64>) {
    let index = (number.saturating_sub(1) as usize).min(descriptions.len() - 1);
    (index, descriptions[index].frame)
}

/// Offsets count from `base`, where the file starts.
pub fn of_movie(track: &Track, descriptions: &[Description], base: u64, table: &mut Table) -> Result<()> {
    let full = |name| Full::at(track.tables, &[name]);
    let chunks = full(b"stco").map_or_else(|_| full(b"co64")?.rows(8), |offsets| offsets.rows(4))?;
    // The first chunk of a group, the packets in each of its chunks, and their description.
    let mut groups = full(b"stsc")?.rows(12)?.map(|row| [0, 4, 8].map(|at| big(&row[at..at + 4]))).peekable();
    let mut lengths = full(b"stts")?.rows(8)?.map(|row| (big(&row[..4]), big(&row[4..])));
    let mut header = full(b"stsz")?;
    let common = header.fields.big(4)?;
    let mut left = Fields(header.fields.0).big(4)?;
    let mut sizes = if common == 0 { header.rows(4)? } else { [].chunks_exact(4) }.map(big);

    let (mut group, mut time, (mut alike, mut length)) = ([0; 3], 0u64, (0, 0));
    for (chunk, number) in chunks.zip(1..) {
        while let Some(next) = groups.next_if(|next| next[0] <= number) {
            group = next;
        }
        let (mut offset, mut in_chunk) = (base.saturating_add(big(chunk)), group[1].min(left));
        let (codec, frame) = described(descriptions, group[2]);
        left -= in_chunk;
        while in_chunk > 0 {
            if alike == 0 {
                // Where the table of lengths ends early, its last length holds.
                (alike, length) = lengths.next().unwrap_or((u64::MAX, length));
                continue;
            }
            let (size, count) = sizes.next().map_or((common, alike.min(in_chunk)), |size| (size, 1));
            // QuickTime gives the size of any sample of PCM as 1.
            let size = frame.filter(|_| common == 1).unwrap_or(size);
            table.push(Run { offset, size, time, length, count, codec, are_samples: frame.is_some() })?;
            (offset, time) = (offset.saturating_add(size.saturating_mul(count)), time.saturating_add(length * count));
            (alike, in_chunk) = (alike - count, in_chunk - count);
        }
    }
    if left > 0 { Err(damaged("index")) } else { Ok(()) }
}

/// `starts` are those of the file and of the fragment. All tracks are read, since one's data can follow another's.
pub fn of_fragment(
    fragment: &[u8],
    starts: [u64; 2],
    tracks: &mut [Track],
    chosen: usize,
    descriptions: &[Description],
    table: &mut Table,
) -> Result<()> {
    let mut offset = starts[1];
    for (_, part) in children(fragment).filter(|(kind, _)| kind == b"traf") {
        let mut header = Full::at(part, &[b"tfhd"])?;
        let id = header.fields.big(4)?;
        let Some((index, track)) = tracks.iter_mut().enumerate().find(|(_, track)| track.id == id) else { continue };
        if header.flags & 1 != 0 {
            offset = starts[0].saturating_add(header.fields.big(8)?);
        } else if header.flags & 0x2_0000 != 0 {
            offset = starts[1];
        }
        let (base, [number, length, size]) = (offset, track.defaults);
        let (codec, frame) = described(descriptions, header.optional(2)?.unwrap_or(number));
        let (length, size) = (header.optional(8)?.unwrap_or(length), header.optional(0x10)?.unwrap_or(size));
        if let Some(mut time) = find(part, &[b"tfdt"]).map(Full::new).transpose()? {
            track.next_tick = time.fields.big(time.width())?;
        }

        for (_, list) in children(part).filter(|(kind, _)| kind == b"trun") {
            let mut list = Full::new(list)?;
            let samples = list.fields.big(4)?;
            offset = list.optional(1)?.map_or(offset, |step| base.saturating_add_signed((step as i32).into()));
            list.optional(4)?;
            // Samples that have no fields of their own are all alike.
            let (rows, count) = if list.flags & 0xf00 == 0 { (samples.min(1), samples) } else { (samples, 1) };
            for _ in 0..rows {
                let (length, size) = (list.optional(0x100)?.unwrap_or(length), list.optional(0x200)?.unwrap_or(size));
                list.optional(0x400)?;
                let (time, shift) = (track.next_tick, list.optional(0x800)?.unwrap_or(0) as i32);
                track.first_tick.get_or_insert(i128::from(time) + i128::from(shift));
                if index == chosen {
                    table.push(Run { offset, size, time, length, count, codec, are_samples: frame.is_some() })?;
                }
                (offset, track.next_tick) = (offset.saturating_add(size * count), time.saturating_add(length * count));
            }
        }
    }
    Ok(())
}
