//! Are two recordings of the same person? The one-or-two test again, on their voiceprints.

use crate::frontend::Recording;
use crate::frontend::features::FRAME_RATE;
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::{DIMENSIONS, Voiceprints};
use crate::models::shift::Shift;
use crate::progress::Progress;
use crate::selection::{Criterion, posterior, split_gain};
use crate::{Error, Result};

const LEAST_SECONDS: f64 = 1.5;
/// What a second of speech says about each dimension of the voice, as a precision.
const PRECISION: f32 = 0.5;
/// The variance of a recording's offset from its speaker. It keeps hours of speech from meaning certainty.
const OCCASION: f32 = 0.3;
/// From the ELBO ratio to log odds, by logistic regression on speakers kept out of training. The intercept lies between
/// the best for pairs from one occasion and the best for pairs from two.
const SLOPE: f64 = 0.24;
const INTERCEPT: f64 = -2.1;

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
pub struct Voice(Shift);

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
        let loud = Speech::by_level(&recording.log_mel);
        let prints = Voiceprints::new(&recording.log_mel, &loud.frames, &Progress::default());
        let speech = Speech::by_network(&recording.log_mel, &prints, &loud);
        let seconds = speech.frames.len() as f64 / FRAME_RATE;
        if seconds < LEAST_SECONDS {
            let remedy = format!("give at least {LEAST_SECONDS} s, and better 8 s");
            return Err(Error::Unusable(format!("too little speech to compare ({seconds:.2} s); {remedy}")));
        }
        let sum = prints.sum(speech.frames.iter().copied());
        // Noise and echo shorten a voiceprint, so it gets the length that the model expects.
        let precision = PRECISION * seconds as f32;
        let squares: f32 = sum.iter().map(|value| value * value).sum();
        let scale = (DIMENSIONS as f32 * precision * (1.0 + precision) / squares).sqrt();
        let pull = sum.iter().map(|value| value * scale).collect();
        Ok(Self(Shift { precision: vec![precision; DIMENSIONS], pull }.through_offset(OCCASION)))
    }

    /// The order of the two does not matter.
    pub fn compare(&self, other: &Self) -> Comparison {
        let gain = split_gain(Criterion::Elbo, &self.0.bound_with(&other.0), &self.0, &other.0);
        let log_ratio = gain.map_or(0.0, |gain| INTERCEPT - SLOPE * gain);
        Comparison { log_ratio, probability: posterior(&[Some(log_ratio), Some(0.0)]).map_or(0.5, |both| both[0]) }
    }
}
