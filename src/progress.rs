//! A way for long work to say how far it is, without knowing who listens.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Arc<dyn Fn(f64) + Send + Sync>>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    pub fn cancelled_by(cancelled: Arc<AtomicBool>) -> Self {
        Self { listener: None, cancelled }
    }

    /// `listener` is told each further share of the work that is done.
    pub fn telling(self, listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Fails once the work is cancelled. A stage may then have skipped part of its work, so check before using it.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn advance(&self, share: f64) {
        self.listener.iter().for_each(|listener| listener(share));
    }

    /// The shares of the stages are rough, so the rest is reported at the end.
    pub fn finish(&self) {
        self.advance(1.0);
    }

    /// For a part of the work that is this `share` of it.
    pub fn part(&self, share: f64) -> Self {
        let whole = self.clone();
        self.clone().telling(move |done| whole.advance(done * share))
    }
}
