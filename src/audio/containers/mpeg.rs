//! MP3, MP2 and AAC as bare frames, each with its own header. Tags and junk can stand between any two.

use super::{Demuxer, Ending, Kind, Opened, Packet, check_stated, damaged, parameters};
use crate::Result;
use crate::audio::bytes::{Bytes, Fields, big, little};
use crate::audio::check_length;
use crate::audio::time::{Nanos, nanos, seconds};
use symphonia::core::codecs::audio::{AudioCodecId, well_known::*};

/// In kbit/s, for layers 2 and 3 of MPEG-1, and for both of MPEG-2.
const BIT_RATES: [[u32; 14]; 3] = [
    [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
    [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
const AAC_RATES: [u32; 13] =
    [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000, 7_350];
/// The most bytes of earlier frames that a frame of MP3 can begin in.
pub const RESERVOIR: usize = 511;
/// Any bytes can look like one header. So many in a row are believed, and the bytes that hold them.
const RUN: usize = 3;
const RUN_BYTES: usize = RUN << 13;
/// Other containers hold these frames too, but break them up within fewer bytes than this.
const UNBROKEN: usize = 1 << 15;
/// A header like the last one is believed by itself within this many bytes of its place.
const SLIP: u64 = 64;
/// The samples by which an MP3 decoder is late.
const DECODER_DELAY: u64 = 529;
/// Junk at either end of a file is no loss, unless it is more than this.
const MOST_JUNK: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub struct Header {
    /// The codec, the rate and the channels.
    pub form: (AudioCodecId, u32, usize),
    /// Of the frame, and of the part of it that the codec does not take.
    length: usize,
    prefix: usize,
    samples: u64,
}

impl Header {
    pub fn of_mp3(bytes: &[u8]) -> Option<Self> {
        let [0xff, kind @ 0xe0..=0xff, rates, mode] = *bytes.first_chunk()? else { return None };
        let divisor = [Some(4), None, Some(2), Some(1)][usize::from(kind >> 3 & 3)]?;
        let rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / divisor;
        let (codec, table, samples) = match (kind >> 1 & 3, divisor) {
            (2, 1) => (CODEC_ID_MP2, 0, 1152),
            (2, _) => (CODEC_ID_MP2, 2, 1152),
            (1, 1) => (CODEC_ID_MP3, 1, 1152),
            (1, _) => (CODEC_ID_MP3, 2, 576),
            _ => return None,
        };
        let bit_rate = 1000 * BIT_RATES[table].get(usize::from(rates >> 4).checked_sub(1)?)?;
        let length = (samples / 8 * bit_rate / rate) as usize + usize::from(rates >> 1 & 1);
        Some(Self {
            form: (codec, rate, if mode >> 6 == 3 { 1 } else { 2 }),
            length,
            prefix: 0,
            samples: samples.into(),
        })
    }

    fn of_adts(bytes: &[u8]) -> Option<Self> {
        let [0xff, kind, ..] = *bytes.first_chunk::<7>()? else { return None };
        let field = |end: u32, width: u32| (big(&bytes[..7]) >> (56 - end)) as usize & ((1 << width) - 1);
        let (rate, channels, length) = (*AAC_RATES.get(field(22, 4))?, field(26, 3), field(43, 13));
        let prefix = if kind & 1 == 0 { 9 } else { 7 };
        // Channels that the header does not list, and several blocks in a frame, are left to ffmpeg.
        let is_known = kind & 0xf6 == 0xf0 && length > prefix && channels > 0 && field(56, 2) == 0;
        is_known.then_some(Self { form: (CODEC_ID_AAC, rate, channels), length, prefix, samples: 1024 })
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        Self::of_mp3(bytes).or_else(|| Self::of_adts(bytes))
    }
}

/// The ends of the frames of one form that follow one another from the start of `window`.
fn run(window: &[u8]) -> impl Iterator<Item = usize> {
    let first = Header::of(window);
    let next = move |&end: &usize| {
        Some(
            end + Header::of(window.get(end..)?)
                .filter(|header| Some(header.form) == first.map(|first| first.form))?
                .length,
        )
    };
    std::iter::successors(first.map(|first| first.length), next)
}

pub fn starts_here(bytes: &mut Bytes) -> Result<bool> {
    if Header::of(bytes.peek(7)?).is_none() {
        return Ok(false);
    }
    let window = bytes.peek(RUN_BYTES)?;
    Ok(run(window).zip(1..).any(|(end, count)| count == RUN || end == window.len()))
}

pub fn starts_within(window: &[u8]) -> bool {
    let enough = UNBROKEN.min(window.len() / 2);
    let is_start = |start: usize| run(&window[start..]).skip(RUN).any(|end| end >= enough);
    memchr::memchr_iter(0xff, window).any(is_start)
}

/// Of the ID3 or APE tag that starts `head`, which has 32 bytes.
pub fn tag_length(head: &[u8]) -> Option<u64> {
    match *head {
        [b'I', b'D', b'3', 2..=4, _, flags, a @ ..128, b @ ..128, c @ ..128, d @ ..128, ..] => {
            let size = [a, b, c, d].iter().fold(0, |size, &part| size << 7 | u64::from(part));
            Some(size + if flags & 0x10 == 0 { 10 } else { 20 })
        }
        [b'T', b'A', b'G', ..] => Some(128),
        // A header counts what follows it. A footer has nothing more.
        _ if head.starts_with(b"APETAGEX") => {
            Some(32 + if head.get(23)? & 0x20 == 0 { 0 } else { little(&head[12..16]) })
        }
        _ => None,
    }
}

/// Passes tags with the zeros that pad them, and says whether there were any.
pub fn skip_tags(bytes: &mut Bytes) -> Result<bool> {
    let start = bytes.position();
    while let Some(length) = tag_length(bytes.peek(32)?) {
        bytes.skip(length)?;
        while bytes.peek(1)? == [0] && Kind::of(bytes.peek(12)?).is_none() {
            bytes.consume(1);
        }
    }
    Ok(bytes.position() > start)
}

/// What an encoder's first frame says of the others, in samples.
#[derive(Default)]
struct Summary {
    length: Option<u64>,
    delay: u64,
    padding: u64,
}

impl Summary {
    fn of(frame: &[u8], header: Header) -> Result<Option<Self>> {
        let (codec, rate, channels) = header.form;
        let side = [[9, 17], [17, 32]][usize::from(rate >= 32_000)][usize::from(channels > 1)];
        let length = |frames: u64| (frames > 0).then_some(frames * header.samples);
        let named = |at: usize, name: &[u8]| frame.get(at..).and_then(|rest| rest.strip_prefix(name)).map(Fields);
        if let Some(mut fields) = named(36, b"VBRI") {
            return Ok(Some(Self { length: length(fields.skip(10)?.big(4)?), ..Self::default() }));
        }
        let xing = named(4 + side, b"Xing").or(named(4 + side, b"Info")).filter(|_| codec == CODEC_ID_MP3);
        let Some(mut fields) = xing else { return Ok(None) };
        let flags = fields.big(4)?;
        let mut summary = Self { length: length(fields.big(4 * (flags & 1) as usize)?), ..Self::default() };
        let others: usize =
            [(2, 4), (4, 100), (8, 4)].iter().map(|&(flag, size)| size * usize::from(flags & flag != 0)).sum();
        let encoder = fields.0.get(others..others + 24);
        if let Some(encoder) = encoder.filter(|encoder| matches!(&encoder[..4], b"LAME" | b"Lavf" | b"Lavc")) {
            let both = big(&encoder[21..]);
            (summary.delay, summary.padding) =
                ((both >> 12) + DECODER_DELAY, (both & 0xfff).saturating_sub(DECODER_DELAY));
        }
        Ok(Some(summary))
    }
}

struct Mpeg {
    bytes: Bytes,
    /// Of the last frame.
    header: Option<Header>,
    summary: Summary,
    /// So far, in samples and in time.
    samples: u64,
    time: Nanos,
    /// The bytes that were no frames, and the time of the first.
    junk: Option<(u64, Nanos)>,
    is_cut: bool,
}

pub fn open(bytes: Bytes) -> Result<Opened> {
    let mut mpeg = Mpeg::new(bytes);
    let header = mpeg.find_frame()?.ok_or_else(|| damaged("first frame"))?;
    let (codec, rate, channels) = header.form;
    if let Some(summary) = Summary::of(mpeg.bytes.peek(header.length)?, header)? {
        mpeg.summary = summary;
        mpeg.bytes.consume(header.length);
    }
    let Summary { length, delay, padding } = mpeg.summary;
    let stated = length.map(|length| nanos(length.saturating_sub(delay + padding), rate));
    check_stated(stated, mpeg.bytes.length())?;

    // A length that is guessed from the size can only say that the frames are worth counting first.
    let frames = mpeg.bytes.length().unwrap_or(0) / header.length as u64;
    if length.is_none() && check_length(nanos(frames * header.samples, rate)).is_err() {
        let (start, mut counted) = (mpeg.bytes.position(), Mpeg::new(mpeg.bytes));
        while counted.next()?.is_some() {
            check_length(counted.time)?;
        }
        counted.bytes.go_to(start)?;
        mpeg.bytes = counted.bytes;
    }
    Ok(Opened::new(mpeg, parameters(codec, rate, channels as u64), stated))
}

impl Mpeg {
    fn new(bytes: Bytes) -> Self {
        Self { bytes, header: None, summary: Summary::default(), samples: 0, time: 0, junk: None, is_cut: false }
    }

    /// Goes to the next whole frame, which it leaves unread.
    fn find_frame(&mut self) -> Result<Option<Header>> {
        let mut junk = 0;
        let found = loop {
            let head = self.bytes.peek(12)?;
            if head.is_empty() || Kind::of(head).is_some_and(|kind| junk == 0 && kind != Kind::Mp4) {
                break None;
            } else if let Some(header) = Header::of(head) {
                let is_expected = junk < SLIP && self.header.is_some_and(|last| last.form == header.form);
                if is_expected || starts_here(&mut self.bytes)? {
                    self.is_cut = self.bytes.peek(header.length)?.len() < header.length;
                    break Some(header).filter(|_| !self.is_cut);
                }
            }
            if !skip_tags(&mut self.bytes)? {
                // Zeros are padding at the ends of a file, and a hole inside it.
                junk += u64::from(self.bytes.next(1)? != [0] || self.header.is_some() && junk < MOST_JUNK);
            }
        };
        if junk > if found.is_some() && self.header.is_some() { 0 } else { 2 * MOST_JUNK } {
            self.junk.get_or_insert((0, self.time)).0 += junk;
        }
        Ok(found)
    }

    /// Whether no more than this many frames follow.
    fn ends_within(&mut self, frames: u64) -> Result<bool> {
        let window = self.bytes.peek(RUN_BYTES)?;
        let end = run(window).take(frames as usize).last().unwrap_or(0);
        let rest = window.get(end..).unwrap_or_default();
        let rest = if rest.starts_with(b"TAG") { rest.get(128..).unwrap_or_default() } else { rest };
        Ok(Header::of(rest).is_none() && !rest.starts_with(b"ID3"))
    }
}

impl Demuxer for Mpeg {
    fn next(&mut self) -> Result<Option<Packet>> {
        let Some(header) = self.find_frame()? else { return Ok(None) };
        let (codec, rate, channels) = header.form;
        self.bytes.consume(header.prefix);
        let mut packet = Packet::new(self.bytes.next(header.length - header.prefix)?, header.samples);
        if self.header.replace(header).is_some_and(|last| last.form != header.form) {
            packet.parameters = Some(Box::new(parameters(codec, rate, channels as u64)));
        }
        let Summary { length, delay, padding } = self.summary;
        packet.front = nanos(delay.saturating_sub(self.samples), rate);
        (self.samples, self.time) = (self.samples + header.samples, self.time + nanos(header.samples, rate));
        // A player drops the padding only at the very end, and not where another file is joined on.
        if let Some(left) = length.and_then(|length| length.checked_sub(self.samples)).filter(|&left| left < padding)
            && self.ends_within(left / header.samples)?
        {
            packet.back = nanos(padding - left, rate);
        }
        Ok(Some(packet))
    }

    fn finish(mut self: Box<Self>) -> Result<Ending> {
        // Some encoders count the summary's own frame.
        let is_short = self.summary.length > Some(self.samples + 2 * self.header.map_or(0, |header| header.samples));
        let warning = self.junk.map(|(count, time)| {
            crate::Warning::content(format!(
                "{count} bytes from {:.2} s on are no audio, and were skipped as a player does",
                seconds(time)
            ))
        });
        let is_joined = Kind::of(self.bytes.peek(12)?).is_some();
        Ok(Ending { is_cut: self.is_cut || is_short, warning, rest: is_joined.then_some(self.bytes) })
    }
}
