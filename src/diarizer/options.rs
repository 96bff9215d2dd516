//! What goes with one call, and decoding under it.

use crate::annotation::{Names, Span, Timeline};
use crate::audio::{Audio, Channel, Source};
use crate::frontend::pretrained::{CALIBRATED, Embedder};
use crate::frontend::segmentation::Segmentation;
use crate::frontend::{Needs, Pass, Recording, Tap};
use crate::progress::Progress;
use crate::speakers::voice::{KnownVoices, Voice};
use crate::{Result, Warning};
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
    /// The model that gives a second opinion on who is who, and the voices. The audio is then read twice, so a
    /// [`Recording`] will not do.
    #[cfg(feature = "embedding")]
    pub embedding_model: Option<Arc<crate::frontend::pretrained::EmbeddingModel>>,
    /// People who get their names. They are evidence while clustering, too.
    pub voices: Option<Arc<KnownVoices>>,
    /// Names for labels, which are given last.
    pub names: Names,
    /// Fills the result's [`curve`](crate::Diarization::curve) and [`pairs`](crate::Diarization::pairs), and keeps the
    /// neighbours of the best count in its posterior.
    pub explain: bool,
    /// Whether to fill [`Diarization::voices`](crate::Diarization::voices).
    pub embeddings: bool,
    /// Is told the rough share of the work that is done, which never falls, from any of the working threads.
    ///
    /// Decoding goes from 0 to part of the way, and diarizing goes on from there to 1.
    pub progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
    /// Once any thread sets this, the call soon ends with [`Error::Cancelled`](crate::Error::Cancelled).
    /// Clones of these options share it.
    pub cancel: Arc<AtomicBool>,
    /// For the page, which then need not decode again to play. It is not part of the API.
    #[doc(hidden)]
    pub tap: Option<Tap>,
}

impl Options {
    /// Decodes a source into one recording, or into one for each channel under [`Channel::Split`].
    ///
    /// # Errors
    /// If it is not audio, is past a limit, has samples that are not finite, or lacks the channel or the stream; or if cancelled.
    pub fn decode(&self, source: Source) -> Result<Vec<Recording>> {
        self.keep(&source.into())
    }

    /// The same for mono samples with full scale at ±1, and their rate in hertz. `channel` and `audio_stream` play no part.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite; or if cancelled.
    pub fn decode_samples(&self, samples: &[f32], rate: u32) -> Result<Recording> {
        Ok(Self { channel: Channel::Mix, ..self.clone() }.keep(&Audio::from_samples(samples, rate)?)?.remove(0))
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
        self.keep(&Audio::from_array(samples, full_scale, rate)?)
    }

    fn keep(&self, audio: &Audio) -> Result<Vec<Recording>> {
        Recording::of(audio, self.pass(Needs::NOTHING, self.progress(0.0..self.decoding())))
    }

    pub(super) fn pass(&self, needs: Needs, progress: Progress) -> Pass {
        let (model, tap) = (self.model(), self.tap.clone());
        Pass { channel: self.channel, audio_stream: self.audio_stream, needs, model, tap, progress }
    }

    fn model(&self) -> Option<Arc<dyn Segmentation>> {
        #[cfg(feature = "overlap")]
        return self.overlap.as_ref().map(|model| model.shared());
        #[cfg(not(feature = "overlap"))]
        None
    }

    pub(super) fn embedder(&self) -> Option<Arc<dyn Embedder>> {
        #[cfg(feature = "embedding")]
        return self.embedding_model.as_ref().map(|model| model.shared());
        #[cfg(not(feature = "embedding"))]
        None
    }

    /// The name of the model that gives the voices.
    pub(crate) fn voice_model(&self) -> String {
        self.embedder().map_or(Voice::model().into(), |model| model.name().into())
    }

    pub(super) fn doubt(&self) -> Option<Warning> {
        self.embedder()
            .filter(|model| model.name() != CALIBRATED)
            .map(|model| Warning::Uncalibrated(model.name().into()))
    }

    /// The audio in a form that can be read as often as these options need.
    pub(super) fn readable<'a>(&self, audio: &Audio<'a>) -> Result<Audio<'a>> {
        if self.embedder().is_some() { audio.clone().rereadable() } else { Ok(audio.clone()) }
    }

    pub(super) fn decoding(&self) -> f64 {
        if self.model().is_some() { DECODING_WITH_OVERLAP } else { DECODING }
    }

    /// For the work that takes this `part` of the listener's scale.
    pub(crate) fn progress(&self, part: Range<f64>) -> Progress {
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
            .field("overlap", &self.model().is_some())
            .field("embedding_model", &self.voice_model())
            .field("voices", &self.voices.as_ref().map(|known| known.names().collect::<Vec<_>>()))
            .field("names", &self.names)
            .field("turns", &self.turns)
            .field("clean", &self.clean)
            .field("embeddings", &self.embeddings)
            .finish_non_exhaustive()
    }
}
