//! Takes frames and gives labels: where the speaker changes, who speaks, how many speak, and who talks over whom.

pub mod cepstral_means;
pub mod change;
pub mod clean;
pub mod cluster;
pub mod confidence;
pub mod grounds;
pub mod live;
pub mod objective;
pub mod overlap;
#[allow(missing_docs, reason = "it is no part of the API")]
pub mod tuning;
pub mod turns;
pub mod voice;
