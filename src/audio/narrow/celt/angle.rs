//! The angle that shares a vector's length between its two halves. All is in integers, since the bits follow from it.

use opus_rs::bands::bitexact_log2tan;
use opus_rs::range_coder::RangeCoder;
use std::hint::select_unpredictable;

pub const RIGHT_ANGLE: i32 = 1 << 14;

/// What the halves are, which says how likely each angle is.
#[derive(Clone, Copy, PartialEq)]
pub enum Halves {
    /// The mean of two channels, and their difference.
    Channels,
    Times,
    Frequencies,
}

/// One of so many `steps` to a right angle, whose number is even.
#[inline(always)]
pub fn read(coder: &mut RangeCoder, halves: Halves, steps: u32) -> i32 {
    let middle = steps / 2;
    let step = match halves {
        Halves::Times => coder.dec_uint(steps + 1),
        // Up to the middle, each is three times as likely.
        Halves::Channels => {
            let (edge, total) = (3 * (middle + 1), 4 * middle + 3);
            let place = coder.decode(total);
            let (step, start, width) =
                if place < edge { (place / 3, place / 3 * 3, 3) } else { (place - edge + middle + 1, place, 1) };
            coder.update(start, start + width, total);
            step
        }
        // The chances rise in a line to the middle, and fall again.
        Halves::Frequencies => {
            let total = (middle + 1).pow(2);
            let place = coder.decode(total);
            let is_late = 2 * place >= middle * (middle + 1);
            let near = select_unpredictable(is_late, total - 1 - place, place);
            let inside = (((8 * near + 1) as f32).sqrt() as u32 - 1) / 2;
            let before = inside * (inside + 1) / 2;
            let start = select_unpredictable(is_late, total - before - inside - 1, before);
            coder.update(start, start + inside + 1, total);
            select_unpredictable(is_late, steps - inside, inside)
        }
    };
    (step * RIGHT_ANGLE as u32 / steps) as i32
}

/// Its cosine and sine in 15 bits, and how much more the second of two halves of so many `lines` needs.
#[inline(always)]
pub fn shares(angle: i32, lines: usize) -> ([i32; 2], i32) {
    let product = |a: i32, b: i32| (a * b + (1 << 14)) >> 15;
    // Damage can give a little more than a right angle, which wraps around in the crate too.
    let cosine = |angle: i32| {
        let square = i32::from(((angle * angle + (1 << 12)) >> 13) as i16);
        i32::from((32_768 - square + product(square, product(square, product(square, -626) + 8277) - 7651)) as i16)
    };
    match angle {
        0 => ([32_767, 0], -RIGHT_ANGLE),
        RIGHT_ANGLE => ([0, 32_767], RIGHT_ANGLE),
        _ => {
            let (first, second) = (cosine(angle), cosine(RIGHT_ANGLE - angle));
            ([first, second], product((lines as i32 - 1) << 7, bitexact_log2tan(second, first)))
        }
    }
}
