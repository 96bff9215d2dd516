//! The matrix product behind the filterbank, the likelihoods and the convolutions.

use super::cell::Cell;
use fearless_simd::{Level, dispatch, prelude::*};
use std::ops::Range;

/// Columns that are stored together: two of the widest vectors.
const PANEL: usize = 32;
const UNBOUNDED: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PanelRow<C>([C; PANEL]);

struct Panel<C> {
    /// What a weight of 1 is worth in each column.
    units: PanelRow<f32>,
    bias: PanelRow<f32>,
    /// The inputs of each tap that have any weight here. A mel bank is mostly zeros.
    span: Range<usize>,
    /// [taps, span]
    weights: Vec<PanelRow<C>>,
}

impl<C> Panel<C> {
    fn new(span: Range<usize>, weights: Vec<PanelRow<C>>) -> Self {
        Self { units: PanelRow([1.0; PANEL]), bias: PanelRow([0.0; PANEL]), span, weights }
    }
}

/// Where a row begins, in the input and in the output.
pub type Place = (usize, usize);

/// An affine map, packed once to be applied to many rows.
///
/// A row of input is `taps` runs of `width` numbers, read in place, so a convolution needs no unfolded copy.
pub struct Matrix<C = f32> {
    taps: usize,
    columns: usize,
    /// The least and the most that an output can be.
    bounds: [f32; 2],
    panels: Vec<Panel<C>>,
}

impl Matrix {
    /// `weight(input, column)` for the `width` inputs of a plain product.
    pub fn new(width: usize, columns: usize, weight: impl Fn(usize, usize) -> f32) -> Self {
        Self::with_taps(1, width, columns, weight)
    }

    /// From weights that are stored as [inputs, columns].
    pub fn of_rows(weights: &[f32], columns: usize) -> Self {
        let panel = |first: usize| {
            let row = |row: &[f32]| {
                let (mut padded, length) = ([0.0; PANEL], PANEL.min(columns - first));
                padded[..length].copy_from_slice(&row[first..][..length]);
                PanelRow(padded)
            };
            Panel::new(0..weights.len() / columns, weights.chunks_exact(columns).map(row).collect())
        };
        Self { taps: 1, columns, bounds: UNBOUNDED, panels: (0..columns).step_by(PANEL).map(panel).collect() }
    }

    /// Fills `output`, [rows, columns], from rows of `input` that lie `stride` apart.
    pub fn apply(&self, input: &[f32], stride: usize, output: &mut [f32]) {
        let places: Vec<Place> =
            (0..output.len() / self.columns).map(|row| (row * stride, row * self.columns)).collect();
        self.apply_taps(input, 1.0, &places, 0, output);
    }
}

impl<C: Cell> Matrix<C> {
    /// `weight(tap * width + input, column)`.
    pub fn with_taps(taps: usize, width: usize, columns: usize, weight: impl Fn(usize, usize) -> C) -> Self {
        let zero = C::default();
        let panel = |first: usize| {
            let row = |input: usize| {
                PanelRow(std::array::from_fn(|i| if first + i < columns { weight(input, first + i) } else { zero }))
            };
            let used = |input: &usize| (0..taps).any(|tap| row(tap * width + input).0 != [zero; PANEL]);
            let span = (0..width).find(used).unwrap_or(0)..(0..width).rfind(used).map_or(1, |last| last + 1);
            let weights =
                (0..taps).flat_map(|tap| span.clone().map(move |input| tap * width + input)).map(row).collect();
            Panel::new(span, weights)
        };
        Self { taps, columns, bounds: UNBOUNDED, panels: (0..columns).step_by(PANEL).map(panel).collect() }
    }

    pub fn with_units(mut self, unit: impl Fn(usize) -> f32) -> Self {
        for column in 0..self.columns {
            self.panels[column / PANEL].units.0[column % PANEL] = unit(column);
        }
        self
    }

    pub fn with_bias(mut self, bias: impl Fn(usize) -> f32) -> Self {
        for column in 0..self.columns {
            self.panels[column / PANEL].bias.0[column % PANEL] = bias(column);
        }
        self
    }

    pub fn with_bounds(self, bounds: [f32; 2]) -> Self {
        Self { bounds, ..self }
    }

    /// Applies the map to the rows at `places`, whose taps lie `tap_stride` apart. An input of 1 is worth `unit`.
    pub fn apply_taps(&self, input: &[C], unit: f32, places: &[Place], tap_stride: usize, output: &mut [f32]) {
        self.apply_at(Level::new(), Rows { input, unit, places, tap_stride }, output);
    }

    fn apply_at(&self, level: Level, rows: Rows<C>, output: &mut [f32]) {
        dispatch!(level, simd => self.product(simd, rows, output));
    }

    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, rows: Rows<C>, output: &mut [f32]) {
        // Only AVX-512 has the registers for a taller tile.
        if S::f32s::LEN == 16 {
            self.tiles::<S, 8>(simd, rows, output);
        } else {
            self.tiles::<S, 6>(simd, rows, output);
        }
    }

    /// Accumulates tiles of `ROWS` rows by two vectors in registers.
    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize>(&self, simd: S, rows: Rows<C>, output: &mut [f32]) {
        let (Rows { input, unit, places, tap_stride }, lanes) = (rows, S::f32s::LEN);
        for some in places.chunks(ROWS) {
            // A short last tile repeats its first row.
            let mut places = [some[0]; ROWS];
            match some.try_into() {
                Ok(all) => places = all,
                Err(_) => places[..some.len()].copy_from_slice(some),
            }
            for first in (0..self.columns).step_by(2 * lanes) {
                let (panel, offset) = (&self.panels[first / PANEL], first % PANEL / (2 * lanes) * (2 * lanes));
                let (width, mut sums) = (panel.span.len(), [[C::Vector::<S>::splat(simd, C::default()); 2]; ROWS]);
                for tap in 0..self.taps {
                    let (input, weights) =
                        (&input[tap * tap_stride + panel.span.start..], &panel.weights[tap * width..][..width]);
                    let mut rows = [&input[..width]; ROWS];
                    for i in 0..ROWS {
                        rows[i] = &input[places[i].0..][..width];
                    }
                    for k in 0..width {
                        let [left, right] = load_two::<S, C>(simd, &weights[k].0[offset..]);
                        for i in 0..ROWS {
                            let x = C::Vector::<S>::splat(simd, rows[i][k]);
                            sums[i] =
                                [C::accumulate(simd, sums[i][0], x, left), C::accumulate(simd, sums[i][1], x, right)];
                        }
                    }
                }
                let [left, right] = load_two::<S, f32>(simd, &panel.units.0[offset..]);
                let finish = Finish::<S> {
                    scale: [left * unit, right * unit],
                    bias: load_two::<S, f32>(simd, &panel.bias.0[offset..]),
                    floor: S::f32s::splat(simd, self.bounds[0]),
                    ceiling: S::f32s::splat(simd, self.bounds[1]),
                };
                let columns = self.columns - first;
                if columns >= 2 * lanes {
                    for i in 0..ROWS {
                        finish.store::<C>(sums[i], &mut output[places[i].1 + first..]);
                    }
                } else {
                    let mut tile = [[0.0; PANEL]; ROWS];
                    for i in 0..ROWS {
                        finish.store::<C>(sums[i], &mut tile[i]);
                    }
                    for (place, sums) in places.iter().zip(&tile) {
                        output[place.1 + first..][..columns].copy_from_slice(&sums[..columns]);
                    }
                }
            }
        }
    }
}

struct Rows<'a, C> {
    input: &'a [C],
    unit: f32,
    places: &'a [Place],
    tap_stride: usize,
}

/// Turns two vectors of sums into outputs.
struct Finish<S: Simd> {
    scale: [S::f32s; 2],
    bias: [S::f32s; 2],
    floor: S::f32s,
    ceiling: S::f32s,
}

impl<S: Simd> Finish<S> {
    #[inline(always)]
    fn store<C: Cell>(&self, [left, right]: [C::Vector<S>; 2], values: &mut [f32]) {
        let (first, second) = values[..2 * S::f32s::LEN].split_at_mut(S::f32s::LEN);
        C::to_floats::<S>(left)
            .mul_add(self.scale[0], self.bias[0])
            .max(self.floor)
            .min(self.ceiling)
            .store_slice(first);
        C::to_floats::<S>(right)
            .mul_add(self.scale[1], self.bias[1])
            .max(self.floor)
            .min(self.ceiling)
            .store_slice(second);
    }
}

#[inline(always)]
fn load_two<S: Simd, C: Cell>(simd: S, values: &[C]) -> [C::Vector<S>; 2] {
    let lanes = S::f32s::LEN;
    [C::Vector::<S>::from_slice(simd, &values[..lanes]), C::Vector::<S>::from_slice(simd, &values[lanes..2 * lanes])]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::cell::pair;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        levels
    }

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn every_instruction_set_gives_the_literal_product(
            taps in 1..4usize, width in 1..20usize, columns in 1..80usize, rows in 0..20usize, zeros in 0..5usize, relu: bool,
        ) {
            let (input, dense) = (noise(1, 400, 1.0), noise(2, taps * width * columns, 1.0));
            let weight = |k: usize, column: usize| if k % width < zeros { 0.0 } else { dense[k * columns + column] };
            let matrix = Matrix::with_taps(taps, width, columns, weight).with_bias(|column| column as f32);
            let [floor, ceiling] = if relu { [0.0, 6.0] } else { UNBOUNDED };
            let matrix = matrix.with_bounds([floor, ceiling]);
            let places: Vec<Place> = (0..rows).map(|row| (7 * row, columns * row)).collect();
            for level in levels() {
                let mut output = vec![f32::NAN; rows * columns];
                matrix.apply_at(level, Rows { input: &input, unit: 1.0, places: &places, tap_stride: 50 }, &mut output);
                for (i, &found) in output.iter().enumerate() {
                    let (row, column) = (i / columns, i % columns);
                    let terms = (0..taps * width).map(|k| input[7 * row + k / width * 50 + k % width] * weight(k, column));
                    assert_close(found, (column as f32 + terms.sum::<f32>()).clamp(floor, ceiling), 1e-3);
                }
            }
        }

        #[test]
        fn every_instruction_set_multiplies_pairs_exactly(width in 1..20usize, columns in 1..80usize, rows in 0..20usize) {
            let whole = |seed, count| noise(seed, count, 100.0).iter().map(|&x| x as i16).collect::<Vec<i16>>();
            let (input, weights) = (whole(1, 400), whole(2, 2 * width * columns));
            let weight = |k: usize, column: usize| weights[k * columns + column];
            let matrix = Matrix::with_taps(1, width, columns, |k, column| pair(weight(2 * k, column), weight(2 * k + 1, column)));
            let pairs: Vec<_> = input.chunks(2).map(|two| pair(two[0], two[1])).collect();
            let places: Vec<Place> = (0..rows).map(|row| (7 * row, columns * row)).collect();
            for level in levels() {
                let mut output = vec![f32::NAN; rows * columns];
                matrix.apply_at(level, Rows { input: &pairs, unit: 0.5, places: &places, tap_stride: 0 }, &mut output);
                for (i, &found) in output.iter().enumerate() {
                    let term = |k: usize| i32::from(input[14 * (i / columns) + k]) * i32::from(weight(k, i % columns));
                    prop_assert_eq!(2.0 * found, (0..2 * width).map(term).sum::<i32>() as f32);
                }
            }
        }
    }
}
