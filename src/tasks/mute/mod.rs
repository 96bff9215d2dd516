//! A recording with some speakers silenced.

mod plan;

pub use plan::Doubt;

use super::cut::{Cutter, Placing};
use super::output::{OutputFile, Standing, is_among};
use super::run::{Done, Job, Run};
use super::{Batch, Observer, TurnSet, has_extension};
use crate::annotation::text::field;
use crate::annotation::{Span, Timeline};
use crate::audio::Channel;
use crate::diarizer::doubled;
use crate::{Error, OutputProblem, Result};
use std::path::Path;

/// Who is muted, and how.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Muting {
    /// Their labels or names.
    pub speakers: Vec<String>,
    /// Puts a tone in the place of silence.
    pub bleep: bool,
}

/// What came of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Muted {
    /// Where nothing of the recording is left, in order.
    pub spans: Vec<Span>,
    /// The places to check by ear, with the least sure first.
    pub doubts: Vec<Doubt>,
}

impl Muting {
    /// For each speaker. A name that nobody has is an error, since the file would pass for muted.
    fn among(&self, timeline: &Timeline) -> Result<Vec<bool>> {
        let (key, labels) = (|name: &String| field(name.trim()).to_lowercase(), timeline.labels());
        if let Some(name) = self.speakers.iter().find(|name| labels.iter().all(|label| key(label) != key(name))) {
            let remedy = if labels.is_empty() {
                "nobody speaks in it".into()
            } else {
                format!("name one of {:.200}", labels.join(", "))
            };
            return Err(Error::unusable(format!("it has no speaker {name}"), remedy));
        }
        Ok(labels.iter().map(|label| self.speakers.iter().any(|name| key(name) == key(label))).collect())
    }
}

impl Batch<'_> {
    /// Writes the batch's one recording as the WAV file `output`, without these speakers in any channel.
    ///
    /// # Errors
    /// If an input cannot be used or lacks a speaker, or the output may not be replaced or cannot be written.
    pub fn mute(&self, output: &Path, muting: &Muting, observer: &dyn Observer) -> Result<Muted> {
        if muting.speakers.is_empty() {
            return Err(Error::setting("speaker", 0.0, "names nobody", "give a label or a name"));
        } else if !has_extension(output, &["wav"]) {
            return Err(Error::setting("output", 0.0, "must be a WAV file", "give a name that ends in .wav"));
        } else if is_among(output, &self.paths) {
            return Err(Error::Output { path: output.into(), problem: OutputProblem::Audio });
        } else if let Some(refusal) = Standing::of(output).refusal().filter(|_| !self.force) {
            return Err(Error::Kept(refusal).in_file(output));
        }
        Run::of_one(self, observer)?.rereading()?.only(|job| self.muted(&job.with_turns()?, output, muting))
    }

    fn muted(&self, job: &Job, output: &Path, muting: &Muting) -> Result<Done<Muted>> {
        let audio = job.audio()?;
        let [track] = audio.tracks() else {
            return Err(Error::setting(
                "multitrack",
                0.0,
                "gives several files, and one is muted",
                "mute their mix, or each track by the same turns",
            ));
        };
        let mut found = job.diarize()?;
        let speakers = muting.among(&found.timeline)?;
        if let Some(given) = &self.turns {
            found.warnings.extend(given.mismatch(job.input, found.duration)?.map(|doubt| doubt.in_file(&given.root)));
        }
        let mut unclear = doubled(&audio, &job.options)?;
        unclear.extend(found.timeline.overlap());
        let is_exact = |given: &TurnSet| given.id_named(&job.input.name()).is_ok_and(|id| given.are_exact(id));
        if !self.turns.as_ref().map_or(job.options.turns.is_some(), is_exact) {
            unclear.extend(plan::unsure(&found.timeline, &found.confidence));
        }
        let spans =
            plan::spans(&found.timeline, &speakers, &unclear, found.duration + std::time::Duration::from_millis(1));

        let placing = if muting.bleep { Placing::Bleeped } else { Placing::Silenced };
        let mut cutter = Cutter::new(track, Channel::Split, [&spans[..]].into_iter(), (placing, None))?;
        let file = OutputFile::create(output, self.force)?;
        let written = cutter.next(|| file.handle())?.ok_or(Error::Empty)?;
        written.map_err(|error| Error::Write(error).in_file(output))?;
        file.finish()?;
        Ok(Done::of(&found, Muted { doubts: plan::doubts(&found.timeline, &found.confidence, &spans), spans }))
    }
}
