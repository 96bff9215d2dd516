//! A network on a stream. Each layer keeps the rows that its next output needs, so nothing is computed twice.

use super::{Map, Network};
use std::ops::Range;

pub struct Running {
    network: &'static Network,
    /// The input that each layer holds, once it has had any.
    held: Vec<Option<Map>>,
    /// The first frame that has not been pushed.
    next: isize,
}

impl Running {
    pub fn new(network: &'static Network) -> Self {
        Self { network, held: network.layers.iter().map(|_| None).collect(), next: network.field(0, 0).start }
    }

    /// The frames that the next input must have, for it to end at this one.
    pub fn until(&self, end: isize) -> Range<isize> {
        self.next..end.max(self.next)
    }

    /// The outputs that this input completes. `length` is the stream's frames, once it has ended.
    pub fn push(&mut self, mut new: Map, length: Option<usize>) -> Vec<f32> {
        new.first = self.next;
        self.next += (new.values.len() / new.row_size) as isize;
        for (layer, held) in self.network.layers.iter().zip(&mut self.held) {
            let input = match held {
                Some(held) => {
                    held.values.append(&mut new.values);
                    held
                }
                None => held.insert(new),
            };
            let [(1..), used] = layer.reach(input) else { return Vec::new() };
            new = layer.apply(input, length.unwrap_or(isize::MAX as usize), Vec::new());
            input.values.drain(..used * input.row_size);
            input.first += (used * input.spacing) as isize;
        }
        new.values
    }
}
