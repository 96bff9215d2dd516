//! Speech where the user says that it is.

use super::Speech;
use crate::annotation::Span;
use crate::frontend::features::frames_in;

impl Speech {
    /// Its frames in each region, or all of a region where it has under a quarter. `length` is the recording's.
    pub fn within(self, regions: Option<&[Span]>, length: usize) -> Self {
        let Some(regions) = regions else { return self };
        let frames = |region: &Span| {
            let all = frames_in(region).start.min(length)..frames_in(region).end.min(length);
            let [first, end] = [all.start, all.end].map(|edge| self.frames.partition_point(|&frame| frame < edge));
            if 4 * (end - first) < all.len() { all.collect() } else { self.frames[first..end].to_vec() }
        };
        Self { frames: regions.iter().flat_map(frames).collect() }
    }
}
