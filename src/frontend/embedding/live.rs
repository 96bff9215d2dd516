//! The embedding network on a stream.

use super::{DIMENSIONS, Embeddings, NETWORK, STEP, STRIDE, input, level};
use crate::frontend::features::LogMel;
use crate::frontend::network::Running;
use crate::numeric::simd::vectorised;

pub struct LiveEmbeddings {
    network: Running,
    /// An output that waits for the second of its step.
    outputs: Vec<f32>,
}

impl LiveEmbeddings {
    pub fn new() -> Self {
        Self { network: Running::new(&NETWORK), outputs: Vec::new() }
    }

    /// The steps that the newest frames complete. `log_mel` starts at the stream's frame `origin`, on a step.
    pub fn advance(&mut self, log_mel: &LogMel, origin: usize, has_ended: bool) -> Embeddings {
        let length = origin + log_mel.len();
        let end =
            if has_ended { NETWORK.field(0, length.next_multiple_of(STEP) - STRIDE).end } else { length as isize };
        let (frames, levels) =
            (self.network.until(end), vec![level::latest(log_mel.energies()); log_mel.len().div_ceil(STEP)]);
        let frames = frames.start - origin as isize..frames.end - origin as isize;
        self.outputs
            .extend(self.network.push(vectorised!(input(log_mel, frames, &levels)), has_ended.then_some(length)));
        let embeddings = Embeddings::of_outputs(&self.outputs);
        self.outputs.drain(..embeddings.places.len() * 2 * DIMENSIONS);
        embeddings
    }
}
