//! From its number to a vector of signed pulses (RFC 6716, section 4.3.4.2).

use opus_rs::modes::default_mode;
use opus_rs::range_coder::RangeCoder;
use opus_rs::rate::{bits2pulses, get_pulses};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

pub const BANDS: usize = 21;
/// Of a vector.
pub const MOST_LINES: usize = 176;
const MOST_PULSES: usize = 128;
/// The sizes of a line that are tried at once, without a branch, which could not be foreseen.
const TRIED: usize = 4;

type Row = [u32; TRIED + MOST_PULSES + 2];

pub static CODEBOOKS: LazyLock<Codebooks> = LazyLock::new(|| {
    let mut counts = vec![[0; TRIED + MOST_PULSES + 2]; MOST_LINES + 1];
    counts[0][TRIED] = 1u32;
    for (n, k) in (1..=MOST_LINES).flat_map(|n| (TRIED + 1..TRIED + MOST_PULSES + 2).map(move |k| (n, k))) {
        counts[n][k] = counts[n - 1][k].saturating_add(counts[n][k - 1]).saturating_add(counts[n - 1][k - 1]);
    }
    let tables = default_mode();
    let sizes = |(place, &first): (usize, &i16)| {
        let (band, doublings) = (place % BANDS, (place / BANDS) as i32 - 1);
        let nearest = std::array::from_fn(|bits| bits2pulses(tables, band, doublings, bits as i32) as u8);
        Sizes { costs: &tables.cache.bits[first.max(0) as usize..], nearest }
    };
    Codebooks { counts, sizes: tables.cache.index.iter().enumerate().map(sizes).collect() }
});

pub struct Codebooks {
    /// Row n has, at `TRIED` + k, the vectors of n lines and k pulses whose first line is negative. It saturates.
    counts: Vec<Row>,
    /// For each band, after so many doublings of its lines from −1 on.
    sizes: Vec<Sizes>,
}

/// The codebooks for one number of lines.
struct Sizes {
    /// How many there are, and then each one's bits less an eighth.
    costs: &'static [u8],
    /// For each budget.
    nearest: [u8; 257],
}

impl Codebooks {
    /// With more, a vector is split.
    #[inline(always)]
    pub fn most_bits(&self, band: usize, doublings: i32) -> i32 {
        let costs = self.sizes(band, doublings).costs;
        i32::from(costs[usize::from(costs[0])]) + 12
    }

    /// Those whose cost is nearest to `bits` and at most `left`, with that cost. None if that is no pulse.
    #[inline(always)]
    pub fn pulses(&self, band: usize, doublings: i32, bits: i32, left: i32) -> Option<(usize, i32)> {
        let Sizes { costs, nearest } = self.sizes(band, doublings);
        let own = |size: u8| (get_pulses(size.into()) as usize, i32::from(costs[usize::from(size)]) + 1);
        (1..nearest[bits.clamp(0, 256) as usize] + 1).rev().map(own).find(|&(_, cost)| cost <= left)
    }

    #[inline(always)]
    fn sizes(&self, band: usize, doublings: i32) -> &Sizes {
        &self.sizes[(doublings + 1) as usize * BANDS + band]
    }

    /// Reads the number of a vector.
    #[inline(always)]
    pub fn number(&self, coder: &mut RangeCoder, lines: usize, pulses: usize) -> u32 {
        let all = self.counts[lines][TRIED + pulses].saturating_add(self.counts[lines][TRIED + pulses + 1]);
        coder.dec_uint(all).min(all - 1)
    }

    /// Fills the `lines`, and gives the sum of their squares.
    #[inline(always)]
    pub fn vector(&self, mut number: u32, mut pulses: usize, lines: &mut [f32]) -> f32 {
        let (rows, mut squares) = (self.counts[..=lines.len()].iter().rev(), 0);
        for (line, row) in lines.iter_mut().zip(rows) {
            // Those whose first line is negative come last. Among the others, the larger it is, the earlier.
            let (others, before) = (row[TRIED + pulses + 1], pulses);
            let is_negative = number >= others;
            number = select_unpredictable(is_negative, number.wrapping_sub(others), number);
            loop {
                let [fourth, third, second, first] = row[pulses + 1..][..TRIED].as_chunks().0[0];
                // A chain, since a vector instruction takes longer to give the count.
                for count in [first, second, third] {
                    pulses = select_unpredictable(count > number, pulses.wrapping_sub(1), pulses);
                }
                if fourth <= number {
                    break;
                }
                pulses -= 1;
            }
            let size = (before - pulses) as i32;
            (number, squares) = (number - row[TRIED + pulses], squares + size * size);
            *line = select_unpredictable(is_negative, -size, size) as f32;
        }
        squares as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_gives_the_vector_that_the_crate_numbers_so() {
        for (count, pulses) in [(2, 128), (3, 7), (8, 36), (11, 1), (24, 9), (176, 4)] {
            let all = opus_rs::pvq::celt_pvq_v(count as u32, pulses as u32);
            for number in (0..all).step_by(1 + all as usize / 300).chain([all - 1]) {
                let mut lines = vec![0.0; count];
                let squares = CODEBOOKS.vector(number, pulses, &mut lines);
                let whole = Vec::from_iter(lines.iter().map(|&line| line as i32));
                assert_eq!(opus_rs::pvq::icwrs(count as u32, pulses as u32, &whole), number);
                assert_eq!(squares, lines.iter().map(|line| line * line).sum::<f32>());
            }
        }
    }
}
