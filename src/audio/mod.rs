//! From a file to blocks of samples at 16 kHz.

mod channel;
#[cfg(feature = "cli")]
mod cut;
mod decode;
mod guard;
mod resample;
mod source;

pub use channel::{Channel, MOST_CHANNELS, Mixer};
#[cfg(feature = "cli")]
pub use cut::{Cutter, Piece};
pub use decode::Decoder;
pub use guard::silence_caught_panics;
pub use resample::Resampler;
pub use source::Source;

use crate::{Error, Result};

/// The rate at which all analysis runs, in hertz.
pub const RATE: u32 = 16_000;
const LONGEST_HOURS: u64 = 48;

/// Files with these extensions, in any letter case, are the inputs in a folder. Some are listed only to be refused by name.
pub const EXTENSIONS: [&str; 20] = [
    "wav", "wave", "flac", "mp3", "ogg", "oga", "m4a", "m4b", "aac", "aif", "aiff", "aifc", "opus", "wma", "amr", "au",
    "caf", "sph", "w64", "rf64",
];

fn check_length(samples: u64, rate: u32) -> Result<()> {
    let refusal =
        || Error::Unusable(format!("it is longer than the limit of {LONGEST_HOURS} hours; cut it into parts"));
    (samples <= LONGEST_HOURS * 3600 * u64::from(rate)).then_some(()).ok_or_else(refusal)
}
