//! Takes frames and gives labels: where the speaker changes, who speaks, how many speak, and who talks over whom.

pub mod change;
pub mod cluster;
pub mod overlap;
pub mod turns;
pub mod voice;
