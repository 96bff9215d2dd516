//! HE-AAC whose headers say AAC-LC at half the rate. Only a fill element at the end of each frame has the upper octave.

use super::{Demuxer, Ending, Opened, Packet};
use crate::{Error, Result};
use std::collections::VecDeque;
use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;

/// The frames that are looked at. By chance, one in sixty of plain AAC ends like one with that element.
const FRAMES: usize = 8;
/// The fastest core that is doubled, and the slowest that has all the band which analysis needs.
const FASTEST_CORE: u32 = 24_000;
const ENOUGH: u32 = 16_000;

/// Refuses such a stream, so that it goes to ffmpeg, unless its core will do for `analysis`.
pub fn checked_for_sbr(mut opened: Opened, analysis: bool) -> Result<Opened> {
    let rate = opened.parameters.sample_rate.unwrap_or(0);
    if opened.parameters.codec != CODEC_ID_AAC || rate > FASTEST_CORE || (analysis && rate >= ENOUGH) {
        return Ok(opened);
    }
    let first: VecDeque<Packet> =
        (0..FRAMES).map_while(|_| opened.demuxer.next().transpose()).collect::<Result<_>>()?;
    if 2 * first.iter().filter(|packet| has_sbr(&packet.data)).count() > FRAMES {
        return Err(Error::Undecodable("its HE-AAC is not built in".into()));
    }
    Ok(Opened { demuxer: Box::new(Replay { has_ended: first.len() < FRAMES, first, rest: opened.demuxer }), ..opened })
}

/// It reads back from the element that ends the frame, past any that only pad it (ISO/IEC 14496-3, table 4.11).
fn has_sbr(frame: &[u8]) -> bool {
    let bits = |start: usize, count: usize| {
        (start..start + count).fold(0, |all, at| all << 1 | usize::from(frame[at / 8] >> (7 - at % 8) & 1))
    };
    // The start and the type of each fill element that could end here.
    let fills = |end: usize| {
        (1..270usize).filter_map(move |bytes| {
            let (length, header) =
                if bytes < 15 { (7, 0b110_0000 | bytes) } else { (15, 0b110_1111 << 8 | (bytes - 14)) };
            let start = end.checked_sub(8 * bytes + length)?;
            (bits(start, length) == header).then(|| (start, bits(start + length, 4)))
        })
    };
    let is_sbr = |kind: usize| matches!(kind, 0b1101 | 0b1110);
    let end = (0..8 * frame.len()).rfind(|&at| bits(at, 1) == 1).and_then(|last| last.checked_sub(2));
    end.into_iter()
        .flat_map(fills)
        .any(|(start, kind)| is_sbr(kind) || (kind <= 1 && fills(start).any(|own| is_sbr(own.1))))
}

struct Replay {
    first: VecDeque<Packet>,
    rest: Box<dyn Demuxer>,
    has_ended: bool,
}

impl Demuxer for Replay {
    fn next(&mut self) -> Result<Option<Packet>> {
        match self.first.pop_front() {
            None if !self.has_ended => self.rest.next(),
            packet => Ok(packet),
        }
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        self.rest.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_element_is_found_at_any_bit_and_behind_padding() {
        let frame = |bits: String| {
            let bits = format!("{bits}111{}", "0".repeat(7));
            Vec::from_iter(
                bits.as_bytes().chunks_exact(8).map(|byte| byte.iter().fold(0, |all, bit| all << 1 | bit & 1)),
            )
        };
        let (sbr, padding) = (format!("11000101101{}", "0".repeat(12)), format!("11000010000{}", "0".repeat(4)));
        for sound in (40..48).map(|length| "01".repeat(24)[..length].to_owned()) {
            let found =
                [&*sbr, &(sbr.clone() + &padding), &padding, ""].map(|end| has_sbr(&frame(sound.clone() + end)));
            assert_eq!(found, [true, true, false, false]);
        }
    }
}
