//! The frames of Opus that are CELT alone (RFC 6716, section 4.3), as far as 8 kHz. Their samples are the crate's at
//! 16 kHz, to the bit, and its stages do the work that all bands need.

mod angle;
mod band;
mod frame;
mod pulses;
mod shapes;
mod synthesis;

use frame::{Frame, Frames};
use synthesis::Synthesis;

pub struct Celt {
    frames: Frames,
    outputs: Vec<Synthesis>,
}

impl Celt {
    /// With one channel or two, whatever the frames have.
    pub fn new(channels: usize) -> Self {
        Self { frames: Frames::default(), outputs: (0..channels).map(|_| Synthesis::default()).collect() }
    }

    /// Whether it decodes this frame of a packet that starts with the byte `mode`. It leaves a loss, which has under two
    /// bytes, and frames of under 10 ms, which are rare and have rules of their own.
    pub fn takes(mode: u8, frame: &[u8]) -> bool {
        mode & 0x90 == 0x90 && (2..=1275).contains(&frame.len())
    }

    /// Appends its samples, interleaved.
    pub fn decode(&mut self, mode: u8, bytes: &[u8], samples: &mut Vec<f32>) {
        let (width, start) = (self.outputs.len(), samples.len());
        let Frame { lines, channels, length, is_transient, pitch } = self.frames.read(mode, bytes);
        if *channels > width {
            let [left, right] = lines;
            left[..*length / 3].iter_mut().zip(right).for_each(|(left, right)| *left = (*left + *right) / 2.0);
        }
        samples.resize(start + *length / 3 * width, 0.0);
        for (number, output) in self.outputs.iter_mut().enumerate() {
            let places = samples[start + number..].iter_mut().step_by(width);
            output.next(&lines[number.min(*channels - 1)][..*length], *is_transient, *pitch, places);
        }
    }
}
