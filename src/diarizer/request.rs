//! What one call asks of the stages.

use super::{Clustering, Options, Settings};
use crate::annotation::{LATEST, Span, Timeline, support};
use crate::frontend::Needs;
use crate::progress::Progress;
use crate::{Error, Result};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

/// Settings and options that have been checked.
#[derive(Clone)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub counts: RangeInclusive<usize>,
    /// The regions of speech, in order and apart, where they are given or follow from the turns.
    pub speech: Option<Vec<Span>>,
    /// Turns that are judged, in place of clustering.
    pub turns: Option<&'a Timeline>,
    /// The frames that are not another channel's sound.
    pub own: Option<&'a [Range<usize>]>,
    pub progress: Progress,
}

impl<'a> Request<'a> {
    /// Its progress starts where this share of the call is `done`.
    pub fn new(settings: &'a Settings, options: &'a Options, done: f64) -> Result<Self> {
        let counts = options.speakers.clone().map_or(Ok(settings.counts()), Settings::checked_counts)?;
        if let Some(lengths) = options.clean.as_ref().filter(|lengths| lengths.is_empty()) {
            let cause = format!("runs from {:?} down to {:?}", lengths.start(), lengths.end());
            return Err(Error::setting("clean", lengths.start().as_secs_f64(), cause, "put the lower bound first"));
        }
        if options.embedder().is_some() && settings.clustering == Clustering::Bic {
            return Err(Error::setting(
                "embedding_model",
                0.0,
                "joins the evidence, and not BIC",
                "keep the default criterion",
            ));
        }
        options.voices.iter().try_for_each(|known| known.check_model(&options.voice_model()))?;
        let rounded = |time: Duration| Duration::from_millis((time.min(LATEST).as_micros() as u64 + 500) / 1000);
        let in_order = |regions: &Vec<Span>| {
            support(regions.iter().map(|region| rounded(region.start)..rounded(region.end)), Duration::ZERO)
        };
        let (speech, progress) = (options.speech.as_ref().map(in_order), options.progress(done..1.0));
        Ok(Self { settings, options, counts, speech, turns: None, own: None, progress }.judging(options.turns.as_ref()))
    }

    /// With these turns, if there are any, in place of clustering.
    pub fn judging(self, turns: Option<&'a Timeline>) -> Self {
        Self { turns, speech: turns.map(Timeline::speech).or(self.speech), ..self }
    }

    /// For the pass over the audio. The shares of the work are rough.
    pub fn first_pass(&self) -> Progress {
        self.progress.part(if self.options.embedder().is_some() { 0.4 } else { 0.85 })
    }

    /// For the embedding model's.
    pub fn second_pass(&self) -> Progress {
        self.progress.part(0.55)
    }

    pub fn wants_voices(&self) -> bool {
        self.options.embeddings || self.options.voices.is_some()
    }

    /// What a method `needs`, with what this request adds.
    pub fn needs(&self, needs: Needs) -> Needs {
        Needs {
            activity: needs.activity || self.settings.fast_overlap || self.options.clean.is_some(),
            embeddings: needs.embeddings || self.wants_voices(),
            everywhere: needs.everywhere || self.speech.is_some(),
            ..needs
        }
    }
}
