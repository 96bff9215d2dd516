//! What becomes of the samples inside and outside a piece's spans.

use super::wave::WaveFile;
use std::f64::consts::{PI, TAU};
use std::io;
use std::ops::Range;

/// In seconds. It lies outside the spans, and is long enough not to click.
const FADE: f64 = 0.01;
/// The usual tone in hertz, at a level near that of speech.
const BLEEP: (f64, f64) = (1000.0, 0.1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Placing {
    /// The spans follow each other.
    Joined,
    /// They stay where they are, in silence.
    Alone,
    /// All else stays, and they are silent.
    Silenced,
    /// The same with a tone in them.
    Bleeped,
}

/// The samples of each channel, and their places in the recording.
pub struct Packet<'a> {
    pub planes: &'a [Vec<f32>],
    pub range: Range<u64>,
    pub rate: u32,
}

impl Packet<'_> {
    fn at(&self, place: u64) -> impl Iterator<Item = f32> {
        self.planes.iter().map(move |plane| plane[(place - self.range.start) as usize])
    }

    fn copy(&self, range: &Range<u64>, file: &mut WaveFile) -> io::Result<()> {
        file.write((range.start.max(self.range.start)..range.end.min(self.range.end)).flat_map(|place| self.at(place)))
    }
}

impl Placing {
    /// `ranges` are the spans in samples, last first. Those that are done with are taken away.
    pub fn write(self, packet: &Packet, ranges: &mut Vec<Range<u64>>, file: &mut WaveFile) -> io::Result<()> {
        let (Range { start, end }, fade) =
            (packet.range.clone(), if self == Self::Joined { 0 } else { (FADE * f64::from(packet.rate)) as u64 });
        let near: Vec<Range<u64>> = ranges.iter().rev().take_while(|range| range.start < end + fade).cloned().collect();
        while ranges.pop_if(|range| range.end + fade <= end).is_some() {}
        let is_inside = near.iter().any(|range| range.start <= start && end <= range.end);
        match (self, near.is_empty(), is_inside) {
            (Self::Joined, ..) => near.iter().try_for_each(|range| packet.copy(range, file)),
            (Self::Alone, true, _) | (Self::Silenced, _, true) => {
                file.skip(end - start);
                Ok(())
            }
            (Self::Alone, _, true) | (Self::Silenced | Self::Bleeped, true, _) => packet.copy(&packet.range, file),
            _ => file.write((start..end).flat_map(|place| {
                let (gain, tone) = self.mix(place, presence(place, &near, fade), packet.rate);
                // Multiplying would leave the sign of each sample in a zero.
                packet.at(place).map(move |sample| if gain == 0.0 { tone } else { sample * gain + tone })
            })),
        }
    }

    /// The source's gain, and what is added.
    fn mix(self, place: u64, presence: f64, rate: u32) -> (f32, f32) {
        let tone =
            || presence * BLEEP.1 * libm::sin(TAU * BLEEP.0 * (place % u64::from(rate)) as f64 / f64::from(rate));
        match self {
            Self::Joined | Self::Alone => (presence as f32, 0.0),
            Self::Silenced => (1.0 - presence as f32, 0.0),
            Self::Bleeped => (1.0 - presence as f32, tone() as f32),
        }
    }
}

/// 1 inside the ranges, 0 far from them, and half a cosine between.
fn presence(place: u64, ranges: &[Range<u64>], fade: u64) -> f64 {
    match ranges.iter().map(|range| range.start.saturating_sub(place) + (place + 1).saturating_sub(range.end)).min() {
        Some(0) => 1.0,
        Some(distance) if distance < fade => (1.0 + libm::cos(PI * distance as f64 / fade as f64)) / 2.0,
        _ => 0.0,
    }
}
