//! What tells the results of one model from those of another.

use super::Diarizer;
use crate::frontend::voiceprint::WEIGHTS;
use std::sync::LazyLock;
use xxhash_rust::xxh3::Xxh3Default;

/// Raise it with any change of code or constants that changes results.
const MODEL_VERSION: u32 = 1;

impl Diarizer {
    /// A hash of the built-in network and the tuned constants. A result that was stored under another is stale.
    pub fn model_fingerprint() -> u64 {
        static FINGERPRINT: LazyLock<u64> = LazyLock::new(|| {
            let mut hash = Xxh3Default::new();
            [&MODEL_VERSION.to_le_bytes(), WEIGHTS].into_iter().for_each(|part: &[u8]| hash.update(part));
            hash.digest()
        });
        *FINGERPRINT
    }
}
