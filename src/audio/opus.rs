//! Opus packets (RFC 6716), with any number of channels (RFC 7845).

use super::bytes::Fields;
use super::narrow::celt::Celt;
use crate::{Error, Result};
use opus_rs::OpusDecoder;
use std::collections::VecDeque;

/// In milliseconds.
const LONGEST_FRAME: usize = 60;
/// The frames that the full decoder hears before it takes over from the narrow one.
const SETTLING: usize = 8;
/// For 3 to 8 channels in Vorbis's order, where each channel of a WAV is found.
const SURROUND: [&[usize]; 6] = [
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

type Damage = &'static str;
const MALFORMED: Damage = "an Opus packet is malformed";

pub struct Opus {
    streams: Vec<Stream>,
    /// For each channel, its stream and its place in that. A silent channel has none.
    channels: Vec<Option<(usize, usize)>>,
    gain: f32,
}

struct Stream {
    decoder: OpusDecoder,
    /// It takes the decoder's place until a frame comes that it cannot read. It keeps the latest ones, as packets.
    narrow: Option<(Celt, VecDeque<Vec<u8>>)>,
    width: usize,
    /// The samples of the longest frame.
    room: usize,
    /// Of the last packet, interleaved.
    samples: Vec<f32>,
}

impl Opus {
    /// Takes the `OpusHead` header. Without one there are one or two channels. A plain pair can be decoded as its `mix`.
    pub fn new(head: Option<&[u8]>, channels: usize, rate: u32, mix: bool) -> Result<Self> {
        let unknown = || Error::Undecodable("its Opus channels are laid out in an unknown way".into());
        let mut head = Fields(head.unwrap_or(&[0; 19]));
        let count = Some(head.skip(9)?.big(1)? as usize).filter(|&count| count > 0).unwrap_or(channels);
        let gain = 10f32.powf(f32::from(head.skip(6)?.little(2)? as i16) / (20.0 * 256.0));
        let family = head.big(1)?;
        let (streams, pairs, mut mapping) = match (family, count) {
            (0, 2) if mix => (1, 0, vec![0]),
            (0, 1 | 2) => (1, count - 1, [0, 1][..count].to_vec()),
            (1 | 2 | 255, _) => (head.big(1)? as usize, head.big(1)? as usize, head.take(count)?.to_vec()),
            _ => return Err(unknown()),
        };
        if streams == 0 || streams > count || pairs > streams {
            return Err(unknown());
        } else if let (1, 3..=8) = (family, count) {
            mapping = SURROUND[count - 3].iter().map(|&channel| mapping[channel]).collect();
        }
        let stream = |index: usize| {
            let width = if index < pairs { 2 } else { 1 };
            let decoder = OpusDecoder::new(rate as i32, width).map_err(|_| unknown())?;
            let narrow = (rate == super::RATE).then(|| (Celt::new(width), VecDeque::new()));
            Ok(Stream { decoder, narrow, width, room: rate as usize * LONGEST_FRAME / 1000, samples: Vec::new() })
        };
        let place = |coded: usize| if coded < 2 * pairs { (coded / 2, coded % 2) } else { (coded - pairs, 0) };
        let channels = mapping.iter().map(|&coded| Some(place(coded.into())).filter(|place| place.0 < streams));
        Ok(Self { streams: (0..streams).map(stream).collect::<Result<_>>()?, channels: channels.collect(), gain })
    }

    pub fn decode(&mut self, mut packet: &[u8], planes: &mut Vec<Vec<f32>>) -> std::result::Result<(), Damage> {
        let last = self.streams.len() - 1;
        for (number, stream) in self.streams.iter_mut().enumerate() {
            let mode = packet.first().ok_or(MALFORMED)? & !3;
            stream.decode(mode, &frames(&mut packet, number < last).ok_or(MALFORMED)?)?;
        }
        let length = self.streams[last].samples.len() / self.streams[last].width;
        planes.resize(self.channels.len(), Vec::new());
        for (plane, &channel) in planes.iter_mut().zip(&self.channels) {
            plane.clear();
            if let Some((Stream { samples, width, .. }, place)) = channel.map(|(at, place)| (&self.streams[at], place))
            {
                plane.extend(samples.chunks_exact(*width).map(|frame| frame[place] * self.gain));
            }
            plane.resize(length, 0.0);
        }
        Ok(())
    }
}

impl Stream {
    /// Frame by frame, since libopus conceals one of a byte or none, and the crate must be told to.
    fn decode(&mut self, mode: u8, frames: &[&[u8]]) -> std::result::Result<(), Damage> {
        self.samples.clear();
        for frame in frames {
            let alone = [&[mode][..], if frame.len() > 1 { frame } else { &[] }].concat();
            if let Some((celt, latest)) = self.narrow.as_mut().filter(|_| Celt::takes(mode, frame)) {
                celt.decode(mode, frame, &mut self.samples);
                latest.drain(..latest.len().saturating_sub(SETTLING - 1));
                latest.push_back(alone);
                continue;
            }
            let start = self.samples.len();
            self.samples.resize(start + self.room * self.width, 0.0);
            let mut length = 0;
            for packet in self.narrow.take().into_iter().flat_map(|(_, latest)| latest).chain([alone]) {
                length = self.decoder.decode(&packet, self.room, &mut self.samples[start..])?;
            }
            self.samples.truncate(start + length * self.width);
        }
        Ok(())
    }
}

/// Takes the frames of a packet, by section 3.2 of RFC 6716. If others follow, it `is_delimited` as in its appendix B.
fn frames<'a>(packet: &mut &'a [u8], is_delimited: bool) -> Option<Vec<&'a [u8]>> {
    let byte = |packet: &mut &[u8]| packet.split_off_first().map(|&byte| usize::from(byte));
    let size =
        |packet: &mut &[u8]| byte(packet).and_then(|low| Some(low + if low >= 252 { 4 * byte(packet)? } else { 0 }));
    let (count, has_sizes, mut is_padded) = match byte(packet)? & 3 {
        0 => (1, false, false),
        code @ (1 | 2) => (2, code == 2, false),
        _ => byte(packet).map(|flags| (flags & 63, flags & 128 != 0, flags & 64 != 0))?,
    };
    let mut padding = 0;
    while is_padded {
        let more = byte(packet)?;
        (padding, is_padded) = (padding + more.min(254), more == 255);
    }
    let stated = if has_sizes { count.checked_sub(1)? } else { 0 };
    let mut sizes: Vec<usize> = (0..stated).map(|_| size(packet)).collect::<Option<_>>()?;
    let rest = match is_delimited {
        true => size(packet)?,
        false => packet.len().checked_sub(padding + sizes.iter().sum::<usize>())?.checked_div(count - stated)?,
    };
    sizes.resize(count, rest);
    let frames = sizes.into_iter().map(|size| packet.split_off(..size)).collect();
    packet.split_off(..padding).and(frames)
}

#[cfg(test)]
mod tests {
    fn frames(mut packet: &[u8]) -> Option<Vec<&[u8]>> {
        super::frames(&mut packet, false)
    }

    #[test]
    fn each_kind_of_packet_is_split_into_its_frames() {
        assert_eq!(frames(b"\x08abc").unwrap(), [b"abc"]);
        assert_eq!(frames(b"\x09abcd").unwrap(), [b"ab", b"cd"]);
        assert_eq!(frames(b"\x0a\x01abc").unwrap(), [&b"a"[..], b"bc"]);
        assert_eq!(frames(b"\x0b\xc3\x02\x00\x01abc..").unwrap(), [&b""[..], b"a", b"bc"]);
        assert_eq!(frames(b"\x0b\x41\x02..").unwrap(), [b""]);
        assert_eq!([&b""[..], b"\x0b\x00", b"\x0a\x05a", b"\x0b\x41\x09"].map(frames), [None, None, None, None]);
    }

    #[test]
    fn a_delimited_packet_leaves_the_next_one() {
        let mut packets = &b"\x08\x01a\x09\x02bcde\x0a\x01\x02fgh\x0b\x42\x02\x01ij..rest"[..];
        let found = [(); 4].map(|()| super::frames(&mut packets, true).unwrap().join(&b' '));
        assert_eq!((found, packets), (["a", "bc de", "f gh", "i j"].map(Vec::from), &b"rest"[..]));
    }
}
