//! The activity network on a stream.

use super::input::FLOOR_REACH;
use super::{HALF_STEP, Moment, NETWORK, STEP, input};
use crate::frontend::features::LogMel;
use crate::frontend::network::Running;

pub struct LiveActivity(Running);

impl LiveActivity {
    /// The frames before the new ones that it needs.
    pub const MEMORY: usize = (FLOOR_REACH + 1) * HALF_STEP;

    pub fn new() -> Self {
        Self(Running::new(&NETWORK))
    }

    /// The moments that the newest frames complete. `log_mel` starts at the stream's frame `origin`, on a step.
    pub fn advance(&mut self, log_mel: &LogMel, origin: usize, has_ended: bool) -> Vec<Moment> {
        let length = origin + log_mel.len();
        let frames = self.0.until(match has_ended {
            true => NETWORK.field(0, (length - 1) / STEP * STEP).end,
            false => (length / HALF_STEP * HALF_STEP) as isize,
        });
        let input = input(log_mel, frames.start - origin as isize..frames.end - origin as isize);
        self.0.push(input, has_ended.then_some(length)).as_chunks().0.iter().map(Moment::new).collect()
    }
}
