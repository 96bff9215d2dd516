//! Matroska and WebM, read from front to back.
//!
//! The elements are taken as they come, without a tree, so it does not matter that a browser or a recorder that died
//! wrote no sizes and no index. After damage, the reading goes on at the next cluster.

mod ebml;
mod track;

use super::{Choice, Demuxer, Ending, Opened, Packet, check_stated, damaged};
use crate::Result;
use crate::audio::bytes::{Bytes, big};
use crate::audio::time::{MILLISECOND, Nanos};
use std::collections::VecDeque;
use track::Track;

const FILE: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const INFO: u64 = 0x1549_a966;
const SCALE: u64 = 0x2a_d7b1;
const DURATION: u64 = 0x4489;
const TRACKS: u64 = 0x1654_ae6b;
const CLUSTER: u64 = 0x1f43_b675;
const TIMESTAMP: u64 = 0xe7;
const SIMPLE_BLOCK: u64 = 0xa3;
const GROUP: u64 = 0xa0;
const BLOCK: u64 = 0xa1;
const PADDING: u64 = 0x75a2;
/// All else that a segment, a cluster or a group can hold. Any other id is damage.
const SKIPPED: [u64; 19] = [
    0x114d_9b74,
    0x1c53_bb6b,
    0x1941_a469,
    0x1043_a770,
    0x1254_c367,
    0xec,
    0xbf,
    0xa7,
    0xab,
    0xaf,
    0x5854,
    0xa2,
    0x75a1,
    0x9b,
    0xfa,
    0xfb,
    0xfd,
    0xa4,
    0x8e,
];
/// Of an element that is read into memory.
const LARGEST: u64 = 1 << 24;

struct Matroska {
    bytes: Bytes,
    /// The bodies of these two elements.
    info: Option<Vec<u8>>,
    tracks: Option<Vec<u8>>,
    stream: Stream,
    /// The nanoseconds of a tick, and the current cluster's time in ticks.
    scale: Nanos,
    cluster_time: Option<Nanos>,
    /// Where these end, if they say so.
    segment_end: Option<u64>,
    cluster_end: Option<u64>,
    group_end: u64,
    /// Whether the group's block was ours.
    is_ours: bool,
    /// The time of the first sound or picture, and of our first block.
    origin: Option<Nanos>,
    first: Option<Nanos>,
    packets: VecDeque<Packet>,
    is_lost: bool,
    /// None while there is more.
    end: Option<End>,
}

/// The track that is read.
#[derive(Default)]
struct Stream {
    number: u64,
    delay: Nanos,
    stripped: Vec<u8>,
    /// The tracks that can start the clock.
    timed: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Whole,
    Cut,
    Joined,
}

/// Times count from `origin`, or else from the first sound or picture.
pub fn open(bytes: Bytes, wanted: Option<usize>, origin: Option<Nanos>) -> Result<Opened> {
    let mut file = Matroska {
        bytes,
        info: None,
        tracks: None,
        stream: Stream::default(),
        scale: MILLISECOND,
        cluster_time: None,
        segment_end: None,
        cluster_end: None,
        group_end: 0,
        is_ours: false,
        origin,
        first: None,
        packets: VecDeque::new(),
        is_lost: false,
        end: None,
    };
    while file.cluster_time.is_none() && file.end.is_none() {
        file.step()?;
    }
    let (info, tracks) = file.info.clone().zip(file.tracks.clone()).ok_or_else(|| damaged("header"))?;
    let sounds: Vec<Track> = Track::all(&tracks).filter(|track| track.is_sound()).collect();
    let choice = Choice::among(sounds.iter().map(|track| track.is_default()), wanted)?;
    let (track, timed) =
        (sounds[choice.index], Track::all(&tracks).filter(|track| track.is_sound() || track.is_picture()));
    let (parameters, timed) = (track.parameters()?, timed.map(Track::number).collect());
    file.stream = Stream { number: track.number(), delay: track.delay(), stripped: track.stripped()?, timed };
    file.scale =
        ebml::find(&info, &[SCALE]).map(big).filter(|&scale| scale >> 40 == 0).map_or(MILLISECOND, Nanos::from);

    file.fill()?;
    let duration = ebml::find(&info, &[DURATION]).map(|ticks| (ebml::float(ticks) * file.scale as f64) as i64);
    let stated = duration.map(|duration| Nanos::from(duration) - file.origin.unwrap_or(0));
    check_stated(stated, file.bytes.length())?;
    Ok(Opened { warnings: choice.notice.into_iter().collect(), ..Opened::new(file, parameters, stated) })
}

impl Matroska {
    /// Reads until there is a packet. Its padding comes after it in its group.
    fn fill(&mut self) -> Result<()> {
        while self.end.is_none() && (self.packets.is_empty() || self.bytes.position() < self.group_end) {
            self.step()?;
        }
        Ok(())
    }

    /// Reads one element, or enters it.
    fn step(&mut self) -> Result<()> {
        let (position, window) = (self.bytes.position(), self.bytes.peek(12)?);
        if window.is_empty() {
            self.end =
                Some(if self.segment_end.max(self.cluster_end) > Some(position) { End::Cut } else { End::Whole });
            return Ok(());
        }
        let mut rest = window;
        let Some((id, size)) = ebml::head(&mut rest) else { return self.find_cluster() };
        let header = window.len() - rest.len();
        let end = size.map(|size| position + header as u64 + size);
        let overruns = self.cluster_end.is_some_and(|cluster_end| position < cluster_end && end > Some(cluster_end));
        let is_known =
            [FILE, INFO, TRACKS, TIMESTAMP, SIMPLE_BLOCK, BLOCK, PADDING].contains(&id) || SKIPPED.contains(&id);
        match (id, size) {
            (FILE, _) if self.tracks.is_some() => self.end = Some(End::Joined),
            (SEGMENT, _) => self.segment_end = end,
            (CLUSTER, _) => (self.cluster_end, self.cluster_time, self.group_end) = (end, None, 0),
            (GROUP, Some(..LARGEST)) if !overruns => (self.group_end, self.is_ours) = (end.unwrap_or(0), false),
            (_, Some(size)) if is_known && !overruns => {
                self.bytes.consume(header);
                self.read(id, size)?;
                let is_whole = self.bytes.skip(size)?;
                self.end = (!is_whole).then_some(End::Cut);
                return Ok(());
            }
            _ => return self.find_cluster(),
        }
        self.bytes.consume(if self.end.is_none() { header } else { 0 });
        Ok(())
    }

    /// Takes what we need from an element's body, and leaves that unread.
    fn read(&mut self, id: u64, size: u64) -> Result<()> {
        let size = size.min(LARGEST) as usize;
        match id {
            INFO if self.info.is_none() => self.info = Some(self.bytes.peek(size)?.to_vec()),
            TRACKS if self.tracks.is_none() => self.tracks = Some(self.bytes.peek(size)?.to_vec()),
            TIMESTAMP => self.cluster_time = Some(big(self.bytes.peek(size.min(8))?).into()),
            SIMPLE_BLOCK | BLOCK => self.read_block(size)?,
            PADDING if self.is_ours => {
                let body = self.bytes.peek(size.min(8))?;
                if let (Some(packet), Some(..128)) = (self.packets.back_mut(), body.first()) {
                    packet.back = big(body).into();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_block(&mut self, size: usize) -> Result<()> {
        let mut head = self.bytes.peek(size.min(10))?;
        let (length, number) = (head.len(), ebml::varying(&mut head).map_or(0, |(number, _)| number));
        let (Some(step), Some(cluster_time)) = (head.first_chunk(), self.cluster_time) else { return Ok(()) };
        let (time, flags) =
            ((cluster_time + Nanos::from(i16::from_be_bytes(*step))) * self.scale, length - head.len() + 2);
        if self.first.is_none() && self.stream.timed.contains(&number) {
            self.origin = Some(self.origin.map_or(time, |origin| origin.min(time)));
        }
        self.is_ours = number == self.stream.number;
        if !self.is_ours {
            return Ok(());
        }
        let block = self.bytes.peek(size)?;
        let Some(frames) = ebml::frames(&block[flags..]).filter(|_| block.len() == size) else {
            self.is_lost = true;
            return Ok(());
        };
        let (origin, first) = (self.origin.unwrap_or(0), *self.first.get_or_insert(time));
        for (index, frame) in frames.into_iter().enumerate() {
            let mut packet = Packet::new([&self.stream.stripped, frame].concat(), 0);
            // The other frames of a block have no time of their own.
            if index == 0 {
                // A time before the first is a clock that starts again, and not the encoder's delay.
                packet = packet.at(time - self.stream.delay - origin, first.min(time) - origin, None);
                packet.follows_loss = std::mem::take(&mut self.is_lost);
            }
            self.packets.push_back(packet);
        }
        Ok(())
    }

    /// Passes damage.
    fn find_cluster(&mut self) -> Result<()> {
        let is_inside = self.segment_end.is_none_or(|end| self.bytes.position() < end);
        (self.is_lost, self.cluster_end, self.cluster_time, self.group_end) = (true, None, None, 0);
        loop {
            self.bytes.consume(1);
            match self.bytes.peek(4)? {
                [] => break self.end = Some(if is_inside { End::Cut } else { End::Whole }),
                id if [CLUSTER, FILE].contains(&big(id)) => break,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Demuxer for Matroska {
    fn next(&mut self) -> Result<Option<Packet>> {
        self.fill()?;
        Ok(self.packets.pop_front())
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        let rest = (self.end == Some(End::Joined)).then_some(self.bytes);
        Ok(Ending { is_cut: self.end == Some(End::Cut), warning: None, rest })
    }
}
