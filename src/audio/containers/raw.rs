//! Samples without a header: 16 bits, little-endian, mono.

use super::blocks::Blocks;
use super::packet::{Number, pcm};
use super::{Demuxer, Ending, Kind, Opened, Packet};
use crate::audio::bytes::Bytes;
use crate::{Error, Result};

/// The bytes of sound from which their form is judged.
const JUDGED: usize = 16_000;

pub fn open(mut bytes: Bytes, rate: u32) -> Result<Opened> {
    let head = bytes.peek(12)?;
    if Kind::of(head).is_some() || head.starts_with(b"ID3") {
        return Err(Error::unusable("it has a header, so it is not raw samples", "give no rate"));
    }
    let mut parameters = pcm(Number::Signed, 2, true, rate, 1)?;
    let blocks = Blocks::new(bytes, 2, 1, None, &mut parameters)?;
    Ok(Opened { may_be_empty: true, ..Opened::new(Raw { blocks, sound: Vec::new(), read: 0 }, parameters, None) })
}

struct Raw {
    blocks: Blocks,
    /// The first words of four bytes that are not zero, and the bytes so far.
    sound: Vec<u8>,
    read: usize,
}

/// What these bytes are, if they are plainly not what we take them for.
fn other_form(bytes: &[u8]) -> Option<&'static str> {
    let words: Vec<[u8; 4]> = bytes.as_chunks().0.iter().copied().filter(|word| *word != [0; 4]).collect();
    let mean = |of: &dyn Fn([u8; 4]) -> f64| words.iter().map(|&word| of(word)).sum::<f64>() / words.len() as f64;
    let halves = |[a, b, c, d]: [u8; 4]| [[a, b], [c, d]].map(|half| f64::from(i16::from_le_bytes(half)));
    let step = |word: [u8; 4]| (halves(word)[0] - halves(word)[1]).abs();
    let [low, high] = [0, 1].map(|half| mean(&|word| halves(word)[half].abs()));
    if mean(&|word| (1e-9..2.0).contains(&f32::from_le_bytes(word).abs()).into()) > 0.95 {
        Some("32-bit floats")
    } else if low > 8.0 * high || high > 8.0 * low {
        Some("32-bit numbers, or two channels")
    } else {
        (mean(&step) > 8.0 * mean(&|[a, b, c, d]| step([b, a, d, c]))).then_some("big-endian")
    }
}

impl Demuxer for Raw {
    fn next(&mut self) -> Result<Option<Packet>> {
        let packet = self.blocks.next()?;
        let data = packet.as_ref().map_or(&[][..], |packet| &packet.data);
        if self.sound.len() < JUDGED && (!self.sound.is_empty() || data.iter().any(|&byte| byte != 0)) {
            self.sound.resize(self.sound.len().max(self.read % 4), 0);
            self.sound.extend(data);
            if let Some(form) = (self.sound.len() >= JUDGED).then(|| other_form(&self.sound)).flatten() {
                let remedy = "send 16-bit little-endian mono, or WAV without a rate";
                return Err(Error::unusable(format!("its samples seem to be {form}"), remedy));
            }
        }
        self.read = (self.read + data.len()) % 4;
        Ok(packet)
    }

    fn finish(self: Box<Self>) -> Result<Ending> {
        Box::new(self.blocks).finish()
    }
}
