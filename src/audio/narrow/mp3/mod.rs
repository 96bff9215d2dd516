//! MPEG-1 Layer III, by ISO/IEC 11172-3.

mod granule;
mod stereo;
mod synthesis;

use super::bits::Bits;
use crate::audio::containers::mpeg::RESERVOIR;
use granule::{Bands, Granule, KEPT, LINES, Scalefactors};
use synthesis::Synthesis;

const MALFORMED: &str = "an MP3 frame is malformed";

pub struct Decoder {
    /// As the header numbers it.
    rate: usize,
    bands: Bands,
    mix: bool,
    main_data: Vec<u8>,
    channels: [Synthesis; 2],
}

impl Decoder {
    pub fn new(rate: u32, mix: bool) -> Self {
        let rate = usize::from(rate == 48_000);
        Self { rate, bands: Bands::new(rate), mix, main_data: Vec::new(), channels: Default::default() }
    }

    pub fn decode(&mut self, frame: &[u8], planes: &mut Vec<Vec<f32>>) -> Result<(), &'static str> {
        let mut bits = Bits::new(frame);
        let [start, is_unchecked, _, rate, _, mode, joint, _] = [15, 1, 4, 2, 2, 2, 2, 4].map(|count| bits.take(count));
        if start != 0x7ffd || rate != self.rate {
            return Err(MALFORMED);
        }
        let (count, joint) = (if mode == 3 { 1 } else { 2 }, if mode == 1 { joint } else { 0 });
        let (is_mid_side, has_intensity) = (joint & 2 != 0, joint & 1 != 0);
        bits.place += 16 * (1 - is_unchecked);
        let earlier = bits.take(9);
        bits.place += if count == 1 { 5 } else { 3 };
        let shared = [0, 1].map(|channel| if channel < count { bits.take(4) } else { 0 });
        let mut granules = [[Granule::default(); 2]; 2];
        for granule in granules.iter_mut().flat_map(|both| &mut both[..count]) {
            *granule = Granule::read(&mut bits, &self.bands).ok_or(MALFORMED)?;
        }

        self.main_data.drain(..self.main_data.len().saturating_sub(RESERVOIR));
        let first = self.main_data.len().checked_sub(earlier);
        self.main_data.extend_from_slice(frame.get(bits.place / 8..).ok_or(MALFORMED)?);
        planes.resize(if self.mix { 1 } else { count }, Vec::new());
        planes.iter_mut().for_each(Vec::clear);
        let Some(first) = first else {
            // A stream that was cut starts with frames whose bits lay before the cut. Players give silence.
            planes.iter_mut().for_each(|plane| plane.resize(LINES, 0.0));
            return Ok(());
        };
        let (mut bits, mut factors) = (Bits::new(&self.main_data[first..]), [Scalefactors::default(); 2]);
        for (both, shared) in granules.iter().zip([[0; 2], shared]) {
            let are_mixed = self.mix && count == 2 && both[0].block == both[1].block;
            let needs_no_side = are_mixed && is_mid_side && !has_intensity;
            // Intensity stereo starts above the right channel's last line.
            let wanted = [
                KEPT,
                if has_intensity {
                    LINES
                } else if needs_no_side {
                    0
                } else {
                    KEPT
                },
            ];
            let mut lines = [[0.0; LINES]; 2];
            for channel in 0..count {
                let (granule, own) = (&both[channel], &mut lines[channel][..wanted[channel]]);
                granule.decode(&mut bits, shared[channel], &self.bands, &mut factors[channel], own);
            }
            if bits.is_past_the_end() {
                return Err(MALFORMED);
            }
            let positions = has_intensity.then(|| (self.bands.of(both[1].block), &factors[1]));
            stereo::separate(&mut lines, is_mid_side, positions);
            let ([left, right], scale) = (&mut lines, if self.mix { 1.0 / count as f32 } else { 1.0 });
            if are_mixed {
                left[..KEPT].iter_mut().zip(right).for_each(|(left, right)| *left += *right);
            }
            for channel in 0..if are_mixed { 1 } else { count } {
                let (block, synthesis) = (both[channel].block, &mut self.channels[if self.mix { 0 } else { channel }]);
                synthesis.add(&lines[channel], scale, block, self.bands.of(block));
            }
            self.channels.iter_mut().zip(&mut *planes).for_each(|(synthesis, plane)| synthesis.finish(plane));
        }
        Ok(())
    }
}
