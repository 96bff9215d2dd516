//! Takes audio and gives a result: the settings, and the stages in order.
//!
//! Start reading at `stages.rs`, which is the pipeline for one signal. `listener.rs` is that for a stream.

mod channels;
mod decision;
mod diarization;
mod enrolment;
mod fingerprint;
mod listener;
mod naming;
mod options;
mod settings;
mod stages;
#[cfg(any(test, feature = "tune"))]
#[allow(missing_docs, reason = "it is no part of the API")]
pub mod study;

pub use diarization::{Change, ChangeCurve, Count, Diarization};
pub use listener::{ListenOptions, Listener, LiveTurn};
pub use options::Options;
pub use settings::{Clustering, Settings};

use crate::audio::Source;
use crate::frontend::features::frame_time;
use crate::frontend::speech::Speech;
use crate::frontend::{Needs, Recording, Summary};
use crate::speakers::change::{Detector, Point, strongest};
use crate::{Error, Result};
use stages::Context;
use std::ops::RangeInclusive;
use std::path::Path;

/// The rough share of the work that is done once the audio has been summarised.
const SUMMARISING: f64 = 0.85;

/// Diarizes recordings under settings that have been checked.
///
/// The work runs on the current [rayon] thread pool, and the result is the same for any number of threads.
#[derive(Debug, Clone, Default)]
pub struct Diarizer {
    settings: Settings,
}

impl Diarizer {
    /// # Errors
    /// [`Error::Invalid`] if a setting is out of range or contradicts another. [`Settings::check`] says which.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check().map_err(Error::flattened)?;
        Ok(Self { settings })
    }

    /// Says who spoke when. A recording without speech has no turns and 0 speakers.
    pub fn diarize(&self, recording: &Recording) -> Diarization {
        self.diarize_with(std::slice::from_ref(recording), &Options::default())
            .expect("the default options cannot fail")
    }

    /// Decodes a file and diarizes it.
    ///
    /// # Errors
    /// [`Error::File`] if the file cannot be used, and as for [`Diarizer::diarize_with`].
    pub fn diarize_file(&self, path: impl AsRef<Path>, options: &Options) -> Result<Diarization> {
        self.settings.counts_under(options)?;
        self.diarize_source(Source::open(path)?, options)
    }

    /// Diarizes audio as it is decoded. The result is that of [`Options::decode`] and [`Diarizer::diarize_with`], but
    /// no spectrogram is kept, and other threads need not wait for the decoder.
    ///
    /// # Errors
    /// As for those two.
    pub fn diarize_source(&self, source: Source, options: &Options) -> Result<Diarization> {
        let counts = self.settings.counts_under(options)?;
        options.check()?;
        options.with_context(SUMMARISING, |context| {
            let needs = stages::needs(&self.settings, context, options.has_model());
            self.conclude(options.summarise(source, needs, SUMMARISING)?, &counts, options, context)
        })
    }

    /// Diarizes what [`Options::decode`] gave: one recording, or the channels of one, each with speakers of its own.
    ///
    /// The channels may also be files that start together. A sound that several hear goes to the one that it came
    /// from. Bounds on the count hold for the total, except that each channel with speech keeps a speaker.
    ///
    /// # Errors
    /// [`Error::Setting`] if `options.speakers` or `options.clean` is empty or out of range, and [`Error::Cancelled`].
    pub fn diarize_with(&self, channels: &[Recording], options: &Options) -> Result<Diarization> {
        let counts = self.settings.counts_under(options)?;
        options.check()?;
        options.after_decoding(|context| {
            let progress = context.progress.part(SUMMARISING / channels.len() as f64);
            let summary = |recording: &Recording| {
                let needs = stages::needs(&self.settings, context, recording.has_windows());
                recording.summary(Needs { bleed: channels.len() > 1, ..needs }, &progress)
            };
            self.conclude(channels.iter().map(summary).collect(), &counts, options, context)
        })
    }

    fn conclude(
        &self,
        channels: Vec<Summary>,
        counts: &RangeInclusive<usize>,
        options: &Options,
        context: &Context,
    ) -> Result<Diarization> {
        context.progress.check()?;
        let warnings: Vec<String> = channels.iter().flat_map(|channel| channel.warnings.clone()).collect();
        let mut found = channels::diarize(channels, &self.settings, counts, context)?;
        let gap = (self.settings.min_gap.unwrap_or(0.0) * 1000.0).ceil() as usize;
        found.changes = strongest(found.changes, gap, |change| (change.time.as_millis() as usize, change.score));
        found.warnings = warnings.into_iter().chain(found.warnings).collect();
        let mut found = options.voices.iter().fold(found, |found, known| found.named(known));
        found.voices.retain(|_, _| options.embeddings);
        Ok(found)
    }

    /// The peaks of the sliding-window test alone, without clustering.
    pub fn raw_changes(&self, recording: &Recording, detector: Detector) -> Vec<Change> {
        self.change_curve(recording, detector, &Options::default()).expect("the default options cannot fail").peaks
    }

    /// The sliding-window test at every step, with its peaks.
    ///
    /// # Errors
    /// [`Error::Cancelled`].
    pub fn change_curve(&self, recording: &Recording, detector: Detector, options: &Options) -> Result<ChangeCurve> {
        options.after_decoding(|context| {
            let summary = recording.summary(Needs::UNTRAINED, &context.progress.part(0.5));
            context.progress.check()?;
            let speech = Speech::by_level(&summary).within(context.speech, summary.energies.len());
            let cepstra = summary.features.cepstra(&speech.frames, summary.features.is_telephone(&speech.frames));
            let test = self.settings.raw_test(detector);
            let curve = test.curve(&|indices| cepstra.rows(indices), &speech);
            Ok(ChangeCurve { scores: timed(&curve, &speech), peaks: timed(&test.peaks(&curve, &speech), &speech) })
        })
    }
}

fn timed(points: &[Point], speech: &Speech) -> Vec<Change> {
    points.iter().map(|point| Change { time: frame_time(speech.frames[point.index]), score: point.score }).collect()
}
