//! A layer of a network as a product of bytes. The sums are exact, so every processor gives the same outputs.

use super::dot::{Dot, Matrices};
use super::octet::{self, Octets};
use super::quad::{Partial, Quads};
use fearless_simd::{Level, dispatch, f32x16, i8x16, i32x16, prelude::*};
use std::ops::Range;

/// The columns of a group, and the most quads that are summed in 16 bits.
pub const GROUP: usize = 16;
const RUN: usize = 20;
/// Of an input.
pub const LARGEST: u8 = 127;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Weights([i8; 4 * GROUP]);

/// A column's output is its sum, times `scale`, plus `bias`. As a byte it is rounded, and clipped from 0 to `ceiling`.
#[derive(Clone, Copy)]
pub struct Column {
    pub scale: f32,
    pub bias: f32,
    pub ceiling: u8,
}

struct Group {
    /// For each quad.
    weights: Vec<Weights>,
    /// The same for each two quads, if the processor multiplies matrices and each tap is whole octets.
    octets: Vec<Octets>,
    scales: [f32; GROUP],
    biases: [f32; GROUP],
    ceilings: [i8; GROUP],
}

/// Where a row begins, in the input and in the output.
pub type Place = (usize, usize);

pub enum Output<'a> {
    /// `skipped` has the same layout, and is added, up to [`LARGEST`].
    Bytes {
        values: &'a mut [u8],
        skipped: Option<&'a [u8]>,
    },
    Floats(&'a mut [f32]),
}

/// A row of input is runs of `width` bytes, one for each tap, which are read in place.
pub struct Convolution {
    /// Where each quad lies in a row. A tap's last one ends with the tap, and may overlap the one before.
    offsets: Vec<u32>,
    /// The bytes from a row's start to the end of its last quad.
    extent: usize,
    /// The quads in each partial sum.
    run: usize,
    columns: usize,
    groups: Vec<Group>,
}

impl Convolution {
    /// `taps` says where each begins, and `weights` is [taps, width, columns].
    ///
    /// None if a partial sum could overflow. `scripts/training/quantise.py` sees to it that none can.
    pub fn new(taps: &[usize], width: usize, weights: &[i8], columns: &[Column]) -> Option<Self> {
        let (quads, last) = (width.div_ceil(4), width.checked_sub(4)?);
        let places: Vec<_> = (0..taps.len() * quads).map(|quad| (quad / quads, quad % quads * 4)).collect();
        let group = |(first, own): (usize, &[Column])| {
            let quad = |&(tap, start): &(usize, usize)| {
                let mut quads = [0; 4 * GROUP];
                for input in start..width.min(start + 4) {
                    let row = &weights[(tap * width + input) * columns.len() + first..][..own.len()];
                    quads.chunks_mut(4).zip(row).for_each(|(quad, &weight)| quad[input - start.min(last)] = weight);
                }
                Weights(quads)
            };
            let column = |i: usize| own[i.min(own.len() - 1)];
            let weights: Vec<Weights> = places.iter().map(quad).collect();
            let pairs =
                weights.as_chunks().0.iter().filter(|_| width.is_multiple_of(8) && Matrices::detected().is_some());
            Group {
                octets: pairs.map(|[first, second]| octet::joined(&first.0, &second.0)).collect(),
                weights,
                scales: std::array::from_fn(|i| column(i).scale),
                biases: std::array::from_fn(|i| column(i).bias),
                ceilings: std::array::from_fn(|i| column(i).ceiling.min(LARGEST) as i8),
            }
        };
        let groups: Vec<Group> = (0..).step_by(GROUP).zip(columns.chunks(GROUP)).map(group).collect();
        let offsets: Vec<_> = places.iter().map(|&(tap, start)| (taps[tap] + start.min(last)) as u32).collect();
        let run = places.len().div_ceil(places.len().div_ceil(RUN));
        let is_safe = groups.iter().flat_map(|group| group.weights.chunks(run)).all(fits_16_bits);
        let extent = *offsets.iter().max()? as usize + 4;
        is_safe.then_some(Self { offsets, extent, run, columns: columns.len(), groups })
    }

    /// Inputs are at most [`LARGEST`]. Bytes are written in whole groups of 16 columns.
    pub fn apply(&self, input: &[u8], places: &[Place], output: Output) {
        self.apply_at(Level::new(), Dot::detected(), input, places, output);
    }

    fn apply_at(&self, level: Level, dot: Option<Dot>, input: &[u8], places: &[Place], mut output: Output) {
        let output = &mut output;
        // Each shape of tile fills its processor's registers.
        dispatch!(level, simd => match (lanes(simd), dot) {
            (16, _) if self.groups.len().is_multiple_of(2) => self.tiles::<_, 8, 2>(simd, None, input, places, output),
            (16, _) => self.tiles::<_, 8, 1>(simd, None, input, places, output),
            (lanes, Some(dot)) if lanes == Dot::LANES => self.tiles::<_, { octet::ROWS }, 1>(simd, Some(dot), input, places, output),
            (8, _) => self.tiles::<_, 6, 1>(simd, None, input, places, output),
            _ => self.tiles::<_, 2, 1>(simd, None, input, places, output),
        });
    }

    #[inline(always)]
    fn tiles<S: Simd, const ROWS: usize, const GROUPS: usize>(
        &self,
        simd: S,
        dot: Option<Dot>,
        input: &[u8],
        places: &[Place],
        output: &mut Output,
    ) {
        let extent = self.extent;
        for some in places.chunks(ROWS) {
            // A short last tile repeats its last row.
            let (mut rows, mut targets) = ([&input[..extent]; ROWS], [0; ROWS]);
            for i in 0..ROWS {
                let (source, target) = some[i.min(some.len() - 1)];
                (rows[i], targets[i]) = (&input[source..][..extent], target);
            }
            for (index, groups) in self.groups.as_chunks::<GROUPS>().0.iter().enumerate() {
                let sums = self.sums(simd, dot, rows, groups);
                for g in 0..GROUPS {
                    let first = (index * GROUPS + g) * GROUP;
                    groups[g].finish(simd, &sums[g], targets, first, self.columns - first, output);
                }
            }
        }
    }

    #[inline(always)]
    fn sums<S: Simd, const ROWS: usize, const GROUPS: usize>(
        &self,
        simd: S,
        dot: Option<Dot>,
        rows: [&[u8]; ROWS],
        groups: &[Group; GROUPS],
    ) -> [[i32x16<S>; ROWS]; GROUPS] {
        if let (Some(_), Some(matrices), [_, ..]) = (dot, Matrices::detected(), &groups[0].octets[..]) {
            let mut sums = [[i32x16::splat(simd, 0); ROWS]; GROUPS];
            octet::sums(matrices, &rows, &self.offsets, &groups[0].octets, &mut sums[0]);
            return sums;
        }
        // A dot product sums in 32 bits from the start.
        let run = if lanes(simd) == 16 || dot.is_some() { self.offsets.len() } else { self.run };
        let (mut sums, mut first) = (self.partial_sums(simd, dot, rows, groups, 0..run), run);
        while first < self.offsets.len() {
            let more = self.partial_sums(simd, dot, rows, groups, first..self.offsets.len().min(first + run));
            for g in 0..GROUPS {
                for i in 0..ROWS {
                    sums[g][i] += more[g][i];
                }
            }
            first += run;
        }
        sums
    }

    #[inline(always)]
    fn partial_sums<S: Simd, const ROWS: usize, const GROUPS: usize>(
        &self,
        simd: S,
        dot: Option<Dot>,
        rows: [&[u8]; ROWS],
        groups: &[Group; GROUPS],
        quads: Range<usize>,
    ) -> [[i32x16<S>; ROWS]; GROUPS] {
        let (offsets, mut weights) = (&self.offsets[quads.clone()], [&groups[0].weights[..0]; GROUPS]);
        for g in 0..GROUPS {
            weights[g] = &groups[g].weights[quads.clone()];
        }
        let mut partial = [[Partial::zero(simd); ROWS]; GROUPS];
        // The first quad is apart, so that its products are not added to anything.
        add_quad(simd, dot, &mut partial, (rows, offsets[0]), (weights, 0));
        for k in 1..offsets.len() {
            add_quad(simd, dot, &mut partial, (rows, offsets[k]), (weights, k));
        }
        let mut sums = [[i32x16::splat(simd, 0); ROWS]; GROUPS];
        for g in 0..GROUPS {
            for i in 0..ROWS {
                sums[g][i] = partial[g][i].total(simd, dot);
            }
        }
        sums
    }
}

impl Group {
    /// Writes its columns, from `first` on, of the rows at `targets`. `left` columns of the layer begin there.
    #[inline(always)]
    fn finish<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        sums: &[i32x16<S>; ROWS],
        targets: [usize; ROWS],
        first: usize,
        left: usize,
        output: &mut Output,
    ) {
        let (scales, biases) = (f32x16::simd_from(simd, self.scales), f32x16::simd_from(simd, self.biases));
        match output {
            Output::Bytes { values, skipped } => {
                for i in 0..ROWS {
                    // Not fused, since some processors cannot.
                    let floats = sums[i].to_float::<f32x16<S>>() * scales + (biases + 0.5);
                    let (low, high) = floats.to_int::<i32x16<S>>().split();
                    let (low, high) = low.saturating_narrow(high).split();
                    let mut bytes = low.saturating_narrow(high).max(0).min(i8x16::simd_from(simd, self.ceilings));
                    let own = targets[i] + first..targets[i] + first + GROUP;
                    if let Some(skipped) = skipped {
                        bytes =
                            bytes.saturating_add(i8x16::from_bytes(SimdBase::from_slice(simd, &skipped[own.clone()])));
                    }
                    bytes.to_bytes().store_slice(&mut values[own]);
                }
            }
            Output::Floats(values) => {
                for i in 0..ROWS {
                    let floats = sums[i].to_float::<f32x16<S>>() * scales + biases;
                    values[targets[i] + first..][..left.min(GROUP)]
                        .copy_from_slice(&floats.as_slice()[..left.min(GROUP)]);
                }
            }
        }
    }
}

/// The quad at `offset` in each row, times each group's weights for quad `k`.
#[inline(always)]
fn add_quad<S: Simd, const ROWS: usize, const GROUPS: usize>(
    simd: S,
    dot: Option<Dot>,
    partial: &mut [[Partial<S>; ROWS]; GROUPS],
    (rows, offset): ([&[u8]; ROWS], u32),
    (weights, k): ([&[Weights]; GROUPS], usize),
) {
    for i in 0..ROWS {
        let quad = rows[i][offset as usize..offset as usize + 4].as_chunks().0[0];
        for g in 0..GROUPS {
            partial[g][i] = partial[g][i].add(simd, dot, quad, Quads::from_slice(simd, &weights[g][k].0));
        }
    }
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

fn fits_16_bits(run: &[Weights]) -> bool {
    let mut sums = [[0; 4 * GROUP]; 2];
    for Weights(quads) in run {
        for i in 0..4 * GROUP {
            sums[0][i] += i32::from(quads[i].max(0));
            sums[1][i] -= i32::from(quads[i].min(0));
        }
    }
    sums.as_flattened().chunks(2).all(|half| (half[0] + half[1]) * i32::from(LARGEST) <= i16::MAX.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{levels, noise, seeded};
    use proptest::prelude::*;

    const PLAIN: Column = Column { scale: 1.0, bias: 0.0, ceiling: LARGEST };

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn every_instruction_set_and_tile_gives_the_literal_product(
            taps in 1..4usize, width in prop_oneof![4..90usize, Just(8), Just(48)], groups in 1..5usize, rows in 0..20usize, is_residual: bool,
        ) {
            let count = GROUP * groups;
            let input: Vec<u8> = noise(1, 1600, 60.0).iter().map(|&x| (x as u8).min(LARGEST)).collect();
            let weights: Vec<i8> = noise(2, taps * width * count, 6.0).iter().map(|&x| x as i8).collect();
            let column = |i: usize| Column { scale: 0.01 + 0.001 * i as f32, bias: i as f32 - 9.0, ceiling: 60 + i as u8 };
            let columns: Vec<Column> = (0..count).map(column).collect();
            let convolution = Convolution::new(&[0, 101, 300][..taps], width, &weights, &columns).unwrap();
            let places: Vec<Place> = (0..rows).map(|row| (7 * row, count * row)).collect();
            let literal = |i: usize| {
                let (row, own) = (i / count, columns[i % count]);
                let input = |k: usize| i32::from(input[7 * row + [0, 101, 300][k / width] + k % width]);
                let sum: i32 = (0..taps * width).map(|k| input(k) * i32::from(weights[k * count + i % count])).sum();
                let byte = ((sum as f32 * own.scale + (own.bias + 0.5)) as u8).min(own.ceiling);
                (sum as f32 * own.scale + own.bias, byte)
            };
            let (floats, mut bytes): (Vec<f32>, Vec<u8>) = (0..rows * count).map(literal).unzip();
            let skipped = is_residual.then_some(&input[..]);
            bytes.iter_mut().zip(skipped.unwrap_or(&[])).for_each(|(byte, more)| *byte = LARGEST.min(*byte + more));
            for (level, dot) in levels().into_iter().flat_map(|level| [(level, None), (level, Dot::detected())]) {
                let (mut found_floats, mut found_bytes) = (vec![f32::NAN; floats.len()], vec![255; bytes.len()]);
                convolution.apply_at(level, dot, &input, &places, Output::Floats(&mut found_floats));
                convolution.apply_at(level, dot, &input, &places, Output::Bytes { values: &mut found_bytes, skipped });
                prop_assert_eq!((&found_floats, &found_bytes), (&floats, &bytes));
            }
            // The tile of AVX-512, which few machines that test have.
            if groups % 2 == 0 {
                let mut found = vec![f32::NAN; floats.len()];
                let mut output = Output::Floats(&mut found);
                dispatch!(Level::new(), simd => convolution.tiles::<_, 8, 2>(simd, None, &input, &places, &mut output));
                prop_assert_eq!(found, floats);
            }
        }
    }

    #[test]
    fn the_largest_sums_are_exact_and_larger_ones_are_refused() {
        // A half of each of 20 quads has 40 inputs, and 258 · 127 is just under 2¹⁵.
        let weights = |most: i8| -> Vec<i8> { (0..160).map(|i| if i % 80 < 4 { most } else { 6 }).collect() };
        for (sign, level) in [1, -1].into_iter().flat_map(|sign| levels().into_iter().map(move |level| (sign, level))) {
            let signed: Vec<i8> = weights(15).into_iter().map(|weight| sign * weight).collect();
            let mut found = [0.0];
            let convolution = Convolution::new(&[0], 160, &signed, &[PLAIN]).unwrap();
            convolution.apply_at(level, None, &[LARGEST; 160], &[(0, 0)], Output::Floats(&mut found));
            assert_eq!(found[0], f32::from(sign) * 4.0 * 258.0 * 127.0);
        }
        assert!(Convolution::new(&[0], 160, &weights(16), &[PLAIN]).is_none());
    }
}
