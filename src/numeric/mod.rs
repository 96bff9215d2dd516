//! Takes numbers and gives numbers: vector kernels, factorisations and order statistics, and ways to store and schedule them.

pub mod linalg;
pub mod packed;
pub mod simd;
pub mod statistics;
pub mod tasks;
