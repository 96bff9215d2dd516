//! From the numbers that both formats store to the sizes of lines.

use std::sync::LazyLock;

/// A line is stored as the power ¾ of its size. The upper half has the negative ones, as in two's complement.
pub static SIZES: LazyLock<Box<[f32; 1 << 15]>> = LazyLock::new(|| {
    let positive = Vec::from_iter((0..=1 << 14).map(f64::from).map(|stored| (stored * stored.cbrt()) as f32));
    let sizes: Box<[f32]> =
        positive[..1 << 14].iter().copied().chain(positive[1..].iter().rev().map(|size| -size)).collect();
    sizes.try_into().expect("it has that length")
});

/// A gain is stored in quarters of an octave.
#[inline(always)]
pub fn gain(quarters: i32) -> f32 {
    const STEPS: [f32; 4] = [1.0, 1.189_207_1, std::f32::consts::SQRT_2, 1.681_792_8];
    STEPS[(quarters & 3) as usize] * f32::from_bits((((quarters >> 2).clamp(-100, 100) + 127) as u32) << 23)
}
