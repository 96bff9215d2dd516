//! MP4, M4A and QuickTime, whole or in fragments. Only the chosen stream's bytes are read.

mod boxes;
mod description;
mod samples;
mod track;

pub use description::of_descriptor;

use super::index::{Indexed, Table};
use super::{Choice, Opened, check_stated, damaged};
use crate::audio::bytes::Bytes;
use crate::{Error, Result};
use boxes::{Head, find};
use track::Track;

const LARGEST_INDEX: u64 = 1 << 28;

pub fn open(mut bytes: Bytes, wanted: Option<usize>) -> Result<Opened> {
    let (base, length) = (bytes.position(), bytes.length().unwrap_or(0));
    let (mut position, mut movie, mut fragments, mut rest) = (base, None, Vec::new(), None);
    while let Some(Head { kind, header, size }) = Head::parse(&bytes.look_at(position, 16)?) {
        let size = size.unwrap_or(length - position);
        let body = (position + header, (size - header.min(size)).min(LARGEST_INDEX));
        match &kind {
            b"ftyp" if movie.is_some() => {
                rest = Some(position);
                break;
            }
            b"moov" if movie.is_none() => movie = Some(bytes.look_at(body.0, body.1)?),
            b"moof" => fragments.push((position, body)),
            _ => {}
        }
        position = position.saturating_add(size);
    }
    let missing = || Error::Undecodable("it has no index, as when a recording or a copy was not finished".into());
    let movie = movie.ok_or_else(missing)?;
    let mut tracks = Track::all(&movie)?;
    if tracks.is_empty() {
        return Err(damaged("index"));
    }
    let sounds: Vec<usize> = (0..tracks.len()).filter(|&index| tracks[index].is_sound).collect();
    let choice = Choice::among(sounds.iter().map(|&index| tracks[index].is_enabled), wanted)?;
    let chosen = sounds[choice.index];

    let descriptions = description::all(&tracks[chosen])?;
    let mut table = Table::new(tracks[chosen].scale, length);
    samples::of_movie(&tracks[chosen], &descriptions, base, &mut table)?;
    tracks[chosen].next_tick = table.end;
    for &(start, body) in fragments.iter().filter(|(_, body)| body.0 + body.1 <= length) {
        let fragment = bytes.look_at(body.0, body.1)?;
        samples::of_fragment(&fragment, [base, start], &mut tracks, chosen, &descriptions, &mut table)?;
    }
    // The fragments that are lost are in no table.
    table.is_cut |= !fragments.is_empty() && rest.is_none() && position != length;

    // A player's clock starts with the first sound or picture.
    let origin = tracks.iter().filter_map(Track::start).min().unwrap_or(0);
    let edits = tracks[chosen].edits(origin, priming(&movie), !fragments.is_empty());
    let codecs: Vec<_> = descriptions.into_iter().map(|description| description.parameters).collect();
    let (parameters, mut indexed) = (codecs[0].clone(), Indexed::new(bytes, table, codecs, edits));
    indexed.rest = rest;
    let stated = indexed.stated();
    check_stated(stated, Some(length))?;
    let speed = "its edits change its speed, which was not followed, so a player shows other times";
    let warnings =
        choice.notice.into_iter().chain(tracks[chosen].changes_speed.then(|| crate::Warning::content(speed))).collect();
    Ok(Opened { warnings, ..Opened::new(indexed, parameters, stated) })
}

/// The encoder's delay, where Apple's programs put it in a tag and not in an edit list.
fn priming(movie: &[u8]) -> Option<u64> {
    let tags = find(movie, &[b"udta"])?;
    let text = tags.get(memchr::memmem::find(tags, b"iTunSMPB")? + 24..)?;
    let second = text.split(|&byte| byte == b' ').filter(|field| !field.is_empty()).nth(1)?;
    u64::from_str_radix(str::from_utf8(second).ok()?, 16).ok().filter(|&priming| priming < 1 << 14)
}
