//! The frames of Opus that are CELT alone (RFC 6716, section 4.3), as far as 8 kHz. The crate's stages read the bits.

mod frame;
mod synthesis;

use frame::{Energies, Frame};
use synthesis::Synthesis;

pub struct Celt {
    energies: Energies,
    outputs: Vec<Synthesis>,
}

impl Celt {
    /// With one channel or two, whatever the frames have.
    pub fn new(channels: usize) -> Self {
        Self { energies: Energies::default(), outputs: (0..channels).map(|_| Synthesis::default()).collect() }
    }

    /// Whether it decodes this frame of a packet that starts with the byte `mode`. One of under two bytes is a loss.
    pub fn takes(mode: u8, frame: &[u8]) -> bool {
        mode >= 0x80 && (2..=1275).contains(&frame.len())
    }

    /// Appends its samples, interleaved.
    pub fn decode(&mut self, mode: u8, bytes: &[u8], samples: &mut Vec<f32>) {
        let (width, start) = (self.outputs.len(), samples.len());
        let Frame { mut lines, channels, length, is_transient, pitch } = self.energies.read(mode, bytes, width == 1);
        if channels > width {
            let [left, right] = &mut lines;
            left.iter_mut().zip(right).for_each(|(left, right)| *left = (*left + *right) / 2.0);
        }
        samples.resize(start + length * width, 0.0);
        for (number, output) in self.outputs.iter_mut().enumerate() {
            let own = output.next(&lines[number.min(channels - 1)][..length], is_transient, pitch);
            samples[start + number..].iter_mut().step_by(width).zip(own).for_each(|(place, own)| *place = own);
        }
    }
}
