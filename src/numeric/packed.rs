//! Many rows of numbers in a byte each, or two.

use super::simd::{rounded, vectorised};

/// The rows that share a scale.
pub const PAGE: usize = 512;

/// Within a page, each column's range is cut into 255 steps, and with `fine` each of those into 255 more.
#[derive(Clone, Default)]
pub struct Packed<const N: usize> {
    pages: Vec<Page<N>>,
    // In one piece each, which goes back to the system when it is freed.
    coarse: Vec<[u8; N]>,
    fine: Vec<[i8; N]>,
}

#[derive(Clone)]
struct Page<const N: usize> {
    /// Each column's lowest value, and its step.
    scale: [[f32; N]; 2],
    /// Where its rows begin. None if all are the same, so that hours of digital silence take no room.
    first: Option<usize>,
}

impl<const N: usize> Packed<N> {
    /// Adds at most a page. Only the last may be short.
    pub fn push(&mut self, rows: &[[f32; N]], is_fine: bool) {
        let (first, is_kept) = (self.coarse.len(), rows.iter().any(|row| *row != rows[0]));
        self.coarse.resize(first + if is_kept { rows.len() } else { 0 }, [0; N]);
        self.fine.resize(if is_fine { self.coarse.len() } else { 0 }, [0; N]);
        let (coarse, fine) = (&mut self.coarse[first..], self.fine.get_mut(first..).unwrap_or_default());
        self.pages.push(Page { scale: vectorised!(pack(rows, coarse, fine)), first: is_kept.then_some(first) });
    }

    pub fn append(&mut self, later: &Self) {
        let moved = |page: &Page<N>| Page { first: page.first.map(|first| first + self.coarse.len()), ..*page };
        self.pages.extend(later.pages.iter().map(moved));
        self.coarse.extend_from_slice(&later.coarse);
        self.fine.extend_from_slice(&later.fine);
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> [f32; N] {
        let (Page { scale: [lowest, step], first }, mut row) = (&self.pages[index / PAGE], [0.0; N]);
        let Some(place) = first.map(|first| first + index % PAGE) else { return *lowest };
        let coarse = &self.coarse[place];
        for i in 0..N {
            row[i] = lowest[i] + step[i] * f32::from(coarse[i]);
        }
        if let Some(fine) = self.fine.get(place) {
            for i in 0..N {
                row[i] += step[i] / 254.0 * f32::from(fine[i]);
            }
        }
        row
    }
}

#[inline(always)]
fn pack<const N: usize>(rows: &[[f32; N]], coarse: &mut [[u8; N]], fine: &mut [[i8; N]]) -> [[f32; N]; 2] {
    let (mut lowest, mut highest) = ([f32::MAX; N], [f32::MIN; N]);
    for row in rows {
        for i in 0..N {
            lowest[i] = if row[i] < lowest[i] { row[i] } else { lowest[i] };
            highest[i] = if row[i] > highest[i] { row[i] } else { highest[i] };
        }
    }
    let step: [f32; N] = std::array::from_fn(|i| ((highest[i] - lowest[i]) / 255.0).max(1e-20));
    let scale = step.map(f32::recip);
    for (index, (row, coarse)) in rows.iter().zip(coarse).enumerate() {
        let mut rest = [0.0; N];
        for i in 0..N {
            let steps = (row[i] - lowest[i]) * scale[i];
            (coarse[i], rest[i]) = (rounded(steps) as u8, steps - f32::from(rounded(steps)));
        }
        if let Some(fine) = fine.get_mut(index) {
            for i in 0..N {
                fine[i] = rounded(254.0 * rest[i]) as i8;
            }
        }
    }
    [lowest, step]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn each_value_comes_back_within_half_a_step_of_its_own_column_and_page() {
        let spread = |index: usize| if index < PAGE { [1.0, 100.0, 0.0] } else { [1e-3, 1.0, 0.0] };
        let row = |(index, x): (usize, f32)| spread(index).map(|spread| 0.01 + spread * x.clamp(-1.0, 1.0));
        let rows: Vec<[f32; 3]> = noise(1, 700, 1.0).into_iter().enumerate().map(row).collect();
        for (is_fine, steps) in [(false, 254.0), (true, 60_000.0)] {
            let mut packed = Packed::default();
            rows.chunks(PAGE).for_each(|page| packed.push(page, is_fine));
            for (index, i) in (0..700).flat_map(|index| (0..3).map(move |i| (index, i))) {
                assert_close(packed.row(index)[i], rows[index][i], f64::from(spread(index)[i]) / steps);
            }
        }
    }
}
