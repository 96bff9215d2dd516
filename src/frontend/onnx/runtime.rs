//! An ONNX model with one input and one output, run by rten from its [stem](Stem) on.

use super::stem::Stem;
use ndarray::{Array3, ArrayView3};
use rten::{Model, NodeId, RunOptions, ThreadPool, Value, ValueView};
use rten_onnx::onnx::ModelProto;
use std::sync::Arc;

pub struct Onnx {
    model: Model,
    stem: Option<Stem>,
}

/// A value of the graph, with its shape.
type Given<'a> = (NodeId, &'a [usize], &'a [f32]);

/// A caller that waited for rten's pool as one of our own pool would take on other work meanwhile, and so use more cores
/// than it was given. This also turns a panic on a malformed model into an error.
fn on_a_plain_thread<T: Send>(work: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|_| Err("the runtime failed on it".into()))
}

impl Onnx {
    pub fn load(bytes: Vec<u8>) -> Result<Self, String> {
        on_a_plain_thread(|| {
            let stem = ModelProto::parse_buf(&bytes).ok().and_then(|model| Stem::of(&model.graph?));
            Ok(Self { model: Model::load(bytes).map_err(text)?, stem })
        })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.model.metadata().get(key)
    }

    /// It takes one thread, so that the sums have one order.
    pub fn run(&self, shape: [usize; 3], values: &[f32]) -> Result<Vec<f32>, String> {
        let ([first, ..], &[output, ..]) = (self.model.input_ids(), self.model.output_ids()) else {
            return Err("it has no input".into());
        };
        let input = (*first, &shape[..], values);
        on_a_plain_thread(|| {
            let stem = self.past_stem(input);
            let known = stem.as_ref().and_then(|(node, shape, values)| Some((*node, &shape[..], values.as_slice()?)));
            let output = self.value(output, [input].into_iter().chain(known))?;
            output.into_tensor::<f32>().map(|values| values.into_data()).ok_or("its output is not of floats".into())
        })
    }

    /// The stem's output. Without it, rten works that out too.
    fn past_stem(&self, input: Given) -> Option<(NodeId, [usize; 4], Array3<f32>)> {
        let stem = self.stem.as_ref()?;
        let (first, last) = (self.model.find_node(&stem.input)?, self.model.find_node(&stem.output)?);
        let value = self.value(first, [input]).ok()?.into_shape_vec().ok()?;
        let ([1, channels, bands, times], values) = value else { return None };
        let output = stem.apply(ArrayView3::from_shape([channels, bands, times], &values).ok()?)?;
        let (channels, bands, times) = output.dim();
        Some((last, [1, channels, bands, times], output))
    }

    fn value<'a>(&self, node: NodeId, given: impl IntoIterator<Item = Given<'a>>) -> Result<Value, String> {
        let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
        let input =
            |(node, shape, values): Given<'a>| Ok((node, ValueView::from_shape(shape, values).map_err(text)?.into()));
        let inputs = given.into_iter().map(input).collect::<Result<_, String>>()?;
        let [value] = self.model.run_n(inputs, [node], Some(options)).map_err(text)?;
        Ok(value)
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn our_stem_gives_what_rten_gives_at_any_length() {
        let onnx = Onnx::load(std::fs::read("fixtures/onnx/convolutional.onnx").unwrap()).unwrap();
        assert_eq!(onnx.stem.as_ref().unwrap().output, "stem");
        for times in [5, 48, 101] {
            let values = noise(1, times * 80, 1.0);
            let input = (onnx.model.input_ids()[0], &[1, times, 80][..], &values[..]);
            let (node, shape, ours) = onnx.past_stem(input).unwrap();
            let theirs = onnx.value(node, [input]).unwrap().into_shape_vec::<f32, 4>().unwrap();
            assert_eq!(shape, theirs.0);
            ours.into_iter().zip(theirs.1).for_each(|(ours, theirs)| assert_close(ours, theirs, 1e-4));
        }
    }
}
