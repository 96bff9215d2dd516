//! What ffmpeg says of a file when it is given no output.

use crate::audio::time::{Nanos, SECOND};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Listing<'a> {
    /// The description of each audio stream, by its index.
    pub sounds: BTreeMap<usize, &'a str>,
    /// The index and the codec of the first video stream.
    pub picture: Option<(usize, &'a str)>,
    /// None if it is guessed from the bit rate.
    pub duration: Option<Nanos>,
    /// Whether ffmpeg doubts the format. It would decode such a file into noise.
    pub is_guess: bool,
}

impl<'a> Listing<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut listing = Self { is_guess: text.contains("only with low score"), ..Self::default() };
        for line in text.lines().map(str::trim_start) {
            if let Some(rest) = line.strip_prefix("Stream #0:") {
                let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
                let Ok(index) = digits.parse() else { continue };
                if let Some((_, description)) = rest.split_once(": Audio: ") {
                    listing.sounds.insert(index, description);
                } else if let Some((_, video)) = rest.split_once(": Video: ").filter(|_| !rest.contains("attached pic"))
                {
                    listing.picture.get_or_insert((index, video.split([' ', ',']).next().unwrap_or_default()));
                }
            } else if let Some(rest) = line.strip_prefix("Duration: ") {
                let mut fields = rest.split(", ");
                let mut clock = fields.next().unwrap_or_default().split(':');
                let end = clock.try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
                // Some containers count their duration from 0, and not from their start.
                let start = fields.find_map(|field| field.strip_prefix("start: ")?.parse::<f64>().ok()).unwrap_or(0.0);
                let length = |end: f64| if (0.0..end).contains(&start) { end - start } else { end };
                let end = end.filter(|_| !text.contains("Estimating duration"));
                listing.duration = end.map(|end| (length(end) * SECOND as f64) as Nanos);
            }
        }
        listing
    }
}
