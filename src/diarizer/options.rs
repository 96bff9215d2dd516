//! What goes with one call, and decoding under it.

use super::Context;
use crate::annotation::{LATEST, Span, Timeline, support};
use crate::audio::{Channel, Source};
use crate::frontend::segmentation::Segmentation;
use crate::frontend::{Analysis, Needs, Recording, Summary};
use crate::progress::Progress;
use crate::speakers::voice::KnownVoices;
use crate::{Error, Result};
use ndarray::ArrayView2;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The rough share of one recording's work that decoding takes.
const DECODING: f64 = 0.2;
const DECODING_WITH_OVERLAP: f64 = 0.85;

/// What belongs to one recording or one call, where [`Settings`](crate::Settings) holds for all. Start from the default.
///
/// ```
/// use std::sync::Arc;
/// use std::time::Duration;
/// use whospoke::{Diarizer, Options};
///
/// let mut options = Options::default();
/// options.speech = Some(vec![Duration::from_secs(2)..Duration::from_secs(20)]);
/// options.speakers = Some(2..=2);
/// options.progress = Some(Arc::new(|done| eprint!("\r{:3.0}%", 100.0 * done)));
///
/// let found = Diarizer::default().diarize_file("fixtures/conversation.wav", &options)?;
/// assert_eq!(found.timeline.speakers(), 2);
/// assert_eq!(Some(found.timeline.speech()), options.speech);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the speech is, so that it is not detected. The turns then cover exactly these regions, to the millisecond.
    /// They hold for each channel that is split.
    pub speech: Option<Vec<Span>>,
    /// Who spoke when, so that nothing is clustered. The result has these turns, with their confidence and voices.
    pub turns: Option<Timeline>,
    /// The least and the most length of the stretches in [`Diarization::clean`](crate::Diarization::clean).
    pub clean: Option<RangeInclusive<Duration>>,
    /// The fewest and the most speakers, from 1 to 1000, in place of the bounds in the settings.
    pub speakers: Option<RangeInclusive<usize>>,
    /// Which channels are decoded.
    pub channel: Channel,
    /// Which audio stream is decoded, counted from 1, in place of the file's default one.
    pub audio_stream: Option<usize>,
    /// The model that listens for people who talk at once, while the audio is decoded.
    #[cfg(feature = "overlap")]
    pub overlap: Option<Arc<crate::frontend::segmentation::OverlapModel>>,
    /// People who get their names. They are evidence while clustering, too.
    pub voices: Option<Arc<KnownVoices>>,
    /// Whether to fill [`Diarization::voices`](crate::Diarization::voices).
    pub embeddings: bool,
    /// Is told the rough share of the work that is done, which never falls, from any of the working threads.
    ///
    /// Decoding goes from 0 to part of the way, and diarizing goes on from there to 1.
    pub progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
    /// Once any thread sets this, the call soon ends with [`Error::Cancelled`].
    /// Clones of these options share it.
    pub cancel: Arc<AtomicBool>,
}

impl Options {
    /// Decodes a source into one recording, or into one for each channel under [`Channel::Split`].
    ///
    /// # Errors
    /// If it is not audio, is past a limit, has samples that are not finite, or lacks the channel or the stream; or if cancelled.
    pub fn decode(&self, source: Source) -> Result<Vec<Recording>> {
        Ok(self.summarise(source, Recording::NEEDS, self.decoding())?.into_iter().map(Recording::new).collect())
    }

    /// This is the first `share` of the call's work.
    pub(super) fn summarise(&self, source: Source, needs: Needs, share: f64) -> Result<Vec<Summary>> {
        let source = self.audio_stream.into_iter().fold(source, Source::with_audio_stream);
        self.analysis(needs).of_source(source.reporting(self.progress(0.0..share)))
    }

    /// The same for mono samples with full scale at ±1, and their rate in hertz. `channel` and `audio_stream` play no part.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite; or if cancelled.
    pub fn decode_samples(&self, samples: &[f32], rate: u32) -> Result<Recording> {
        Recording::of_samples(samples, rate, self.model(), &self.progress(0.0..self.decoding()))
    }

    /// The same for an array in any layout, with a row for each channel. It follows `channel`, and makes no copy.
    ///
    /// ```
    /// use whospoke::ndarray::Array2;
    ///
    /// let interleaved = Array2::<i16>::zeros((48_000, 2));
    /// let mixed = whospoke::Options::default().decode_array(interleaved.t(), 32768.0, 48_000)?;
    /// assert_eq!((mixed.len(), mixed[0].duration().as_millis()), (1, 1000));
    /// # Ok::<(), whospoke::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Options::decode_samples`], and if it has no channels, over 64, or not the one that is asked for.
    pub fn decode_array<T>(&self, samples: ArrayView2<T>, full_scale: f64, rate: u32) -> Result<Vec<Recording>>
    where
        T: Copy + Into<f64> + Sync,
    {
        let progress = self.progress(0.0..self.decoding());
        let summaries = self.analysis(Recording::NEEDS).of_array((samples, full_scale.recip()), rate, &progress)?;
        Ok(summaries.into_iter().map(Recording::new).collect())
    }

    fn analysis(&self, needs: Needs) -> Analysis {
        Analysis { channel: self.channel, needs, model: self.model() }
    }

    pub(super) fn has_model(&self) -> bool {
        self.model().is_some()
    }

    fn model(&self) -> Option<Arc<dyn Segmentation>> {
        #[cfg(feature = "overlap")]
        return self.overlap.as_ref().map(|model| model.shared());
        #[cfg(not(feature = "overlap"))]
        None
    }

    fn decoding(&self) -> f64 {
        if self.has_model() { DECODING_WITH_OVERLAP } else { DECODING }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some(lengths) = self.clean.as_ref().filter(|lengths| lengths.is_empty()) else { return Ok(()) };
        let problem = format!("runs from {:?} down to {:?}; put the lower bound first", lengths.start(), lengths.end());
        Err(Error::Setting { name: "clean", value: lengths.start().as_secs_f64(), problem })
    }

    /// Runs `work` as the part of a call that follows decoding.
    pub(super) fn after_decoding<T>(&self, work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
        self.with_context(self.decoding(), work)
    }

    /// The context's progress starts where this share of the call is `done`.
    pub(super) fn with_context<T>(&self, done: f64, work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
        let rounded = |time: Duration| Duration::from_millis((time.min(LATEST).as_micros() as u64 + 500) / 1000);
        let in_order = |regions: &Vec<Span>| {
            support(regions.iter().map(|region| rounded(region.start)..rounded(region.end)), Duration::ZERO)
        };
        let speech = self.speech.as_ref().map(in_order);
        let context = Context {
            speech: speech.as_deref(),
            turns: self.turns.as_ref(),
            own: None,
            clean: self.clean.as_ref(),
            known: self.voices.as_deref(),
            wants_voices: self.embeddings || self.voices.is_some(),
            progress: self.progress(done..1.0),
        };
        context.progress.check()?;
        // The stages' shares are rough, so the rest is reported at the end.
        work(&context).inspect(|_| self.progress.iter().for_each(|listener| listener(1.0)))
    }

    /// For the work that takes this `part` of the listener's scale.
    fn progress(&self, part: Range<f64>) -> Progress {
        let progress = Progress::cancelled_by(self.cancel.clone());
        let (Some(listener), done) = (self.progress.clone(), Mutex::new(part.start)) else { return progress };
        progress.telling(move |share| {
            // The lock is held during the call, so that the shares arrive in order.
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done = (*done + share * (part.end - part.start)).min(part.end);
            listener(*done);
        })
    }
}

impl std::fmt::Debug for Options {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Options");
        fields.field("speech", &self.speech).field("speakers", &self.speakers).field("channel", &self.channel);
        fields
            .field("audio_stream", &self.audio_stream)
            .field("overlap", &self.has_model())
            .field("voices", &self.voices.as_ref().map(|known| known.names().collect::<Vec<_>>()))
            .field("turns", &self.turns)
            .field("clean", &self.clean)
            .field("embeddings", &self.embeddings)
            .finish_non_exhaustive()
    }
}
