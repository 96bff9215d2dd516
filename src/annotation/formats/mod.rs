//! What we read and write as text, a module for each format.

pub mod audacity;
pub mod lines;
pub mod rttm;
pub mod textgrid;
pub mod uem;
pub mod vtt;

use std::time::Duration;

pub fn speaker_name(speaker: usize) -> String {
    format!("S{}", speaker + 1)
}

/// Seconds to the millisecond, exactly.
pub fn seconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_secs(), time.subsec_millis())
}

/// `hh:mm:ss.mmm`, with this decimal mark.
pub fn clock(time: Duration, mark: char) -> String {
    let seconds = time.as_secs();
    format!("{:02}:{:02}:{:02}{mark}{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, time.subsec_millis())
}

/// A user's text as text in HTML or WebVTT, outside of attributes.
pub fn markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}
