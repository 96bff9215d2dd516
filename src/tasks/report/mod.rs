//! A page to listen to a result and correct it.

mod page;
mod playback;
mod sound;

use super::output::{keep_inputs, save};
use super::run::{Done, Job, Run};
use super::{Batch, Observer, TurnSet};
use crate::Result;
use crate::annotation::Transcript;
use page::{Count, Report};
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
        let html = run.rereading()?.only(|job| self.page(job.with_turns()?, output, extras))?;
        (output != "-").then(|| save(output, &html, self.force)).transpose().map(|_| html)
    }

    fn page(&self, mut job: Job, output: &Path, extras: &Extras) -> Result<Done<String>> {
        let reference = extras.reference.as_ref().map(|turns| turns.named(&job.input.name())).transpose()?;
        job.options.explain = true;
        let mut found = job.diarize()?;
        for given in self.turns.iter().chain(&extras.reference) {
            let doubt = given.mismatch(job.input, found.duration)?;
            found.warnings.extend(doubt.map(|doubt| doubt.in_file(&given.root)));
        }
        let (mut notices, mut speakers) = (Vec::new(), found.speakers());
        if let Some(given) = &self.turns {
            speakers.are_exact = given.are_exact(given.id_named(&job.input.name())?);
        }
        let words = extras.transcript.as_ref().map(|(path, transcript)| {
            let words = transcript.utterances_for(&speakers, |warning| notices.push(warning.in_file(path)));
            words.map_err(|error| error.in_file(path))
        });
        let (words, counts) =
            (words.transpose()?, job.options.speakers.clone().unwrap_or(self.diarizer.settings.counts()));
        let count = match job.options.turns {
            Some(_) => Count::Given,
            None if counts.start() == counts.end() => Count::Forced,
            None if counts == crate::Settings::default().counts() => Count::Found,
            None => Count::Bounded,
        };
        let sound = Sound::read(job.audio()?, job.options.channel, found.duration)?;
        let playback = Playback::new(&sound, &job, output)?;
        notices.extend(playback.notice());
        let (id, warnings) = (&job.input.id, found.warnings.iter().map(|own| own.explain(&Page).to_string()).collect());
        let html =
            Report { id, found: &found, count, reference, words, warnings, waveform: sound.waveform(), playback }
                .html();
        let html =
            html.map_err(|error| error.in_file(extras.reference.as_ref().map_or(Path::new(""), |own| &own.root)))?;
        found.warnings.extend(notices);
        Ok(Done::of(&found, html))
    }
}

/// The page's reader may know neither flags nor keywords.
struct Page;

impl crate::Vocabulary for Page {
    fn name(&self, parameter: &str) -> String {
        parameter.replace('_', " ")
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        format!("{} set{}", self.mention(parameter), value.map_or(String::new(), |value| format!(" to {value}")))
    }

    fn mention(&self, parameter: &str) -> String {
        format!("the option “{}”", self.name(parameter))
    }
}
