//! A linear map that weakens what a new day, room or microphone does to a voiceprint.
//! `scripts/networks/occasions.py` fits it, and stores it as a network of one layer.

use super::{DIMENSIONS, Voiceprint};
use crate::frontend::network::{Map, Network};
use std::sync::LazyLock;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

static WEIGHTS: &[u8] = include_bytes!("occasions.bin");
static MAP: LazyLock<Network> = LazyLock::new(|| Network::load(WEIGHTS).expect("the weights fit the code"));

/// Only the direction of either voiceprint has a meaning.
pub fn across_occasions(voiceprint: Voiceprint) -> Voiceprint {
    let length = voiceprint.iter().map(|x| x * x).sum::<f32>().max(f32::MIN_POSITIVE).sqrt();
    let values = voiceprint.map(|x| x / length).into();
    let mapped = MAP.run(Map { values, row_size: DIMENSIONS, first: 0, spacing: 1 }, 1);
    std::array::from_fn(|i| mapped[i])
}

/// It changes with the network and with this map.
pub fn version() -> &'static str {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| format!("whospoke-{:08x}", xxh3_64_with_seed(WEIGHTS, xxh3_64(super::WEIGHTS)) >> 32));
    &VERSION
}
