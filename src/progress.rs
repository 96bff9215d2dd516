//! A way for long work to say how far it is, without knowing who listens.

use std::sync::Arc;

/// Rough shares of one recording's work. What is left is done when the work ends.
pub const DECODING: f64 = 0.3;
pub const DECODING_WITH_OVERLAP: f64 = 0.92;
/// Of the work after decoding.
pub const NETWORK: f64 = 0.65;

#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl Progress {
    /// `listener` is told each further share of the work that is done.
    pub fn new(listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub fn advance(&self, share: f64) {
        self.0.iter().for_each(|listener| listener(share));
    }

    /// For a part of the work that is this `share` of it.
    pub fn part(&self, share: f64) -> Self {
        self.0.clone().map_or_else(Self::default, |listener| Self::new(move |done| listener(done * share)))
    }
}
