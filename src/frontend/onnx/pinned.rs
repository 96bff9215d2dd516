//! One file of a Hugging Face repository, at one revision.

use sha2::{Digest, Sha256};

#[cfg_attr(not(feature = "fetch"), allow(dead_code, reason = "the rest says where to fetch it"))]
pub struct Pinned {
    /// The parameter that takes a copy of it.
    pub parameter: &'static str,
    pub repository: &'static str,
    pub commit: &'static str,
    pub file: &'static str,
    pub sha256: &'static str,
    pub bytes: u64,
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
