//! One channel's 1,024 lines: their sections, scalefactors and codes.

use super::layout::{KEPT, LINES, Layout};
use super::noise::Noise;
use super::shaping::Filter;
use super::synthesis::Window;
use crate::audio::narrow::bits::Bits;
use crate::audio::narrow::huffman::{Codebook, Entry};
use crate::audio::narrow::scale::{SIZES, gain};
use crate::numeric::simd::vectorised;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

/// The kinds of band beyond the plain codebooks.
const ESCAPED: u8 = 11;
const NOISE: u8 = 13;
const OUT_OF_PHASE: u8 = 14;
const IN_PHASE: u8 = 15;
/// Each codebook's lines in a code, the values that each can have, and whether those have a sign of their own.
const FORMS: [(usize, usize, bool); 12] = [
    (1, 121, true),
    (4, 3, true),
    (4, 3, true),
    (4, 3, false),
    (4, 3, false),
    (2, 9, true),
    (2, 9, true),
    (2, 8, false),
    (2, 8, false),
    (2, 13, false),
    (2, 13, false),
    (2, 17, false),
];

/// Annex 4.A: that of scalefactors, and those of lines. A code's lines share 16 bits, with the first one lowest.
static CODEBOOKS: LazyLock<Vec<Codebook>> = LazyLock::new(|| {
    Codebook::all(include_str!("codes.txt"), |book, _, place| {
        let (count, values, is_signed) = FORMS[book];
        let lines =
            (0..count).map(|line| (place / values.pow((count - 1 - line) as u32) % values) << (16 / count * line));
        (lines.clone().sum::<usize>() as u16, lines.filter(|&line| line > 0 && !is_signed).count() as u8)
    })
});

pub struct Channel {
    pub layout: Layout,
    pub last_shape: usize,
    /// Each band's kind and gain.
    bands: [(u8, f32); 128],
    filters: Vec<Filter>,
    /// One window after another, as they are coded and with their sizes. Those above [`KEPT`] may be left as zeros.
    stored: [i16; LINES],
    pub lines: [f32; LINES],
}

impl Default for Channel {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            last_shape: 0,
            bands: [(0, 0.0); 128],
            filters: Vec::new(),
            stored: [0; LINES],
            lines: [0.0; LINES],
        }
    }
}

impl Channel {
    /// If it `may_stop`, the bits are read only as far as it needs.
    pub fn read(&mut self, bits: &mut Bits, layout: Option<Layout>, may_stop: bool) -> Option<()> {
        let level = bits.take(8) as i32;
        self.layout = layout.or_else(|| Layout::read(bits))?;
        self.read_sections(bits)?;
        self.read_gains(bits, level)?;
        let mut pulses = [(0, 0); 4];
        if bits.flag() {
            let count = 1 + bits.take(2);
            let mut line = usize::from(*self.layout.edges().get(bits.take(6)).filter(|_| !self.layout.is_short())?);
            pulses[..count].fill_with(|| {
                line += bits.take(5);
                (line, bits.take(4) as i16)
            });
        }
        self.filters.clear();
        if bits.flag() {
            Filter::read_all(bits, &self.layout, &mut self.filters)?;
        }
        // Gain control belongs to another profile.
        (!bits.flag()).then_some(())?;

        let wanted = if may_stop && !self.needs_all_lines() { KEPT } else { LINES };
        self.stored.fill(0);
        *bits = vectorised!(self.read_stored(*bits, wanted));
        for (line, more) in pulses {
            let line = self.stored.get_mut(line)?;
            *line += if *line > 0 { more } else { -more };
        }
        Some(())
    }

    /// Bands that follow one another with one codebook are read as one, since each loop's end is hard to foresee.
    #[inline(always)]
    fn read_stored<'a>(&mut self, mut bits: Bits<'a>, wanted: usize) -> Bits<'a> {
        let (mut book, mut run) = (0, 0..0);
        self.layout.for_each(
            #[inline(always)]
            |band, lines| {
                let own = if lines.start < wanted { self.bands[band].0 } else { 0 };
                if (own, lines.start) != (book, run.end) {
                    read_run(&mut bits, book, &mut self.stored[run.clone()]);
                    (book, run.start) = (own, lines.start);
                }
                run.end = lines.end;
            },
        );
        read_run(&mut bits, book, &mut self.stored[run]);
        bits
    }

    /// Short windows take turns in the stream, and a filter may start from the top.
    pub fn needs_all_lines(&self) -> bool {
        self.layout.is_short() || self.filters.iter().any(|filter| filter.is_downward)
    }

    fn read_sections(&mut self, bits: &mut Bits) -> Option<()> {
        let (width, count) = (if self.layout.is_short() { 3 } else { 5 }, self.layout.bands);
        for mut group in self.bands[..self.layout.all_bands()].chunks_mut(count.max(1)) {
            while !group.is_empty() {
                let (kind, mut length) = (bits.take(4) as u8, bits.take(width));
                let mut last = length;
                while last == (1 << width) - 1 {
                    last = bits.take(width);
                    length += last;
                }
                let is_sound = kind != ESCAPED + 1 && !bits.is_past_the_end();
                group.split_off_mut(..length).filter(|_| is_sound)?.fill((kind, 0.0));
            }
        }
        Some(())
    }

    /// Each kind of gain is stored as a step from the last of its kind. Full scale is 2¹⁵.
    fn read_gains(&mut self, bits: &mut Bits, mut level: i32) -> Option<()> {
        let (mut position, mut noise, mut has_noise, book) = (0, level - 90, false, &CODEBOOKS[0]);
        let step = |bits: &mut Bits| {
            let entry = book.read(bits.peek());
            bits.place += usize::from(entry.length);
            i32::from(entry.value) - 60
        };
        for (kind, own) in self.bands[..self.layout.all_bands()].iter_mut().filter(|band| band.0 > 0) {
            *own = match *kind {
                NOISE => {
                    noise +=
                        if std::mem::replace(&mut has_noise, true) { step(bits) } else { bits.take(9) as i32 - 256 };
                    gain(noise.min(155) - 60)
                }
                OUT_OF_PHASE | IN_PHASE => {
                    position += step(bits);
                    gain(-position.max(-60))
                }
                _ => {
                    level = Some(level + step(bits)).filter(|level| (0..256).contains(level))?;
                    gain(level - 160)
                }
            };
        }
        Some(())
    }

    /// Gives the lines their sizes, and the upper ones only if `all` are needed.
    #[inline(always)]
    pub fn scale(&mut self, all: bool, noise: &mut Noise) {
        let (sizes, wanted) = (&**SIZES, if all { LINES } else { KEPT });
        let coded =
            if self.layout.is_short() { LINES } else { wanted.min(self.layout.edges()[self.layout.bands].into()) };
        for (line, &stored) in self.lines[..coded].iter_mut().zip(&self.stored) {
            *line = sizes[usize::from(stored as u16) % sizes.len()];
        }
        self.lines[coded..].fill(0.0);
        self.layout.for_each(
            #[inline(always)]
            |band, own| match (self.bands[band], &mut self.lines[own.clone()]) {
                ((NOISE, _), lines) if own.start >= wanted => noise.skip(lines.len()),
                _ if own.start >= wanted => {}
                ((NOISE, gain), lines) => noise.fill(lines, gain),
                ((_, gain), lines) => {
                    lines.as_chunks_mut::<4>().0.iter_mut().for_each(|four| *four = four.map(|line| line * gain));
                }
            },
        );
    }

    /// A long window's noise can be shaped in so many `bands`.
    pub fn shape_noise(&mut self, bands: usize) {
        self.filters.iter().for_each(|filter| filter.apply(&self.layout, bands, &mut self.lines));
    }

    pub fn window(&self) -> Window {
        Window { sequence: self.layout.sequence, shapes: [self.last_shape, self.layout.shape] }
    }
}

#[inline(always)]
fn read_run(bits: &mut Bits, book: u8, lines: &mut [i16]) {
    match book {
        1..=2 => read_lines::<4, true>(bits, book, lines),
        3..=4 => read_lines::<4, false>(bits, book, lines),
        5..=6 => read_lines::<2, true>(bits, book, lines),
        7..=ESCAPED => read_lines::<2, false>(bits, book, lines),
        _ => {}
    }
}

/// The signs follow a code, unless it `IS_SIGNED`, and then what a 16 stands for.
#[inline(always)]
fn read_lines<const COUNT: usize, const IS_SIGNED: bool>(bits: &mut Bits, book: u8, lines: &mut [i16]) {
    let (codes, middle) = (&CODEBOOKS[usize::from(book)], FORMS[usize::from(book)].1 as i16 / 2);
    let mut word = bits.peek();
    for some in lines.as_chunks_mut::<COUNT>().0 {
        let Entry { value: all, length, signed_length } = codes.read(word);
        let mut signs = word << length;
        for (place, line) in some.iter_mut().enumerate() {
            let (value, sign) =
                ((all >> (16 / COUNT * place) & ((1 << (16 / COUNT)) - 1)) as i16, (signs as i64 >> 63) as i16);
            *line = if IS_SIGNED { value - middle } else { (value ^ sign) - sign };
            signs <<= u8::from(value > 0);
        }
        word = bits.pass(signed_length.into());
        if COUNT == 2 && !IS_SIGNED && all & 0x1010 != 0 {
            // Without branches, which could not be foreseen.
            let (rest, mut used) = (bits.peek(), 0);
            for line in some {
                let (is_escaped, more) = (line.abs() == 16, (rest << used).leading_ones().min(8));
                let size = (16 << more) + (rest << (used + more + 1) >> (60 - more)) as i16;
                *line = select_unpredictable(is_escaped, *line / 16 * size, *line);
                used += select_unpredictable(is_escaped, 2 * more + 5, 0);
            }
            bits.place += used as usize;
            word = bits.peek();
        }
    }
}

/// From a pair with one layout to its left and right. A `marked` band has their mean and half their difference.
pub fn separate(left: &mut Channel, right: &mut Channel, marked: &[bool]) {
    left.layout.for_each(|band, lines| {
        let Some(&is_marked) = marked.get(band) else { return };
        let both = left.lines[lines.clone()].iter_mut().zip(&mut right.lines[lines]);
        let factor = match (left.bands[band], right.bands[band]) {
            (_, (kind @ (OUT_OF_PHASE | IN_PHASE), gain)) if (kind == IN_PHASE) == is_marked => -gain,
            (_, (OUT_OF_PHASE | IN_PHASE, gain)) => gain,
            ((..=ESCAPED, _), (..=ESCAPED, _)) if is_marked => {
                return both.for_each(|(left, right)| (*left, *right) = (*left + *right, *left - *right));
            }
            _ => return,
        };
        both.for_each(|(left, right)| *right = *left * factor);
    });
}
