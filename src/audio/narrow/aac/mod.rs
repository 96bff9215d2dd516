//! AAC-LC with one channel or two, by ISO/IEC 14496-3, subpart 4.

mod channel;
mod layout;
mod mdct;
mod noise;
mod shaping;
mod synthesis;

use super::bits::Bits;
use crate::numeric::simd::vectorised;
use channel::Channel;
use layout::Layout;
use noise::Noise;
use synthesis::Synthesis;

const MALFORMED: &str = "an AAC frame is malformed";
/// The kinds of element.
const SINGLE: usize = 0;
const PAIR: usize = 1;
const DATA: usize = 4;
const FILL: usize = 6;

pub struct Decoder {
    /// The bands of a long window in which noise can be shaped.
    shaped_bands: usize,
    mix: bool,
    channels: Vec<Channel>,
    /// One for each channel, though a mix needs only the first.
    outputs: Vec<Synthesis>,
    noise: Noise,
}

impl Decoder {
    /// None unless `config`, if there is one, says plain AAC-LC with this rate and these channels.
    pub fn new(config: Option<&[u8]>, rate: u32, channels: usize, mix: bool) -> Option<Self> {
        let (index, shaped_bands) = if rate == 44_100 { (4, 42) } else { (3, 40) };
        let plain = (2 << 11 | index << 7 | (channels as u16) << 3).to_be_bytes();
        config.is_none_or(|config| config.starts_with(&plain)).then(|| Self {
            shaped_bands,
            mix,
            channels: (0..channels).map(|_| Channel::default()).collect(),
            outputs: (0..if mix { 1 } else { channels }).map(|_| Synthesis::default()).collect(),
            noise: Noise::default(),
        })
    }

    pub fn decode(&mut self, frame: &[u8], planes: &mut Vec<Vec<f32>>) -> Result<(), &'static str> {
        self.read(&mut Bits::new(frame)).ok_or(MALFORMED)?;
        self.channels.iter_mut().for_each(|channel| channel.shape_noise(self.shaped_bands));
        let scale = if self.mix { 1.0 / self.channels.len() as f32 } else { 1.0 };
        let windows = [0, self.channels.len() - 1].map(|channel| self.channels[channel].window());
        let are_mixed = self.mix && self.channels.len() == 2 && windows[0] == windows[1];
        if let ([left, right], true) = (&mut self.channels[..], are_mixed) {
            left.lines.iter_mut().zip(&right.lines).for_each(|(left, right)| *left += right);
        }
        for (number, channel) in self.channels.iter_mut().enumerate() {
            if number == 0 || !are_mixed {
                self.outputs[if self.mix { 0 } else { number }].add(&channel.lines, scale, windows[number]);
            }
            channel.last_shape = channel.layout.shape;
        }
        planes.resize(self.outputs.len(), Vec::new());
        self.outputs.iter_mut().zip(planes).for_each(|(output, plane)| output.finish(plane));
        Ok(())
    }

    /// Up to the last line that is needed of the last channel.
    fn read(&mut self, bits: &mut Bits) -> Option<()> {
        let mut left = &mut self.channels[..];
        while !left.is_empty() && !bits.is_past_the_end() {
            match (bits.take(3), bits.take(4)) {
                (SINGLE, _) => {
                    let only = left.split_off_first_mut()?;
                    only.read(bits, None, left.is_empty())?;
                    vectorised!(only.scale(only.needs_all_lines(), &mut self.noise));
                }
                (PAIR, _) => {
                    let [first, second] = std::mem::take(&mut left) else { return None };
                    let layout = if bits.flag() { Some(Layout::read(bits)?) } else { None };
                    let bands = layout.as_ref().map_or(0, Layout::all_bands);
                    let (mode, mut marked) = (if layout.is_some() { bits.take(2) } else { 0 }, [false; 128]);
                    marked[..bands].fill_with(|| mode == 2 || (mode == 1 && bits.flag()));
                    first.read(bits, layout, false)?;
                    second.read(bits, layout, !first.needs_all_lines())?;
                    let all = first.needs_all_lines() || second.needs_all_lines();
                    vectorised!(for channel in [&mut *first, second] {
                        channel.scale(all, &mut self.noise);
                    });
                    channel::separate(first, second, &marked[..bands]);
                }
                (DATA, _) => {
                    let (is_aligned, count) = (bits.flag(), bits.take(8));
                    let count = count + if count == 255 { bits.take(8) } else { 0 };
                    bits.place = bits.place.next_multiple_of(if is_aligned { 8 } else { 1 }) + 8 * count;
                }
                (FILL, count) => bits.place += 8 * if count == 15 { 14 + bits.take(8) } else { count },
                _ => return None,
            }
        }
        (!bits.is_past_the_end()).then_some(())
    }
}
