//! From a frame's bytes to its lines under 8 kHz.

use super::band::BIT;
use super::pulses::BANDS;
use super::shapes::{Allocation, LINES, Shapes};
use super::synthesis::{LONGEST, OVERLAP, Pitch};
use opus_rs::bands::{SPREAD_NORMAL, anti_collapse};
use opus_rs::modes::{E_MEANS, EBAND_5MS, SPREAD_ICDF, TAPSET_ICDF, TF_SELECT_TABLE, TRIM_ICDF, default_mode};
use opus_rs::quant_bands::{unquant_coarse_energy, unquant_energy_finalise, unquant_fine_energy};
use opus_rs::range_coder::RangeCoder;
use opus_rs::rate::clt_compute_allocation;

/// The bands under 8 kHz.
const KEPT: usize = 17;
/// The bands that each bandwidth codes.
const CODED: [usize; 4] = [13, 17, 19, 21];

/// In octaves of amplitude, for each band of the first channel and then of the second.
type Levels = [f32; 2 * BANDS];
const SILENT: f32 = -28.0;

pub struct Frame {
    pub lines: [[f32; LONGEST]; 2],
    pub channels: usize,
    pub length: usize,
    /// Its lines are then those of the shortest transforms, interleaved.
    pub is_transient: bool,
    pub pitch: Pitch,
}

/// The last frame, and what it leaves for the next.
pub struct Frames {
    frame: Frame,
    shapes: Shapes,
    last: Levels,
    /// Of the last two frames without a transient.
    steady: [Levels; 2],
    seed: u32,
}

impl Default for Frames {
    fn default() -> Self {
        let (lines, shapes) = ([[0.0; LONGEST]; 2], Shapes::default());
        let frame = Frame { lines, channels: 1, length: LONGEST, is_transient: false, pitch: Pitch::NONE };
        Self { frame, shapes, last: [0.0; 2 * BANDS], steady: [[SILENT; 2 * BANDS]; 2], seed: 0 }
    }
}

/// A symbol that the frame has no room for takes its usual value.
struct Symbols {
    coder: RangeCoder,
    bits: i32,
    channels: usize,
    /// The length is 2.5 ms, doubled so many times.
    doublings: usize,
    bands: usize,
}

impl Symbols {
    fn has(&self, bits: u32) -> bool {
        self.coder.tell() + bits as i32 <= self.bits
    }

    /// It is set once in 2 to the power `rarity`.
    fn flag(&mut self, rarity: u32) -> bool {
        self.has(rarity) && self.coder.decode_bit_logp(rarity)
    }

    fn pitch(&mut self) -> Pitch {
        if !(self.has(16) && self.flag(1)) {
            return Pitch::NONE;
        }
        let octave = self.coder.dec_uint(6);
        let period = ((16 << octave) + self.coder.dec_bits(4 + octave) - 1) as usize;
        let gain = 3.0 * (self.coder.dec_bits(3) + 1) as f32 / 32.0;
        Pitch { period, gain, taps: if self.has(2) { self.coder.decode_icdf(&TAPSET_ICDF, 2) as usize } else { 0 } }
    }

    /// For each band, how it trades resolution in time against that in frequency.
    fn resolutions(&mut self, is_transient: bool) -> [i32; BANDS] {
        let (table, rarities) = (&TF_SELECT_TABLE[self.doublings], if is_transient { [2, 4] } else { [4, 5] });
        let (table, may_choose) = (&table[4 * usize::from(is_transient)..], self.has(rarities[0] + 1));
        let (mut changes, mut is_changed) = ([false; BANDS], false);
        for (band, change) in changes[..self.bands].iter_mut().enumerate() {
            let rarity = rarities[band.min(1)];
            is_changed ^= self.has(rarity + u32::from(may_choose)) && self.flag(rarity);
            *change = is_changed;
        }
        let any = usize::from(changes.contains(&true));
        let choice = may_choose && table[any] != table[2 + any] && self.coder.decode_bit_logp(1);
        changes.map(|change| table[2 * usize::from(choice) + usize::from(change)].into())
    }

    fn width(&self, band: usize) -> i32 {
        (i32::from(EBAND_5MS[band + 1] - EBAND_5MS[band]) << self.doublings) * self.channels as i32
    }

    /// The most that each band can use.
    fn caps(&self) -> [i32; BANDS] {
        let caps = &default_mode().cache.caps[BANDS * (2 * self.doublings + self.channels - 1)..];
        std::array::from_fn(|band| (i32::from(caps[band]) + 64) * self.width(band) / 4)
    }

    /// What each band gets beyond its share, and the tilt of the shares.
    fn boosts(&mut self, caps: &[i32; BANDS]) -> ([i32; BANDS], i32) {
        let (mut boosts, mut left, mut first_rarity) = ([0; BANDS], BIT * self.bits, 6);
        for (band, boost) in boosts[..self.bands].iter_mut().enumerate() {
            let (step, mut rarity) = (self.width(band).max(6 * BIT).min(BIT * self.width(band)), first_rarity);
            while self.coder.tell_frac() + BIT * rarity < left
                && *boost < caps[band]
                && self.coder.decode_bit_logp(rarity as u32)
            {
                (*boost, left, rarity) = (*boost + step, left - step, 1);
            }
            first_rarity = (first_rarity - i32::from(*boost > 0)).max(2);
        }
        (boosts, if self.coder.tell_frac() + 6 * BIT <= left { self.coder.decode_icdf(&TRIM_ICDF, 7) } else { 5 })
    }
}

impl Frames {
    pub fn read(&mut self, mode: u8, bytes: &[u8]) -> &mut Frame {
        let [bandwidth, doublings, channels] = [mode >> 5 & 3, mode >> 3 & 3, 1 + (mode >> 2 & 1)].map(usize::from);
        let (coder, bits) = (RangeCoder::new_decoder(bytes), 8 * bytes.len() as i32);
        let mut symbols = Symbols { coder, bits, channels, doublings, bands: CODED[bandwidth] };
        let frame = &mut self.frame;
        (frame.channels, frame.length, frame.is_transient, frame.pitch) =
            (channels, OVERLAP << doublings, false, Pitch::NONE);
        frame.lines.iter_mut().for_each(|lines| lines[..LONGEST / 3].fill(0.0));
        if symbols.coder.decode_bit_logp(15) {
            self.last.fill(SILENT);
        } else {
            (frame.pitch, frame.is_transient) = (symbols.pitch(), symbols.flag(3));
            self.read_bands(&mut symbols);
        }
        self.last.copy_within(..BANDS * (2 - channels), BANDS);
        self.last.chunks_mut(BANDS).for_each(|own| own[symbols.bands..].fill(0.0));
        if self.frame.is_transient {
            self.steady[0].iter_mut().zip(self.last).for_each(|(steady, last)| *steady = steady.min(last));
        } else {
            self.steady = [self.last, self.steady[0]];
        }
        self.steady.as_flattened_mut().chunks_mut(BANDS).for_each(|own| own[symbols.bands..].fill(SILENT));
        self.seed = symbols.coder.rng;
        &mut self.frame
    }

    fn read_bands(&mut self, symbols: &mut Symbols) {
        let Self { frame, shapes, .. } = self;
        let (tables, &mut Symbols { channels, doublings, bands, bits, .. }) = (default_mode(), &mut *symbols);
        if channels == 1 {
            (0..BANDS).for_each(|band| self.last[band] = self.last[band].max(self.last[BANDS + band]));
        }
        let stands_alone = symbols.flag(3);
        unquant_coarse_energy(tables, 0, bands, &mut self.last, stands_alone, &mut symbols.coder, channels, doublings);
        let resolutions = symbols.resolutions(frame.is_transient);
        let spread = if symbols.has(4) { symbols.coder.decode_icdf(&SPREAD_ICDF, 5) } else { SPREAD_NORMAL };
        let caps = symbols.caps();
        let ((boosts, tilt), coder, shift) = (symbols.boosts(&caps), &mut symbols.coder, doublings as i32);
        let left = BIT * bits - coder.tell_frac() - 1;
        let reserved = if frame.is_transient && left >= BIT * (shift + 2) { BIT } else { 0 };

        let ([mut intensity, mut dual, mut balance], [mut budgets, mut fine, mut order]) =
            ([0; 3], [[0; 2 * BANDS]; 3]);
        #[rustfmt::skip]
        let coded = clt_compute_allocation(
            tables, 0, bands, &boosts, &caps, tilt, &mut intensity, &mut dual, left - reserved, &mut balance, &mut budgets,
            &mut fine, &mut order, channels as i32, shift, coder, false, 0, 0,
        );
        unquant_fine_energy(tables, 0, bands, &mut self.last, &fine, coder, channels);

        let (coded, intensity, total) = (coded as usize, intensity as usize, BIT * bits - reserved);
        #[rustfmt::skip]
        let allocation = Allocation {
            channels, doublings, is_transient: frame.is_transient, resolutions: &resolutions, spread, budgets: &budgets,
            coded, balance, total, intensity, dual: dual != 0,
        };
        // The noise for the holes after a transient goes on from that of the upper bands.
        let kept = bands.min(KEPT);
        let seed = shapes.read(coder, &allocation, if reserved > 0 { bands } else { kept }, self.seed);
        let fills_holes = reserved > 0 && coder.dec_bits(1) == 1;
        unquant_energy_finalise(tables, 0, bands, &mut self.last, &fine, &order, bits - coder.tell(), coder, channels);
        if fills_holes {
            let (all, [one, two]) = (shapes.lines.as_flattened_mut(), &self.steady);
            anti_collapse(
                tables,
                all,
                &shapes.filled,
                shift,
                channels,
                LINES,
                0,
                kept,
                &self.last,
                one,
                two,
                &budgets,
                seed,
            );
        }
        for ((lines, shape), levels) in
            frame.lines.iter_mut().zip(&shapes.lines).zip(self.last.chunks(BANDS)).take(channels)
        {
            for (band, own) in (0..kept).map(|band| (band, allocation.lines(band))) {
                let size = (levels[band] + E_MEANS[band]).min(32.0).exp2();
                lines[own.clone()].iter_mut().zip(&shape[own]).for_each(|(line, shape)| *line = size * shape);
            }
        }
    }
}
