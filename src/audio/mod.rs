//! From a file to blocks of mono samples at 16 kHz.

mod decode;
mod resample;

pub use decode::Decoder;
pub use resample::Resampler;

/// The rate at which all analysis runs, in hertz.
pub const RATE: u32 = 16_000;

/// Files with these extensions, in any letter case, are the inputs in a folder.
pub const EXTENSIONS: [&str; 11] = ["wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "m4a", "aac", "aif", "aiff"];
