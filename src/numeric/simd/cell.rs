//! The two kinds of number that the matrix product multiplies.

use fearless_simd::prelude::*;

/// What one 32-bit lane holds.
pub trait Cell: Copy + Default + PartialEq {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;

    /// `sum + a·b` in each lane.
    fn accumulate<S: Simd>(simd: S, sum: Self::Vector<S>, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    fn to_floats<S: Simd>(sum: Self::Vector<S>) -> S::f32s;
}

impl Cell for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn accumulate<S: Simd>(_: S, sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        a.mul_add(b, sum)
    }

    #[inline(always)]
    fn to_floats<S: Simd>(sum: S::f32s) -> S::f32s {
        sum
    }
}

/// Two 16-bit integers, which multiply as a dot product.
pub type Pair = i32;

#[inline(always)]
pub fn pair(first: i16, second: i16) -> Pair {
    i32::from(first as u16) | i32::from(second) << 16
}

impl Cell for Pair {
    type Vector<S: Simd> = S::i32s;

    #[inline(always)]
    fn accumulate<S: Simd>(simd: S, sum: S::i32s, a: S::i32s, b: S::i32s) -> S::i32s {
        match simd.level() {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => {
                S::i32s::from_slice(simd, &x86::dot_512(token, sum.as_slice(), a.as_slice(), b.as_slice()))
            }
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => {
                sum + S::i32s::from_slice(simd, &x86::dot_256(token, a.as_slice(), b.as_slice()))
            }
            _ => sum + (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16),
        }
    }

    #[inline(always)]
    fn to_floats<S: Simd>(sum: S::i32s) -> S::f32s {
        sum.to_float()
    }
}

/// Whether this processor multiplies a pair about as fast as one float.
pub fn pairs_are_fast() -> bool {
    #[cfg(target_arch = "x86_64")]
    return fearless_simd::Level::new().as_avx2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use fearless_simd::{i32x8, i32x16, kernel, prelude::*};
    use std::arch::x86_64::{_mm256_madd_epi16, _mm512_dpwssd_epi32};

    kernel!(
        #[inline(always)]
        pub fn dot_512(simd: Avx512, sum: &[i32], a: &[i32], b: &[i32]) -> [i32; 16] {
            let [sum, a, b] = [i32x16::from_slice(simd, sum), i32x16::from_slice(simd, a), i32x16::from_slice(simd, b)];
            i32x16::simd_from(simd, _mm512_dpwssd_epi32(sum.into(), a.into(), b.into())).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn dot_256(simd: Avx2, a: &[i32], b: &[i32]) -> [i32; 8] {
            let [a, b] = [i32x8::from_slice(simd, a), i32x8::from_slice(simd, b)];
            i32x8::simd_from(simd, _mm256_madd_epi16(a.into(), b.into())).into()
        }
    );
}
