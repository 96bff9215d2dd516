//! Four products of bytes in each lane, summed: the one step of a convolution that each processor does its own way.

use super::dot::Dot;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use fearless_simd::Level;
use fearless_simd::{i8x64, i16x32, i32x16, prelude::*};

/// Four signed bytes for each of 16 columns.
pub type Quads<S> = i8x64<S>;

/// Sums for 16 columns, in the form that is quickest to add to. That is mostly 16 bits for each half of a quad.
///
/// So the products of either half must not pass 16 bits in all, and inputs must not be negative.
#[derive(Clone, Copy)]
pub struct Partial<S: Simd>([i16x32<S>; 2]);

impl<S: Simd> Partial<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([i16x32::splat(simd, 0); 2])
    }

    #[inline(always)]
    pub fn add(self, simd: S, dot: Option<Dot>, quad: [u8; 4], weights: Quads<S>) -> Self {
        let (Self([sums, more]), inputs) = (self, i32x16::splat(simd, i32::from_ne_bytes(quad)));
        if let Some(dot) = dot {
            return Self([dot.add(sums.bitcast(), inputs, weights).bitcast(), more]);
        }
        match simd.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(token) => {
                let sums: i32x16<S> = sums.bitcast();
                let sums = x86::dot(token, sums.into(), inputs.into(), weights.into());
                Self([i32x16::simd_from(simd, sums).bitcast(), more])
            }
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(token) => {
                Self([sums + i16x32::simd_from(simd, x86::pairs(token, inputs.into(), weights.into())), more])
            }
            #[cfg(target_arch = "aarch64")]
            Level::Neon(token) => {
                let [sums, more] = neon::products(token, [sums.into(), more.into()], quad, weights.into());
                Self([sums.simd_into(simd), more.simd_into(simd)])
            }
            _ => {
                let (inputs, weights): (i16x32<S>, i16x32<S>) = (inputs.bitcast(), weights.bitcast());
                Self([sums + (inputs & 0xff) * (weights << 8 >> 8) + (inputs >> 8) * (weights >> 8), more])
            }
        }
    }

    #[inline(always)]
    pub fn total(self, simd: S, dot: Option<Dot>) -> i32x16<S> {
        let Self([sums, _more]) = self;
        match simd.level() {
            _ if dot.is_some() => sums.bitcast(),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => sums.bitcast(),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => {
                let (even, odd) = sums.pairwise_widening_add().deinterleave(_more.pairwise_widening_add());
                even + odd
            }
            _ => sums.pairwise_widening_add(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use fearless_simd::{i8x64, i16x16, i32x16, kernel, prelude::*};
    use std::arch::x86_64::{_mm256_maddubs_epi16, _mm512_dpbusd_epi32};

    kernel!(
        #[inline(always)]
        pub fn dot(simd: Avx512, sums: [i32; 16], inputs: [i32; 16], weights: [i8; 64]) -> [i32; 16] {
            let (sums, inputs) = (i32x16::simd_from(simd, sums), i32x16::simd_from(simd, inputs));
            let sums = _mm512_dpbusd_epi32(sums.into(), inputs.into(), i8x64::simd_from(simd, weights).into());
            i32x16::simd_from(simd, sums).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn pairs(simd: Avx2, inputs: [i32; 16], weights: [i8; 64]) -> [i16; 32] {
            let (inputs, weights) = (i32x16::simd_from(simd, inputs).split(), i8x64::simd_from(simd, weights).split());
            let low = i16x16::simd_from(simd, _mm256_maddubs_epi16(inputs.0.into(), weights.0.into()));
            low.combine(i16x16::simd_from(simd, _mm256_maddubs_epi16(inputs.1.into(), weights.1.into()))).into()
        }
    );
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use fearless_simd::{i8x16, i16x8, kernel, prelude::*};
    use std::arch::aarch64::{vdupq_n_s32, vget_low_s8, vmlal_high_s8, vmlal_s8, vreinterpretq_s8_s32};

    kernel!(
        /// Each product has a lane of its own. Not every NEON processor has the dot product instruction.
        #[inline(always)]
        pub fn products(simd: Neon, sums: [[i16; 32]; 2], quad: [u8; 4], weights: [i8; 64]) -> [[i16; 32]; 2] {
            let (mut sums, inputs) = (sums, vreinterpretq_s8_s32(vdupq_n_s32(i32::from_ne_bytes(quad))));
            for i in 0..4 {
                let weights = i8x16::from_slice(simd, &weights[16 * i..][..16]).into();
                let (low, high) = sums[i / 2][i % 2 * 16..][..16].split_at_mut(8);
                let sum = vmlal_s8(i16x8::from_slice(simd, low).into(), vget_low_s8(inputs), vget_low_s8(weights));
                i16x8::simd_from(simd, sum).store_slice(low);
                let sum = vmlal_high_s8(i16x8::from_slice(simd, high).into(), inputs, weights);
                i16x8::simd_from(simd, sum).store_slice(high);
            }
            sums
        }
    );
}
