//! The constants that belong to the built-in networks. `make tune` fits them and stores them beside the weights.

use super::cluster::{Counting, Search, Transitions, Weighting};
use super::live::Following;
use super::objective::Plda;
use super::turns::Smoothing;
use crate::frontend::TUNING;
use crate::frontend::speech::{Detection, Switch};
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub speech: Detection,
    pub overlap: Switch,
    pub turns: Smoothing,
    pub transitions: Transitions,
    pub blocks: Weighting,
    pub plda: Plda,
    pub search: Search,
    pub count: Counting,
    pub live: Following,
    /// For voices from different recordings. `scripts/networks/occasions.py` fits it.
    pub occasions: Plda,
}

impl Tuning {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Tuning> =
            LazyLock::new(|| serde_json::from_str(TUNING).expect("the stored constants fit the code"));
        &BUILT_IN
    }
}
