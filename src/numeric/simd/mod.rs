//! The hot loops, compiled for each instruction set and picked at run time.
//!
//! Loops are indexed, since an iterator's closure may be compiled without the wider instructions.
#![allow(clippy::needless_range_loop)]

pub mod convolution;
mod determinant;
mod dot;
pub mod fourier;
mod math;
mod matrix;
mod octet;
mod quad;

pub use determinant::log_determinant;
#[cfg(feature = "overlap")]
pub use math::exp2;
pub use math::{fold_sum, largest_magnitude, ln, lns, rounded, softmax};
pub use matrix::Matrix;

/// Compiles an expression for each instruction set and runs the best. What it calls must be `#[inline(always)]`.
macro_rules! vectorised {
    ($body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => $body)
    };
}
pub(crate) use vectorised;
