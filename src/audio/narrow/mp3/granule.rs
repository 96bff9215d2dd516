//! One channel's 576 lines: their side information, scalefactors and codes.

use crate::audio::narrow::bits::Bits;
use crate::audio::narrow::huffman::{Codebook, Entry};
use crate::audio::narrow::scale::{SIZES, gain};
use std::ops::Range;
use std::sync::LazyLock;

pub const LINES: usize = 576;
/// The lines that are read. They reach past 9 kHz, and end with a band of short blocks.
pub const KEPT: usize = 252;

/// The widths of the bands at 44.1 and 48 kHz (table B.8).
const LONG: [[usize; 22]; 2] = [
    [4, 4, 4, 4, 4, 4, 6, 6, 8, 8, 10, 12, 16, 20, 24, 28, 34, 42, 50, 54, 76, 158],
    [4, 4, 4, 4, 4, 4, 6, 6, 6, 8, 10, 12, 16, 18, 22, 28, 34, 40, 46, 54, 54, 192],
];
const SHORT: [[usize; 13]; 2] =
    [[4, 4, 4, 4, 6, 8, 10, 12, 14, 18, 22, 30, 56], [4, 4, 4, 4, 6, 6, 10, 12, 14, 16, 20, 26, 66]];
/// The bits of the lower scalefactors and of the upper ones.
const FACTOR_BITS: [[usize; 16]; 2] =
    [[0, 0, 0, 0, 3, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4], [0, 1, 2, 3, 0, 1, 2, 3, 1, 2, 3, 1, 2, 3, 2, 3]];
const PREEMPHASIS: [u8; 22] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 2, 0];
/// For the tables from 16 on, the bits that follow a 15.
const ESCAPES: [usize; 16] = [1, 2, 3, 4, 6, 8, 10, 13, 4, 5, 6, 7, 8, 9, 11, 13];
/// The first of the two codebooks of quadruples.
const QUADRUPLES: usize = 15;

/// Table B.7. A pair has four bits for each line, and a quadruple one.
static CODEBOOKS: LazyLock<Vec<Codebook>> = LazyLock::new(|| {
    let pair = |side: usize, place: usize| ((place / side) << 4) | (place % side);
    let value = |book, count: usize, place: usize| {
        let both = pair(count.isqrt(), place);
        let signs =
            if book < QUADRUPLES { u32::from(both > 15) + u32::from(both & 15 > 0) } else { place.count_ones() };
        (if book < QUADRUPLES { both } else { place } as u16, signs as u8)
    };
    Codebook::all(include_str!("codes.txt"), value)
});

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Block {
    /// Plain, starting, short or stopping.
    pub window: usize,
    /// Whether the two lowest subbands have the plain window all the same.
    pub is_mixed: bool,
}

impl Block {
    pub const SHORT: usize = 2;
}

/// Lines that share a scalefactor, in the order of the stream.
#[derive(Clone)]
pub struct Band {
    pub lines: Range<usize>,
    /// Which of three short windows it belongs to.
    pub window: Option<usize>,
}

/// Those of long blocks, of short ones, and of mixed ones.
pub struct Bands([Vec<Band>; 3]);

impl Bands {
    pub fn new(rate: usize) -> Self {
        Self([(22, 13), (0, 0), (8, 3)].map(|(long, first_short)| {
            let short = SHORT[rate][first_short..].iter().flat_map(|&width| [0, 1, 2].map(|own| (width, Some(own))));
            let widths = LONG[rate][..long].iter().map(|&width| (width, None)).chain(short);
            let band = |end: &mut usize, (width, window)| {
                *end += width;
                Some(Band { lines: *end - width..*end, window })
            };
            widths.scan(0, band).collect()
        }))
    }

    pub fn of(&self, block: Block) -> &[Band] {
        &self.0[if block.window == Block::SHORT { 1 + usize::from(block.is_mixed) } else { 0 }]
    }
}

/// For each band.
#[derive(Clone, Copy)]
pub struct Scalefactors(pub [u8; 39]);

impl Default for Scalefactors {
    fn default() -> Self {
        Self([0; 39])
    }
}

#[derive(Clone, Copy, Default)]
pub struct Granule {
    pub block: Block,
    bits: usize,
    /// The table of each region of pairs, and the line at which it ends.
    regions: [(usize, usize); 3],
    quadruples: usize,
    /// All gains are in quarters of an octave. `step` is what a scalefactor's unit takes off.
    gain: i32,
    window_gains: [i32; 3],
    step: i32,
    factor_bits: usize,
    is_emphasised: bool,
}

impl Granule {
    pub fn read(bits: &mut Bits, bands: &Bands) -> Option<Self> {
        let [length, pairs, gain, factor_bits, is_switched] = [12, 9, 8, 4, 1].map(|count| bits.take(count));
        let mut own = Self { bits: length, gain: gain as i32 - 210, factor_bits, ..Self::default() };
        let (tables, ends) = if is_switched == 1 {
            own.block = Block { window: Some(bits.take(2)).filter(|&window| window > 0)?, is_mixed: bits.flag() };
            let tables = [bits.take(5), bits.take(5), 0];
            own.window_gains = [(); 3].map(|()| -8 * bits.take(3) as i32);
            (tables, [36, LINES, LINES])
        } else {
            let [a, b, c, first, second] = [5, 5, 5, 4, 3].map(|count| bits.take(count));
            let end = |band: usize| bands.0[0].get(band).map_or(LINES, |band| band.lines.end);
            ([a, b, c], [end(first), end(first + second + 1), LINES])
        };
        own.regions = [0, 1, 2].map(|region| (tables[region], ends[region].min(2 * pairs)));
        (own.is_emphasised, own.step, own.quadruples) = (bits.flag(), 2 << bits.take(1), bits.take(1));
        (2 * pairs <= LINES).then_some(own)
    }

    /// Fills as many of the first `lines` as are given, and passes the rest. `shared` has a bit for each group of
    /// `factors` that stays as it is.
    pub fn decode(&self, bits: &mut Bits, shared: usize, bands: &Bands, factors: &mut Scalefactors, lines: &mut [f32]) {
        let (end, [low, high]) = (bits.place + self.bits, FACTOR_BITS.map(|own| own[self.factor_bits]));
        let (groups, shared) = match self.block {
            Block { window: Block::SHORT, is_mixed } => ([9 - usize::from(is_mixed), 9, 6, 12], 0),
            _ => ([6, 5, 5, 5], shared),
        };
        let mut band = 0;
        for (group, count) in groups.into_iter().enumerate() {
            if shared & (8 >> group) == 0 {
                factors.0[band..band + count].fill_with(|| bits.take(if group < 2 { low } else { high }) as u8);
            }
            band += count;
        }
        factors.0[band..].fill(0);

        self.read_lines(*bits, end, lines);
        bits.place = end;
        for (number, (Band { lines: own, window }, factor)) in bands.of(self.block).iter().zip(factors.0).enumerate() {
            let is_emphasised = self.is_emphasised && self.block.window != Block::SHORT;
            let factor = i32::from(factor + if is_emphasised { PREEMPHASIS[number] } else { 0 });
            let gain = gain(self.gain + window.map_or(0, |window| self.window_gains[window]) - self.step * factor);
            let end = own.end.min(lines.len());
            let Some(own) = lines.get_mut(own.start..end) else { break };
            own.iter_mut().for_each(|line| *line *= gain);
        }
    }

    fn read_lines(&self, mut bits: Bits, end: usize, lines: &mut [f32]) {
        let (sizes, books, mut line) = (&**SIZES, &*CODEBOOKS, 0);
        for (table, last) in self.regions {
            let region = std::mem::replace(&mut line, last.min(lines.len()))..line;
            let (book, escape) = match table {
                0 | 4 | 14 => continue,
                ..16 => (&books[table - 1 - usize::from(table > 4) - usize::from(table > 14)], 0),
                _ => (&books[11 + table / 8], ESCAPES[table - 16]),
            };
            for pair in lines[region].as_chunks_mut::<2>().0 {
                let word = bits.peek();
                let Entry { value, length, .. } = book.read(word);
                let (both, mut used) = (usize::from(value), usize::from(length));
                for (line, stored) in pair.iter_mut().zip([both >> 4, both & 15]) {
                    let more = if stored == 15 { escape } else { 0 };
                    let size = sizes[(stored + (word << used >> 32 >> (32 - more)) as usize) % sizes.len()];
                    *line = signed(size, word << (used + more));
                    used += more + usize::from(stored > 0);
                }
                bits.place += used;
            }
        }
        for some in lines[line..].chunks_mut(4) {
            let word = bits.peek();
            let Entry { value: all, length, signed_length } = books[QUADRUPLES + self.quadruples].read(word);
            if bits.place + usize::from(length) > end {
                break;
            }
            let mut signs = word << length;
            for (line, place) in some.iter_mut().zip([3, 2, 1, 0]) {
                *line = signed((all >> place & 1).into(), signs);
                signs <<= all >> place & 1;
            }
            bits.place += usize::from(signed_length);
        }
    }
}

/// By the top bit of `word`.
#[inline(always)]
fn signed(size: f32, word: u64) -> f32 {
    f32::from_bits(size.to_bits() | ((word >> 63) as u32) << 31)
}
