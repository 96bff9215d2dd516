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
        on_a_plain_thread(|| Model::load(bytes).map(Self).map_err(text))
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.0.metadata().get(key)
    }

    /// It takes one thread, so that the sums have one order.
    pub fn run(&self, shape: [usize; 3], values: &[f32]) -> Result<Vec<f32>, String> {
        let (&input, &output) = self.0.input_ids().first().zip(self.0.output_ids().first()).ok_or("it has no input")?;
        on_a_plain_thread(|| {
            let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
            let inputs = vec![(input, ValueView::from_shape(shape, values).map_err(text)?.into())];
            let [output] = self.0.run_n(inputs, [output], Some(options)).map_err(text)?;
            output.into_tensor::<f32>().map(|values| values.into_data()).ok_or("its output is not of floats".into())
        })
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
