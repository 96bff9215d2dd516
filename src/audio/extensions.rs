//! The names that recordings have.

use std::path::Path;

/// Files with these extensions are the recordings in a folder: sound, and then video. Some need ffmpeg.
pub const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "rf64", "w64", "flac", "mp3", "mp2", "mpga", "ogg", "oga", "opus", "spx", "m4a", "m4b",
    "m4r", "aac", "aif", "aiff", "aifc", "caf", "mka", "weba", "wma", "amr", "awb", "3ga", "au", "sph", "gsm", "ac3",
    "eac3", "dts", "wv", "ape", "tta", "dss", "ra", "qta", "mp4", "m4v", "mov", "qt", "3gp", "3g2", "mkv", "webm",
    "ogv", "avi", "wmv", "asf", "flv", "f4v", "mpg", "mpeg", "vob", "ts", "mts", "m2ts", "mxf",
];

pub fn is_named_as_audio(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
