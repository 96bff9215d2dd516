//! A speaker embedding model from another project. It is slow, so it hears only the spans that are asked for.

mod embedder;
#[cfg(feature = "embedding")]
mod fbank;
#[cfg(feature = "embedding")]
mod model;

pub use embedder::{CALIBRATED, Embedder, embed_spans};
#[cfg(feature = "embedding")]
pub use model::EmbeddingModel;
