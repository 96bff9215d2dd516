//! Takes audio and gives a result: the settings, and the stages in order.

mod channels;
mod diarization;
mod fingerprint;
mod settings;
mod stages;

pub use diarization::{Change, Count, Diarization};
pub use settings::{Clustering, Settings};
pub(crate) use stages::Context;

use crate::Result;
use crate::frontend::Recording;
use crate::frontend::features::{cepstra, frame_time, is_telephone};
use crate::frontend::speech::Speech;
use crate::speakers::change::{Detector, Point, strongest};

/// Diarizes recordings under settings that have been checked.
///
/// The work runs on the current [rayon] thread pool, and the result is the same for any number of threads.
#[derive(Debug, Clone, Default)]
pub struct Diarizer {
    pub(crate) settings: Settings,
}

impl Diarizer {
    /// # Errors
    /// If a setting is out of range or contradicts another.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// Says who spoke when. A recording without speech has no turns and 0 speakers.
    pub fn diarize(&self, recording: &Recording) -> Diarization {
        self.diarize_channels(std::slice::from_ref(recording), &Context::default()).expect("nothing can cancel it")
    }

    /// With the changes thinned to the least gap, if one is set.
    pub(crate) fn spaced(&self, found: Diarization) -> Diarization {
        let gap = (self.settings.min_gap.unwrap_or(0.0) * 1000.0).ceil() as usize;
        Diarization {
            changes: strongest(found.changes, gap, |change| (change.time.as_millis() as usize, change.score)),
            ..found
        }
    }

    /// The peaks of the sliding-window test alone, without clustering.
    pub fn raw_changes(&self, recording: &Recording, detector: Detector) -> Vec<Change> {
        self.raw_curve_and_changes(recording, detector, &Context::default()).1
    }

    pub(crate) fn raw_curve_and_changes(
        &self,
        recording: &Recording,
        detector: Detector,
        context: &Context,
    ) -> (Vec<Change>, Vec<Change>) {
        let speech = Speech::loud(&recording.log_mel, context.speech);
        let cepstra = cepstra(&recording.log_mel, &speech.frames, is_telephone(&recording.log_mel, &speech.frames));
        let test = self.settings.raw_test(detector);
        let curve = test.curve(&cepstra, &speech);
        (timed(&curve, &speech), timed(&test.peaks(&curve, &speech), &speech))
    }
}

fn timed(points: &[Point], speech: &Speech) -> Vec<Change> {
    points.iter().map(|point| Change { time: frame_time(speech.frames[point.index]), score: point.score }).collect()
}
