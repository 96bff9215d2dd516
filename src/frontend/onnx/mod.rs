//! Models from other projects: their files, and the runtime that runs them.

#[cfg(feature = "fetch")]
mod fetch;
mod pinned;
#[cfg(feature = "embedding")]
mod runtime;
#[cfg(feature = "embedding")]
mod stem;
mod tensor;

pub use pinned::{Pinned, sha256};
#[cfg(feature = "embedding")]
pub use runtime::Onnx;
#[cfg(feature = "overlap")]
pub use tensor::floats;
