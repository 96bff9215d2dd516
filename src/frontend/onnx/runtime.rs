//! An ONNX model with one input and one output, run by rten.

use rten::{Model, RunOptions, ThreadPool, ValueView};
use std::sync::Arc;

pub struct Onnx(Model);

/// A caller that waited for rten's pool as one of our own pool would take on other work meanwhile, and so use more cores
/// than it was given. This also turns a panic on a malformed model into an error.
fn on_a_plain_thread<T: Send>(work: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|_| Err("the runtime failed on it".into()))
}

impl Onnx {
    pub fn load(bytes: Vec<u8>) -> Result<Self, String> {
        on_a_plain_thread(|| Model::load(bytes).map(Self).map_err(|error| error.to_string()))
    }

    #[cfg(feature = "embedding")]
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.0.metadata().get(key)
    }

    /// It takes one thread, so that the sums have one order. The output has `RANK` axes.
    pub fn run<const RANK: usize>(&self, shape: [usize; 3], input: &[f32]) -> Result<Vec<f32>, String> {
        on_a_plain_thread(|| {
            let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
            let input = ValueView::from_shape(shape, input).map_err(|error| error.to_string())?;
            let output = self.0.run_one(input.into(), Some(options)).map_err(|error| error.to_string())?;
            output.into_shape_vec::<f32, RANK>().map(|(_, values)| values).map_err(|error| error.to_string())
        })
    }
}
