//! A network on a stream. Each layer keeps the rows that its next output needs, so nothing is computed twice.

use super::{Map, Network};
use std::ops::Range;

pub struct Running {
    network: &'static Network,
    /// The input that each layer holds, once it has had any. The last layer needs no earlier rows.
    held: Vec<Option<Map>>,
    /// The first frame that has not been pushed.
    next: isize,
}

impl Running {
    pub fn new(network: &'static Network) -> Self {
        Self { network, held: network.hidden.iter().map(|_| None).collect(), next: network.field(0, 0).start }
    }

    /// The frames that the next input must have, for it to end at this one.
    pub fn until(&self, end: isize) -> Range<isize> {
        self.next..end.max(self.next)
    }

    /// The outputs that this input completes. `length` is the stream's frames, once it has ended.
    pub fn push(&mut self, input: Map, length: Option<usize>) -> Vec<f32> {
        let (mut room, mut new) = (Vec::new(), Map { values: &input.values[..], first: self.next });
        self.next += (new.values.len() / self.network.hidden[0].input.row_size) as isize;
        for (layer, held) in self.network.hidden.iter().zip(&mut self.held) {
            let input = held.get_or_insert_with(|| Map { values: Vec::new(), first: new.first });
            input.values.extend_from_slice(new.values);
            new = layer.apply(input.view(), length.unwrap_or(isize::MAX as usize / 2), &mut room);
            layer.pass(input);
        }
        self.network.last.outputs(new)
    }
}
