//! What tells the results of one model from those of another.

use super::Diarizer;
use crate::frontend::{TUNING, activity, embedding};
use std::sync::LazyLock;
use xxhash_rust::xxh3::Xxh3Default;

/// Raise it with any change of code that changes results.
const MODEL_VERSION: u32 = 6;

impl Diarizer {
    /// A hash of the built-in networks and the tuned constants. A result that was stored under another is stale.
    pub fn model_fingerprint() -> u64 {
        static FINGERPRINT: LazyLock<u64> = LazyLock::new(|| {
            let mut hash = Xxh3Default::new();
            [
                &MODEL_VERSION.to_le_bytes(),
                activity::WEIGHTS,
                embedding::WEIGHTS,
                embedding::VERSION.as_bytes(),
                TUNING.as_bytes(),
            ]
            .into_iter()
            .for_each(|part: &[u8]| hash.update(part));
            hash.digest()
        });
        *FINGERPRINT
    }
}
