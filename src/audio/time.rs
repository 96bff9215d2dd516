//! Time in whole nanoseconds. The type is wide enough that no sum or product of a header's numbers overflows.

use crate::{Error, Result};
use std::time::Duration;

pub type Nanos = i128;

pub const SECOND: Nanos = 1_000_000_000;
pub const MILLISECOND: Nanos = 1_000_000;
/// Opus is timed and played at this rate, though it can be decoded straight to a few lower ones.
pub const OPUS_RATE: u32 = 48_000;

/// The time of `ticks` on a clock with `rate` of them a second.
pub fn nanos(ticks: impl Into<i128>, rate: u32) -> Nanos {
    let rate = i128::from(rate.max(1));
    (ticks.into() * SECOND + rate / 2).div_euclid(rate)
}

/// The nearest number of samples, or none for a negative time.
pub fn samples(time: Nanos, rate: u32) -> usize {
    usize::try_from((time.clamp(0, 1 << 90) * i128::from(rate) + SECOND / 2) / SECOND).unwrap_or(usize::MAX)
}

pub fn duration(time: Nanos) -> Duration {
    Duration::try_from_secs_f64(seconds(time.max(0))).unwrap_or(Duration::MAX)
}

pub fn seconds(time: Nanos) -> f64 {
    time as f64 / SECOND as f64
}

const LONGEST_HOURS: i128 = 48;

pub fn check_length(length: Nanos) -> Result<()> {
    let refusal =
        || Error::unusable(format!("it is longer than the limit of {LONGEST_HOURS} hours"), "cut it into parts");
    (length <= LONGEST_HOURS * 3600 * SECOND).then_some(()).ok_or_else(refusal)
}
