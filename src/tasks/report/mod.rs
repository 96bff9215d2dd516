//! A page to listen to a result and correct it.

mod playback;
mod sound;

use super::output::{keep_inputs, save};
use super::run::{Done, Job, Run};
use super::{Batch, Observer, TurnSet};
use crate::Result;
use crate::annotation::{Names, Transcript};
use crate::page::{self, Content, Count};
use playback::Playback;
use sound::Sound;
use std::path::{Path, PathBuf};

/// What a page shows beside the turns.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Extras {
    /// The true turns, the errors against them, and the DER.
    pub reference: Option<TurnSet>,
    /// The words of a transcript, with the file that they were read from, if any.
    pub transcript: Option<(PathBuf, Transcript)>,
}

impl Batch<'_> {
    /// Gives the HTML for the batch's one recording, and saves it as `output` unless that is `-`.
    ///
    /// The page holds up to 25 minutes of audio. It links to a longer recording, or to a copy beside it.
    ///
    /// # Errors
    /// If an input cannot be used, or the output may not be replaced or cannot be written.
    pub fn report(&self, output: &Path, extras: &Extras, observer: &dyn Observer) -> Result<String> {
        keep_inputs(output, extras.transcript.iter().map(|(path, _)| path))?;
        let run = Run::of_one(self, observer)?;
        run.check_output(output, extras.reference.iter().flat_map(TurnSet::files))?;
        let html = run.rereading()?.only(|job| self.page(job, output, extras))?;
        (output != "-").then(|| save(output, &html, self.force)).transpose().map(|_| html)
    }

    fn page(&self, mut job: Job, output: &Path, extras: &Extras) -> Result<Done<String>> {
        let reference = extras.reference.as_ref().map(|turns| turns.named(&job.input.name())).transpose()?;
        job.options.explain = true;
        let names = std::mem::take(&mut job.options.names);
        let own = |turns: &TurnSet| turns.speakers(turns.id_named(&job.input.name())?, &Names::default());
        let given = self.turns.as_ref().map(own).transpose()?;
        job.options.turns = given.as_ref().map(|given| given.timeline.clone()).or(job.options.turns);
        let unnamed = job.diarize()?;
        let mut found = unnamed.rename(|label| names.of(label));
        found.warnings.extend(names.strays([&unnamed.timeline]));
        for given in self.turns.iter().chain(&extras.reference) {
            let doubt = given.mismatch(job.input, found.duration)?;
            found.warnings.extend(doubt.map(|doubt| doubt.in_file(&given.root)));
        }
        let (mut notices, mut speakers) = (Vec::new(), found.speakers());
        speakers.are_exact = given.as_ref().is_some_and(|given| given.are_exact);
        // The page saves a turn that was checked as certain.
        let sure = given.into_iter().flat_map(|given| given.confidence).filter(|(_, confidence)| *confidence >= 1.0);
        let checked = Vec::from_iter(sure.map(|(span, _)| span));
        let words = extras.transcript.as_ref().map(|(path, transcript)| {
            let words = transcript.words(&speakers, |warning| notices.push(warning.in_file(path)));
            words.map_err(|error| error.in_file(path))
        });
        let (words, counts) =
            (words.transpose()?, job.options.speakers.clone().unwrap_or(self.diarizer.settings.counts()));
        let count = match job.options.turns {
            Some(_) => Count::Given,
            None if found.timeline.speakers() < unnamed.timeline.speakers() => Count::Merged,
            None if counts.start() == counts.end() => Count::Forced,
            None if counts == crate::Settings::default().counts() => Count::Found,
            None => Count::Bounded,
        };
        let sound = Sound::read(job.audio()?, job.options.channel, found.duration)?;
        let playback = Playback::new(&sound, &job, output)?;
        let (id, words, audio) = (&job.input.id, &words.unwrap_or_default(), playback.identity()?);
        let content = Content {
            id,
            found: &found,
            count,
            reference,
            words,
            checked: &checked,
            warnings: &notices,
            waveform: &sound.waveform,
            audio,
        }
        .json();
        let content =
            content.map_err(|error| error.in_file(extras.reference.as_ref().map_or(Path::new(""), |own| &own.root)))?;
        let html = page::report(id, &content, playback.url().as_deref());
        found.warnings.extend(notices.into_iter().chain(playback.notice()));
        Ok(Done::of(&found, html))
    }
}
