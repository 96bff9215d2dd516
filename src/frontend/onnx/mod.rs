//! Models from other projects: their files, and the runtime that runs them.

#[cfg(feature = "fetch")]
mod fetch;
mod pinned;
mod runtime;

pub use pinned::{Pinned, sha256};
pub use runtime::Onnx;
