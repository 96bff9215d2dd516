//! People who talk at once: joins the segmentation model's local speakers to the speakers of the recording.
//!
//! Who the local speakers are is left to clustering, which sees only the frames with one speaker.

mod count;
pub mod fast;
mod reconstruct;
mod vote;

use super::turns::Labelled;
use crate::annotation::{Span, Timeline, Turn};
use crate::frontend::features::{frame_time, frames_in};
use crate::frontend::segmentation::Window;
use crate::frontend::speech::Speech;
use count::InstantaneousCount;
use std::sync::Arc;
use std::time::Duration;

/// The model's part in diarizing one recording.
pub struct Overlap {
    windows: Arc<Vec<Window>>,
    count: InstantaneousCount,
    speech: Speech,
}

impl Overlap {
    /// `length` is the recording's frames, of which our own detector `heard` speech in some.
    pub fn new(windows: Arc<Vec<Window>>, length: usize, heard: &Speech, given: Option<&[Span]>) -> Self {
        let count = InstantaneousCount::new(&windows, length, heard);
        let within = |regions: &[Span]| Speech {
            frames: regions.iter().flat_map(frames_in).take_while(|&frame| frame < length).collect(),
        };
        Self { windows, speech: given.map_or_else(|| count.speech(heard), within), count }
    }

    /// The speech that clustering sees.
    pub fn alone(&self, heard: &Speech) -> Speech {
        self.count.alone(&self.speech, |frame| heard.has(frame))
    }

    /// The places in `alone` where the local speaker changes.
    pub fn cuts(&self, alone: &Speech) -> impl Iterator<Item = usize> {
        self.count.changes().iter().map(|&change| alone.frames.partition_point(|&frame| frame < change))
    }

    /// `to_turns` makes turns of one speaker at a time. The second speakers go on top of those.
    pub fn reconstruct(&self, blocks: &[Labelled], to_turns: impl Fn(Vec<Labelled>) -> Timeline) -> Timeline {
        let [firsts, seconds] = reconstruct::first_and_second(&self.windows, &self.count, &self.speech, blocks);
        overlaid(&to_turns(firsts), seconds)
    }
}

fn overlaid(firsts: &Timeline, seconds: Vec<Labelled>) -> Timeline {
    let second = |(frames, speaker): Labelled| {
        // Given speech can end inside a frame.
        let under = firsts.turns().partition_point(|turn| turn.start < frame_time(frames.end));
        let end = under.checked_sub(1).map_or(Duration::ZERO, |last| firsts.turns()[last].end);
        Turn { start: frame_time(frames.start), end: frame_time(frames.end).min(end), speaker }
    };
    firsts.overlaid(&seconds.into_iter().map(second).collect::<Vec<_>>())
}
