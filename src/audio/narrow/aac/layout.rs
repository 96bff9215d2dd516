//! A frame's windows and bands.

use crate::audio::narrow::bits::Bits;
use std::ops::Range;

pub const LINES: usize = 1024;
/// Of a long window. They reach past 8 kHz, and end with a band.
pub const KEPT: usize = 384;
pub const SHORT_WINDOWS: usize = 8;

/// The edges of the bands at 44.1 and 48 kHz.
const LONG: [u16; 50] = [
    0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 48, 56, 64, 72, 80, 88, 96, 108, 120, 132, 144, 160, 176, 196, 216, 240,
    264, 292, 320, 352, 384, 416, 448, 480, 512, 544, 576, 608, 640, 672, 704, 736, 768, 800, 832, 864, 896, 928, 1024,
];
const SHORT: [u16; 15] = [0, 4, 8, 12, 16, 20, 28, 36, 44, 56, 68, 80, 96, 112, 128];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sequence {
    #[default]
    Long,
    Starting,
    Short,
    Stopping,
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub sequence: Sequence,
    /// Of the window's second half: a sine, or Kaiser and Bessel's.
    pub shape: usize,
    /// Those that are coded.
    pub bands: usize,
    /// A bit for each window that is the last of a group, which shares scalefactors.
    group_ends: u8,
}

impl Layout {
    pub fn read(bits: &mut Bits) -> Option<Self> {
        let [reserved, sequence, shape] = [1, 2, 1].map(|count| bits.take(count));
        let sequence = [Sequence::Long, Sequence::Starting, Sequence::Short, Sequence::Stopping][sequence];
        let (bands, group_ends, is_predicted) = match sequence {
            Sequence::Short => (bits.take(4), (!bits.take(7) as u8).reverse_bits() >> 1 | 0x80, false),
            _ => (bits.take(6), 1, bits.flag()),
        };
        let layout = Self { sequence, shape, bands, group_ends };
        (reserved == 0 && !is_predicted && bands < layout.edges().len()).then_some(layout)
    }

    pub fn is_short(&self) -> bool {
        self.sequence == Sequence::Short
    }

    pub fn edges(&self) -> &'static [u16] {
        if self.is_short() { &SHORT } else { &LONG }
    }

    /// The windows of each group.
    pub fn groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (group_ends, mut first) = (self.group_ends, 0);
        let ends = (1..=SHORT_WINDOWS).filter(move |end| group_ends >> (end - 1) & 1 == 1);
        ends.map(move |end| std::mem::replace(&mut first, end)..end)
    }

    /// In all groups.
    pub fn all_bands(&self) -> usize {
        self.bands * self.group_ends.count_ones() as usize
    }

    /// In the order of the stream, each band's number among those of all groups, and its lines in one of its windows.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Range<usize>)) {
        for (group, windows) in self.groups().enumerate() {
            for (band, &[start, end]) in self.edges().array_windows().take(self.bands).enumerate() {
                for first in windows.clone().map(|window| window * LINES / SHORT_WINDOWS) {
                    visit(group * self.bands + band, first + usize::from(start)..first + usize::from(end));
                }
            }
        }
    }
}
