//! Takes the bytes of a recording and gives samples: as they are, or in blocks at 16 kHz.
//!
//! The content decides how a file is decoded. WAV, RF64, AIFF, CAF, FLAC, MP3, AAC, Ogg, MP4, Matroska and WebM are
//! built in, with their usual codecs. Everything else goes to `ffmpeg`, as a child process, if that is on the `PATH`.
//! The samples are on a player's clock: edit lists are followed, and a late start or a gap is silence.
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
//! assert_eq!(reader.finish()?, []);
//! # Ok::<(), whospoke::Error>(())
//! ```

mod alignment;
mod batches;
mod blocks;
mod bytes;
mod channel;
mod clock;
mod codec;
mod containers;
mod decode;
mod delay;
mod extensions;
mod ffmpeg;
mod filter;
mod guard;
mod narrow;
mod opus;
mod packets;
mod pipe;
mod reader;
mod resample;
mod source;
mod ticks;
mod time;
mod tracks;

pub use channel::{Channel, MOST_CHANNELS};
pub use extensions::EXTENSIONS;
pub use guard::silence_caught_panics;
pub use reader::Reader;
pub use source::Source;
pub use tracks::Audio;

pub(crate) use extensions::is_named_as_audio;
#[cfg(feature = "tasks")]
pub(crate) use packets::Packets;
pub(crate) use resample::RATES;
pub(crate) use ticks::Ticks;
pub(crate) use tracks::Track;

use time::check_length;

/// The rate at which all analysis runs, in hertz.
pub const RATE: u32 = 16_000;
