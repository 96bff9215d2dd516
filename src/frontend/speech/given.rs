//! Speech where the user says that it is.

use super::Speech;
use crate::annotation::Span;
use crate::frontend::features::{LogMel, frames_in};

impl Speech {
    /// The frames that rise above the noise, in the given regions if there are any.
    pub fn loud(log_mel: &LogMel, regions: Option<&[Span]>) -> Self {
        let loud = Self::by_level(log_mel);
        regions.map(|regions| Self::within(regions, &loud, log_mel.len())).unwrap_or(loud)
    }

    /// The `loud` frames of each region, or all its frames where under a quarter are loud. `length` is the recording's.
    fn within(regions: &[Span], loud: &Self, length: usize) -> Self {
        let frames = |region: &Span| {
            let all = frames_in(region).start.min(length)..frames_in(region).end.min(length);
            let [first, end] = [all.start, all.end].map(|edge| loud.frames.partition_point(|&frame| frame < edge));
            if 4 * (end - first) < all.len() { all.collect() } else { loud.frames[first..end].to_vec() }
        };
        Self { frames: regions.iter().flat_map(frames).collect() }
    }
}
