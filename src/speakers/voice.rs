//! Are two recordings of the same person? The one-or-two test again, on their voiceprints.

use super::cluster::{Grid, Observations};
use super::objective::{Cost, Speaker};
use super::tuning::Tuning;
use crate::frontend::Recording;
use crate::frontend::activity::Activity;
use crate::frontend::features::FRAME_RATE;
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::Voiceprints;
use crate::progress::Progress;
use crate::selection::{Cluster, Criterion, posterior};
use crate::{Error, Result};
use serde::Deserialize;

const LEAST_SECONDS: f64 = 1.5;

/// From the objective's log Bayes factor, which is tuned within recordings, to log odds across two.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    slope: f64,
    intercept: f64,
}

/// What a recording of one person says about their voice.
///
/// It is an aid for sorting recordings, and not for authentication or forensics.
///
/// ```
/// use whospoke::{Recording, Voice};
///
/// let voice = Voice::of(&Recording::open("fixtures/conversation.wav")?)?;
/// assert!(voice.compare(&voice).probability > 0.9);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Voice {
    speaker: Speaker,
    calibration: Calibration,
}

/// One person or two?
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The calibrated log likelihood ratio of one person to two, in nats.
    pub log_ratio: f64,
    /// The probability of one person, if one and two were equally likely beforehand.
    pub probability: f64,
}

impl Voice {
    /// Pools all the speech in the recording.
    ///
    /// # Errors
    /// If it has less than 1.5 s of speech.
    pub fn of(recording: &Recording) -> Result<Self> {
        let (log_mel, tuning, progress) = (&recording.log_mel, Tuning::built_in(), Progress::default());
        let activity = Activity::new(log_mel, &progress);
        let speech = Speech::by_network(&activity, tuning.speech);
        Self::of_speech(&speech, &activity, &Voiceprints::new(log_mel, &speech, &activity, &progress), tuning)
    }

    pub(crate) fn of_speech(
        speech: &Speech,
        activity: &Activity,
        prints: &Voiceprints,
        tuning: &Tuning,
    ) -> Result<Self> {
        let seconds = speech.frames.len() as f64 / FRAME_RATE;
        if seconds < LEAST_SECONDS {
            let remedy = format!("give at least {LEAST_SECONDS} s, and better 8 s");
            return Err(Error::Unusable(format!("too little speech to compare ({seconds:.2} s); {remedy}")));
        }
        let (grid, heard) =
            (Grid::new(speech, tuning.transitions), Observations { activity, prints, timbre: None, telephone: false });
        let all = heard.of_blocks(&grid, speech, tuning.blocks).total(0..grid.blocks.len());
        Ok(Self { speaker: Speaker::new(tuning.plda, Cost::default(), [all].into_iter()), calibration: tuning.compare })
    }

    /// The order of the two does not matter.
    pub fn compare(&self, other: &Self) -> Comparison {
        let gain = self.speaker.split_gain(&other.speaker, Criterion::Evidence);
        let log_ratio = gain.map_or(0.0, |gain| self.calibration.intercept - self.calibration.slope * gain);
        Comparison { log_ratio, probability: posterior(&[Some(log_ratio), Some(0.0)]).map_or(0.5, |both| both[0]) }
    }
}
