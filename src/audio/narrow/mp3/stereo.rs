//! From a jointly coded pair to its left and right.

use super::granule::{Band, KEPT, LINES, Scalefactors};
use std::f32::consts::{FRAC_1_SQRT_2, PI};

/// The position that says a band has none.
const NOWHERE: u8 = 7;

/// With intensity stereo, the right channel's bands above its last line have `positions` in place of scalefactors.
pub fn separate(lines: &mut [[f32; LINES]; 2], is_mid_side: bool, positions: Option<(&[Band], &Scalefactors)>) {
    let [left, right] = lines;
    let sum_and_difference = |left: &mut [f32], right: &mut [f32]| {
        for (left, right) in left.iter_mut().zip(right).filter(|_| is_mid_side) {
            (*left, *right) = ((*left + *right) * FRAC_1_SQRT_2, (*left - *right) * FRAC_1_SQRT_2);
        }
    };
    let Some((bands, positions)) = positions else { return sum_and_difference(&mut left[..KEPT], right) };
    let mut has_begun = [false; 3];
    for (Band { lines, window }, position) in bands.iter().zip(positions.0).rev() {
        let (left, right) = (&mut left[lines.clone()], &mut right[lines.clone()]);
        let windows = &mut has_begun[window.map_or(0..3, |window| window..window + 1)];
        if right.iter().any(|&line| line != 0.0) {
            windows.fill(true);
        }
        if windows.contains(&true) || position >= NOWHERE {
            sum_and_difference(left, right);
        } else {
            let (sine, cosine) = (f32::from(position) * PI / 12.0).sin_cos();
            for (left, right) in left.iter_mut().zip(right) {
                (*left, *right) = (*left * sine / (sine + cosine), *left * cosine / (sine + cosine));
            }
        }
    }
}
