//! The shapes of a frame's bands, in turn. The upper ones are only passed over, which the crate cannot do.

use super::band::{BIT, Band, Part, Reader};
use super::pulses::{BANDS, CODEBOOKS};
use opus_rs::bands::SPREAD_AGGRESSIVE;
use opus_rs::modes::{EBAND_5MS, default_mode};
use opus_rs::range_coder::RangeCoder;
use std::ops::Range;

/// In a channel of the longest frame.
pub const LINES: usize = 800;

/// What a frame says before its shapes.
pub struct Allocation<'a> {
    pub channels: usize,
    /// The frame's length is 2.5 ms, doubled so many times.
    pub doublings: usize,
    pub is_transient: bool,
    /// For each band, how it trades resolution in time against that in frequency.
    pub resolutions: &'a [i32],
    pub spread: i32,
    /// For each band before `coded`, and the bits that none was given. Reading ends by `total`.
    pub budgets: &'a [i32],
    pub coded: usize,
    pub balance: i32,
    pub total: i32,
    /// From this band on two channels have one shape. Before it they are coded apart, if they are `dual`.
    pub intensity: usize,
    pub dual: bool,
}

pub struct Shapes {
    pub lines: [[f32; LINES]; 2],
    /// For each band and then each channel, a bit for each block that is not empty.
    pub filled: [u32; 2 * BANDS],
    /// What later bands are filled from, with a mean square of 1.
    sources: [[f32; LINES]; 2],
}

impl Default for Shapes {
    fn default() -> Self {
        Self { lines: [[0.0; LINES]; 2], filled: [0; 2 * BANDS], sources: [[0.0; LINES]; 2] }
    }
}

impl Allocation<'_> {
    pub fn lines(&self, band: usize) -> Range<usize> {
        (EBAND_5MS[band] as usize) << self.doublings..(EBAND_5MS[band + 1] as usize) << self.doublings
    }

    /// A share of what earlier bands have left is added to its own.
    fn bits(&self, band: usize, balance: i32, used: i32) -> i32 {
        let sharing = self.coded.saturating_sub(band).min(3) as i32;
        let bits = |share: i32| (self.budgets[band] + share).min(self.total - used).clamp(0, 16_383);
        balance.checked_div(sharing).map_or(0, bits)
    }
}

impl Shapes {
    /// Works out the lines of the first bands, which are `wanted`. It gives the next `seed` for noise.
    pub fn read(&mut self, coder: &mut RangeCoder, frame: &Allocation, wanted: usize, seed: u32) -> u32 {
        let &Allocation { channels, spread, intensity, .. } = frame;
        let (mut due, blocks) =
            (coder.tell_frac() + frame.balance, 1 << (frame.doublings * usize::from(frame.is_transient)));
        let mut reader = Reader { coder, codebooks: &CODEBOOKS, spread, seed, band: Band::default() };
        // Bands are filled from below `top`, which is the end of the last one that had over a bit for each line.
        let mut top = 0;
        for band in 0..wanted.max(frame.coded) {
            let (used, own, resolution) = (reader.coder.tell_frac(), frame.lines(band), frame.resolutions[band]);
            let (is_wanted, is_intensity) = (band < wanted, band >= intensity);
            let (log_width, left) = (default_mode().log_n[band].into(), frame.total - used - 1);
            reader.band = Band { number: band, log_width, is_wanted, resolution, is_intensity, left };
            let bits = frame.bits(band, due - used, used);
            due += frame.budgets[band];

            let is_folded = top > 0 && is_wanted && (spread != SPREAD_AGGRESSIVE || blocks > 1 || resolution < 0);
            let source = is_folded.then(|| top.max(own.len()) - own.len()..top.max(own.len()));
            let fills = source.clone().map_or([(1 << blocks) - 1; 2], |source| self.filled_in(frame, band, source));
            let [left, right] = self.lines.each_mut().map(|lines| &mut lines[own.clone()]);
            let [first, second] = self.sources.each_mut().map(|lines| lines[..own.end].split_at_mut(own.start));
            if frame.dual && band == intensity {
                first.0.iter_mut().zip(&*second.0).for_each(|(first, second)| *first = 0.5 * (*first + second));
            }
            let part = |channel: usize, bits| {
                let source = source.clone().map(|source| &[&*first.0, second.0][channel][source]);
                Part { bits, blocks, fill: fills[channel], source, doublings: frame.doublings as i32, gain: 1.0 }
            };
            let filled = if channels == 1 {
                [reader.single(left, part(0, bits), first.1); 2]
            } else if frame.dual && !is_intensity {
                [reader.single(left, part(0, bits / 2), first.1), reader.single(right, part(1, bits / 2), second.1)]
            } else {
                [reader.pair([left, right], Part { fill: fills[0] | fills[1], ..part(0, bits) }, first.1); 2]
            };
            self.filled[band * channels..][..channels].copy_from_slice(&filled[..channels]);
            if band == 0 || bits > BIT * own.len() as i32 {
                top = own.end;
            }
        }
        reader.seed
    }

    /// For each channel, the blocks that are not empty in these `lines`, which lie below `band`.
    fn filled_in(&self, frame: &Allocation, band: usize, lines: Range<usize>) -> [u32; 2] {
        let lower = (0..band).rev().take_while(|&band| frame.lines(band).end > lines.start);
        let own =
            lower.filter(|&band| frame.lines(band).start < lines.end).map(|band| &self.filled[band * frame.channels..]);
        own.fold([0; 2], |[one, other], own| [one | own[0], other | own[frame.channels - 1]])
    }
}
