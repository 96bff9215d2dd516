//! From a frame's bytes to its lines under 8 kHz.
//!
//! Two things follow the upper bands, and so are not read: a few bits that refine the energies by a part of their last
//! step, and the flag for filling holes after a transient.

use super::synthesis::{LONGEST, Pitch, SHORTEST};
use opus_rs::bands::{SPREAD_NORMAL, anti_collapse, quant_all_bands};
use opus_rs::modes::{E_MEANS, EBAND_5MS, SPREAD_ICDF, TAPSET_ICDF, TF_SELECT_TABLE, TRIM_ICDF, default_mode};
use opus_rs::quant_bands::{unquant_coarse_energy, unquant_fine_energy};
use opus_rs::range_coder::RangeCoder;
use opus_rs::rate::clt_compute_allocation;

const BANDS: usize = 21;
const KEPT: usize = 17;
/// The bands that each bandwidth codes.
const CODED: [usize; 4] = [13, 17, 19, 21];
/// Budgets count in eighths of a bit.
const BIT: i32 = 8;
/// The crate's vector code may reach past a channel's last band.
const ROOM: usize = 2 * LONGEST;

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

/// What one frame leaves for the next.
pub struct Energies {
    last: Levels,
    /// Of the last two frames without a transient, and how many with one have come since.
    steady: [Levels; 2],
    transients: usize,
    seed: u32,
}

impl Default for Energies {
    fn default() -> Self {
        Self { last: [0.0; 2 * BANDS], steady: [[SILENT; 2 * BANDS]; 2], transients: 0, seed: 0 }
    }
}

/// A symbol that the frame has no room for takes its usual value.
struct Symbols {
    coder: RangeCoder,
    bits: i32,
    channels: usize,
    /// The length is the shortest, doubled so many times.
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
            return Pitch::default();
        }
        let octave = self.coder.dec_uint(6);
        let period = ((16 << octave) + self.coder.dec_bits(4 + octave) - 1) as usize;
        let gain = 3.0 * (self.coder.dec_bits(3) + 1) as f32 / 32.0;
        Pitch { period, gain, taps: if self.has(2) { self.coder.decode_icdf(&TAPSET_ICDF, 2) as usize } else { 0 } }
    }

    /// For each band, how it trades resolution in time against that in frequency.
    fn resolutions(&mut self, is_transient: bool) -> [i32; BANDS] {
        let (table, rarities) = (&TF_SELECT_TABLE[self.doublings], if is_transient { [2, 4] } else { [4, 5] });
        let (table, may_choose) =
            (&table[4 * usize::from(is_transient)..], self.doublings > 0 && self.has(rarities[0] + 1));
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

impl Energies {
    /// For channels that `will_be_mixed`, none is turned upside down.
    pub fn read(&mut self, mode: u8, bytes: &[u8], will_be_mixed: bool) -> Frame {
        let [bandwidth, doublings, channels] = [mode >> 5 & 3, mode >> 3 & 3, 1 + (mode >> 2 & 1)].map(usize::from);
        let (coder, bits) = (RangeCoder::new_decoder(bytes), 8 * bytes.len() as i32);
        let mut symbols = Symbols { coder, bits, channels, doublings, bands: CODED[bandwidth] };
        let (lines, length) = ([[0.0; LONGEST]; 2], SHORTEST << doublings);
        let mut frame = Frame { lines, channels, length, is_transient: false, pitch: Pitch::default() };
        if symbols.coder.decode_bit_logp(15) {
            self.last.fill(SILENT);
        } else {
            frame.pitch = symbols.pitch();
            frame.is_transient = doublings > 0 && symbols.flag(3);
            self.read_bands(&mut symbols, &mut frame, will_be_mixed);
        }
        self.last.copy_within(..BANDS * (2 - channels), BANDS);
        self.last.chunks_mut(BANDS).for_each(|own| own[symbols.bands..].fill(0.0));
        if frame.is_transient {
            self.steady[0].iter_mut().zip(self.last).for_each(|(steady, last)| *steady = steady.min(last));
            self.transients += 1;
        } else {
            (self.steady, self.transients) = ([self.last, self.steady[0]], 0);
        }
        self.seed = self.seed.wrapping_add(symbols.coder.rng);
        frame
    }

    fn read_bands(&mut self, symbols: &mut Symbols, frame: &mut Frame, will_be_mixed: bool) {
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
        let reserved = if frame.is_transient && shift >= 2 && left >= BIT * (shift + 2) { BIT } else { 0 };

        let ([mut intensity, mut dual, mut balance], [mut budgets, mut fine, mut order]) =
            ([0; 3], [[0; 2 * BANDS]; 3]);
        #[rustfmt::skip]
        let coded = clt_compute_allocation(
            tables, 0, bands, &boosts, &caps, tilt, &mut intensity, &mut dual, left - reserved, &mut balance, &mut budgets,
            &mut fine, &mut order, channels as i32, shift, coder, false, 0, 0,
        );
        unquant_fine_energy(tables, 0, bands, &mut self.last, &fine, coder, channels);

        let (mut shapes, mut holes, kept) = ([[0.0; ROOM]; 2], [0; 2 * BANDS], bands.min(KEPT));
        let [first, second] = &mut shapes;
        #[rustfmt::skip]
        quant_all_bands(
            false, tables, 0, kept, first, (channels == 2).then_some(second), &mut holes, &[0.0; 2 * BANDS], &budgets,
            frame.is_transient, spread, &mut (dual != 0), intensity as usize, &resolutions, BIT * bits - reserved,
            &mut balance, coder, shift, coded, true, will_be_mixed, &mut self.seed,
        );
        // This is when libopus's encoder sets the flag.
        if reserved > 0 && self.transients < 2 {
            let (all, [one, two]) = (shapes.as_flattened_mut(), &self.steady);
            anti_collapse(
                tables, all, &holes, shift, channels, ROOM, 0, kept, &self.last, one, two, &budgets, self.seed,
            );
        }
        for ((lines, shape), levels) in frame.lines.iter_mut().zip(&shapes).zip(self.last.chunks(BANDS)).take(channels)
        {
            for band in 0..kept {
                let own = (EBAND_5MS[band] as usize) << doublings..(EBAND_5MS[band + 1] as usize) << doublings;
                let size = (levels[band] + E_MEANS[band]).min(32.0).exp2();
                lines[own.clone()].iter_mut().zip(&shape[own]).for_each(|(line, shape)| *line = size * shape);
            }
        }
    }
}
