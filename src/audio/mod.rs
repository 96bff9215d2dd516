//! Takes the bytes of a recording and gives samples: as they are, or in blocks at 16 kHz.
//!
//! The content decides how a file is decoded. It can be WAV, FLAC, MP3, Ogg Vorbis or AIFF, or AAC or ALAC in an M4A,
//! MP4 or MOV file.
//!
//! ```
//! use whospoke::audio::{Channel, Reader, Source};
//!
//! let mut reader = Reader::new(Source::open("fixtures/formats/clip.flac")?, Channel::Mix)?;
//! let mut samples = 0;
//! while let Some(signals) = reader.read()? {
//!     samples += signals[0].len();
//! }
//! assert!(samples > reader.rate() as usize);
//! assert_eq!(reader.finish()?, [""; 0]);
//! # Ok::<(), whospoke::Error>(())
//! ```

mod blocks;
mod channel;
mod decode;
mod guard;
mod reader;
mod resample;
mod source;

pub use channel::{Channel, MOST_CHANNELS};
pub use guard::silence_caught_panics;
pub use reader::Reader;
pub use source::Source;

pub(crate) use blocks::of_samples;

use crate::{Error, Result};

/// The rate at which all analysis runs, in hertz.
pub const RATE: u32 = 16_000;
const LONGEST_HOURS: u64 = 48;

fn check_length(samples: u64, rate: u32) -> Result<()> {
    let refusal =
        || Error::Unusable(format!("it is longer than the limit of {LONGEST_HOURS} hours; cut it into parts"));
    (samples <= LONGEST_HOURS * 3600 * u64::from(rate)).then_some(()).ok_or_else(refusal)
}
