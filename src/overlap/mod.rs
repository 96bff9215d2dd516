//! People who talk at once, by pyannote's segmentation model (Plaquet and Bredin 2023).
//!
//! In each window of 10 s the model follows up to three local speakers, at most two at a time. Who they are is left to
//! clustering, which sees only the frames with one speaker.

mod crowd;
#[cfg(feature = "fetch")]
mod fetch;
#[cfg(feature = "overlap")]
mod model;
mod segmenter;
mod turns;
mod vote;
mod window;

#[cfg(feature = "fetch")]
pub use fetch::Fetch;
#[cfg(feature = "overlap")]
pub use model::OverlapModel;
pub use segmenter::{Segmentation, Segmenter};
pub use window::{LOCALS, Window};

use crate::speech::Speech;
use crate::timeline::{Labelled, Span, Timeline, Turn, frame_time, frames_in};
use crowd::Crowd;
use std::time::Duration;

/// The model's part in diarizing one recording.
pub struct Overlap<'a> {
    windows: &'a [Window],
    crowd: Crowd,
    speech: Speech,
}

impl<'a> Overlap<'a> {
    /// None without windows. `length` is the recording's frames, of which our own detector `heard` speech in some.
    pub fn new(windows: &'a [Window], length: usize, heard: &Speech, given: Option<&[Span]>) -> Option<Self> {
        let crowd = (!windows.is_empty()).then(|| Crowd::new(windows, length))?;
        let within = |regions: &[Span]| Speech {
            frames: regions.iter().flat_map(frames_in).take_while(|&frame| frame < length).collect(),
        };
        Some(Self { windows, speech: given.map_or_else(|| crowd.speech(heard), within), crowd })
    }

    /// The speech that clustering sees.
    pub fn alone(&self, heard: &Speech, loud: &Speech) -> Speech {
        self.crowd.alone(&self.speech, |frame| heard.has(frame) || loud.has(frame))
    }

    /// The places in `alone` where the local speaker changes.
    pub fn cuts(&self, alone: &Speech) -> impl Iterator<Item = usize> {
        self.crowd.changes().iter().map(|&change| alone.frames.partition_point(|&frame| frame < change))
    }

    /// `lay` makes turns of one speaker at a time. The second speakers go on top of those.
    pub fn timeline(&self, blocks: &[Labelled], lay: impl Fn(Vec<Labelled>) -> Timeline) -> Timeline {
        let [firsts, seconds] = turns::layers(self.windows, &self.crowd, &self.speech, blocks);
        let firsts = lay(firsts);
        let second = |(frames, speaker): Labelled| {
            // Given speech can end inside a frame.
            let under = firsts.turns().partition_point(|turn| turn.start < frame_time(frames.end));
            let end = under.checked_sub(1).map_or(Duration::ZERO, |last| firsts.turns()[last].end);
            Turn { start: frame_time(frames.start), end: frame_time(frames.end).min(end), speaker }
        };
        firsts.overlaid(&seconds.into_iter().map(second).collect::<Vec<_>>())
    }
}
