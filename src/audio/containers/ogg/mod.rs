//! Ogg, with Vorbis, Opus or FLAC. Each link of a chain is read as a file that is joined on.

mod link;

use super::shared::{Shared, next_packet};
use super::{Choice, Demuxer, Ending, Opened, Packet, check_stated};
use crate::Result;
use crate::audio::bytes::{Bytes, little};
use crate::audio::containers::not_built_in;
use crate::audio::time::{Nanos, nanos};
use link::{HEADER, Link};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::formats::FormatReader;
use symphonia::default::formats::OggReader;

const LONGEST_PAGE: u64 = 65_307;

struct Ogg {
    reader: OggReader<'static>,
    link: Shared<Link>,
    serial: u32,
    rate: u32,
    /// The samples before Opus's first real one, which its timestamps count.
    pre_skip: u32,
    /// The time of the first sound or picture. A recording of a broadcast starts anywhere.
    origin: Option<Nanos>,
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
    let choice = Choice::among(tracks.iter().map(|_| true), wanted)?;
    let (serial, parameters, delay) = tracks.swap_remove(choice.index);
    let (rate, pre_skip) = (parameters.sample_rate.unwrap_or(0), delay.filter(|_| parameters.codec == CODEC_ID_OPUS));
    let mut ogg = Ogg { reader, link, serial, rate, pre_skip: pre_skip.unwrap_or(0), origin: None, ahead: None };
    ogg.ahead = ogg.read()?;
    let origin = ogg.origin.into_iter().chain(ogg.link.get().picture_start).min().unwrap_or(0).max(0);
    ogg.origin = Some(origin);
    let last = memchr::memmem::rfind(&tail, b"OggS").and_then(|start| tail.get(start..start + HEADER));
    let end = last.filter(|page| little(&page[14..18]) == u64::from(serial)).map(|page| little(&page[6..14]));
    check_stated(end.map(|end| nanos(end, rate) - origin), length)?;
    Ok(Opened { warnings: choice.notice.into_iter().collect(), ..Opened::new(ogg, parameters, None) })
}

impl Ogg {
    fn read(&mut self) -> Result<Option<symphonia::core::packet::Packet>> {
        while let Some(packet) = next_packet(&mut self.reader)? {
            if self.origin.is_none() {
                let track = self.reader.tracks().iter().find(|track| track.id == packet.track_id);
                let rate = track.and_then(|track| track.codec_params.as_ref()?.audio()?.sample_rate);
                self.origin = rate.map(|rate| nanos(packet.pts.get(), rate) + nanos(packet.trim_start.get(), rate));
            }
            if packet.track_id == self.serial {
                return Ok(Some(packet));
            }
        }
        Ok(None)
    }
}

impl Demuxer for Ogg {
    fn next(&mut self) -> Result<Option<Packet>> {
        let Some(packet) = self.ahead.take() else { return Ok(None) };
        self.ahead = self.read()?;
        let time =
            nanos(i128::from(packet.pts.get()) - i128::from(self.pre_skip), self.rate) - self.origin.unwrap_or(0);
        let back: Nanos = if self.ahead.is_none() { nanos(packet.trim_end.get(), self.rate) } else { 0 };
        let samples = packet.block_dur().get();
        Ok(Some(Packet { back, ..Packet::new(packet.data.into(), samples).at(time, 0, None) }))
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        let Link { bytes, is_closed, has_next, lost, .. } = self.link.take_back(self.reader);
        let warning = (lost > 0).then(|| {
            crate::Warning::content(format!("{lost} bytes are damaged, and their sound was taken as silence"))
        });
        Ok(Ending { is_cut: !is_closed && !has_next, warning, rest: has_next.then_some(bytes) })
    }
}
