//! Products of bytes where they are an extension: AVX-VNNI beside AVX2, and `sdot` and `i8mm` beside NEON.
//!
//! This is the crate's only `unsafe`. `fearless_simd` has no level for them, and Rust no stable intrinsic for ARM's, so
//! each is one instruction of assembly. It touches only registers, and runs only with a [`Dot`] or [`Matrices`], which
//! show that the processor has it. The test of `convolution` holds each against the literal sum.
#![allow(unsafe_code)]

use fearless_simd::{i8x64, i32x16, prelude::*};

#[derive(Clone, Copy)]
pub struct Dot(());

impl Dot {
    /// Of 32 bits, in the registers that it works on.
    pub const LANES: usize = if cfg!(target_arch = "x86_64") { 8 } else { 4 };

    pub fn detected() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        let is_there = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("avxvnni");
        #[cfg(target_arch = "aarch64")]
        let is_there = std::arch::is_aarch64_feature_detected!("dotprod");
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let is_there = false;
        is_there.then_some(Self(()))
    }

    /// Adds to each lane the products of its four inputs, which are under 128, with its four weights.
    #[inline(always)]
    pub fn add<S: Simd>(self, sums: i32x16<S>, inputs: i32x16<S>, weights: i8x64<S>) -> i32x16<S> {
        let (simd, mut sums, inputs): (S, [i32; 16], [i32; 16]) = (sums.simd, sums.into(), inputs.into());
        let weights: [i32; 16] = weights.bitcast::<i32x16<S>>().into();
        for i in 0..16 / Self::LANES {
            let sum = &mut sums.as_chunks_mut().0[i];
            // SAFETY: `self` exists only where the instruction does.
            *sum = unsafe { instruction(*sum, inputs.as_chunks().0[i], weights.as_chunks().0[i]) };
        }
        sums.simd_into(simd)
    }
}

#[derive(Clone, Copy)]
pub struct Matrices(());

impl Matrices {
    #[inline(always)]
    pub fn detected() -> Option<Self> {
        #[cfg(target_arch = "aarch64")]
        let is_there = std::arch::is_aarch64_feature_detected!("i8mm");
        #[cfg(not(target_arch = "aarch64"))]
        let is_there = false;
        is_there.then_some(Self(()))
    }

    /// Adds the product of each row of inputs, which are under 128, with each column of weights, a row after another.
    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    pub fn add(self, sums: [i32; 4], inputs: [[u8; 8]; 2], weights: [[i8; 8]; 2]) -> [i32; 4] {
        use std::arch::{aarch64::*, asm};
        use std::mem::transmute;
        // SAFETY: `self` exists only where the instruction does, and each vector has the size of its array.
        unsafe {
            let [first, second] = transmute::<[[u8; 8]; 2], [int8x8_t; 2]>(inputs);
            let mut sums = transmute::<[i32; 4], int32x4_t>(sums);
            asm!(".arch_extension i8mm", "smmla {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums,
                in(vreg) vcombine_s8(first, second), in(vreg) transmute::<[[i8; 8]; 2], int8x16_t>(weights),
                options(pure, nomem, nostack, preserves_flags));
            transmute::<int32x4_t, [i32; 4]>(sums)
        }
    }

    #[cfg(not(target_arch = "aarch64"))]
    pub fn add(self, _: [i32; 4], _: [[u8; 8]; 2], _: [[i8; 8]; 2]) -> [i32; 4] {
        unreachable!("there are no `Matrices` here")
    }
}

type Lanes = [i32; Dot::LANES];

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn instruction(sums: Lanes, inputs: Lanes, weights: Lanes) -> Lanes {
    use std::arch::{asm, x86_64::__m256i};
    // SAFETY: the vector and the array have one size, and any bits are a value of each.
    unsafe {
        let [mut sums, inputs, weights] = std::mem::transmute::<[Lanes; 3], [__m256i; 3]>([sums, inputs, weights]);
        asm!("{{vex}} vpdpbusd {}, {}, {}", inout(ymm_reg) sums, in(ymm_reg) inputs, in(ymm_reg) weights,
            options(pure, nomem, nostack, preserves_flags));
        std::mem::transmute::<__m256i, Lanes>(sums)
    }
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
unsafe fn instruction(sums: Lanes, inputs: Lanes, weights: Lanes) -> Lanes {
    use std::arch::{aarch64::int32x4_t, asm};
    // SAFETY: as above.
    unsafe {
        let [mut sums, inputs, weights] = std::mem::transmute::<[Lanes; 3], [int32x4_t; 3]>([sums, inputs, weights]);
        asm!(".arch_extension dotprod", "sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) inputs,
            in(vreg) weights, options(pure, nomem, nostack, preserves_flags));
        std::mem::transmute::<int32x4_t, Lanes>(sums)
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
unsafe fn instruction(_: Lanes, _: Lanes, _: Lanes) -> Lanes {
    unreachable!("there is no `Dot` here")
}
