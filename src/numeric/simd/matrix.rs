//! The matrix product behind the cepstra, the likelihoods and the overlap model.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Columns that are stored together.
const PANEL: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PanelRow([f32; PANEL]);

struct Panel {
    bias: PanelRow,
    /// For each input.
    weights: Vec<PanelRow>,
}

/// An affine map, packed once to be applied to many rows.
pub struct Matrix {
    width: usize,
    columns: usize,
    panels: Vec<Panel>,
}

impl Matrix {
    /// `weight(input, column)` for each of `width` inputs.
    pub fn new(width: usize, columns: usize, weight: impl Fn(usize, usize) -> f32) -> Self {
        let panel = |first: usize| {
            let row = |input: usize| {
                PanelRow(std::array::from_fn(|i| if first + i < columns { weight(input, first + i) } else { 0.0 }))
            };
            Panel { bias: PanelRow([0.0; PANEL]), weights: (0..width).map(row).collect() }
        };
        Self { width, columns, panels: (0..columns).step_by(PANEL).map(panel).collect() }
    }

    /// From weights that are stored as [inputs, columns].
    pub fn of_rows(weights: &[f32], columns: usize) -> Self {
        Self::new(weights.len() / columns, columns, |input, column| weights[input * columns + column])
    }

    pub fn with_bias(mut self, bias: impl Fn(usize) -> f32) -> Self {
        for column in 0..self.columns {
            self.panels[column / PANEL].bias.0[column % PANEL] = bias(column);
        }
        self
    }

    /// Fills `output`, [rows, columns], from rows of `input` that lie `stride` apart.
    pub fn apply(&self, input: &[f32], stride: usize, output: &mut [f32]) {
        self.apply_at(Level::new(), input, stride, output);
    }

    fn apply_at(&self, level: Level, input: &[f32], stride: usize, output: &mut [f32]) {
        dispatch!(level, simd => self.product(simd, input, stride, output));
    }

    /// Each height of tile fills its processor's registers, unless there are too few rows.
    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, input: &[f32], stride: usize, output: &mut [f32]) {
        if output.len() <= 3 * self.columns || (S::f32s::LEN == 4 && !cfg!(target_arch = "aarch64")) {
            self.tiles::<S, 3>(simd, input, stride, output);
        } else if S::f32s::LEN == 16 {
            self.tiles::<S, 8>(simd, input, stride, output);
        } else {
            self.tiles::<S, 6>(simd, input, stride, output);
        }
    }

    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize>(&self, simd: S, input: &[f32], stride: usize, output: &mut [f32]) {
        let (width, columns) = (self.width, self.columns);
        for (tile, output) in output.chunks_mut(ROWS * columns).enumerate() {
            // A short last tile repeats its last row.
            let (count, mut rows) = (output.len() / columns, [&input[..width]; ROWS]);
            for i in 0..ROWS {
                rows[i] = &input[(tile * ROWS + i.min(count - 1)) * stride..][..width];
            }
            for (index, panel) in self.panels.iter().enumerate() {
                let (weights, mut sums) = (&panel.weights[..width], [f32x16::splat(simd, 0.0); ROWS]);
                for k in 0..width {
                    let weights = f32x16::simd_from(simd, weights[k].0);
                    for i in 0..ROWS {
                        sums[i] = f32x16::splat(simd, rows[i][k]).mul_add(weights, sums[i]);
                    }
                }
                let (first, bias) = (index * PANEL, f32x16::simd_from(simd, panel.bias.0));
                if count == ROWS && first + PANEL <= columns {
                    for i in 0..ROWS {
                        (sums[i] + bias).store_slice(&mut output[i * columns + first..][..PANEL]);
                    }
                } else {
                    let (kept, mut values) = (PANEL.min(columns - first), [[0.0; PANEL]; ROWS]);
                    for i in 0..ROWS {
                        values[i] = (sums[i] + bias).into();
                    }
                    for i in 0..count {
                        output[i * columns + first..][..kept].copy_from_slice(&values[i][..kept]);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, levels, noise, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn every_instruction_set_gives_the_literal_product(width in 1..40usize, columns in 1..80usize, rows in 0..20usize) {
            let (input, weights) = (noise(1, 400, 1.0), noise(2, width * columns, 1.0));
            let matrix = Matrix::of_rows(&weights, columns).with_bias(|column| column as f32);
            for level in levels() {
                let mut output = vec![f32::NAN; rows * columns];
                matrix.apply_at(level, &input, 7, &mut output);
                for (i, &found) in output.iter().enumerate() {
                    let (row, column) = (i / columns, i % columns);
                    let terms = (0..width).map(|k| input[7 * row + k] * weights[k * columns + column]);
                    assert_close(found, column as f32 + terms.sum::<f32>(), 1e-3);
                }
            }
        }
    }
}
