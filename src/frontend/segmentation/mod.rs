//! pyannote's segmentation model (Plaquet and Bredin 2023), which hears people who talk at once.
//!
//! In each window of 10 s it follows up to three local speakers, at most two at a time.

#[cfg(feature = "overlap")]
mod lstm;
#[cfg(feature = "overlap")]
mod model;
#[cfg(feature = "overlap")]
mod pyannet;
mod segmenter;
#[cfg(feature = "overlap")]
mod sincnet;
#[cfg(feature = "overlap")]
mod tensors;
mod window;
#[cfg(feature = "overlap")]
mod winograd;

#[cfg(feature = "overlap")]
pub use model::OverlapModel;
pub use segmenter::{Segmentation, Segmenter};
pub use window::{LOCAL_SPEAKERS, TAPER, Window};
