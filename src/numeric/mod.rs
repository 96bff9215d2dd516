//! Takes numbers and gives numbers: vector kernels, factorisations and order statistics.

pub mod linalg;
pub mod simd;
pub mod statistics;
