//! Speakers on a transcript, from turns or from the audio.

use super::output::{OutputFile, Standing, check_output, is_among, keep_inputs};
use super::run::{Done, Run};
use super::{Batch, Observer};
use crate::annotation::{Speakers, Transcript, TranscriptFormat};
use crate::{Error, Result, Warning};
use std::path::{Path, PathBuf};

/// A transcript, and what is to become of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Labelling {
    /// The words.
    pub transcript: Transcript,
    /// Where they were read from, if anywhere. Its name picks their turns among several recordings'.
    pub path: PathBuf,
    /// By default the transcript's own.
    pub format: TranscriptFormat,
    /// The file to write.
    pub output: Option<PathBuf>,
}

impl Labelling {
    /// Of a transcript that is in memory.
    pub fn new(transcript: Transcript) -> Self {
        Self { format: transcript.format(), transcript, path: PathBuf::new(), output: None }
    }

    /// Of a file, or of standard input for `-`.
    ///
    /// # Errors
    /// As for [`Transcript::open`].
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), ..Self::new(Transcript::open(path)?) })
    }

    /// With this output, in this format or else the one that its extension names. A file keeps its own in place.
    ///
    /// # Errors
    /// If the extension decides, and names no format that we write.
    pub fn saved_as(self, output: Option<&Path>, format: Option<TranscriptFormat>) -> Result<Self> {
        let extension = output.filter(|&output| output != self.path && format.is_none()).and_then(Path::extension);
        let is_own = |extension: &&std::ffi::OsStr| self.path.extension() == Some(extension) && *extension == "jsonl";
        let named = extension.filter(|own| !is_own(own)).map(|own| own.to_string_lossy().parse()).transpose()?;
        Ok(Self { format: format.or(named).unwrap_or(self.format), output: output.map(Path::to_owned), ..self })
    }
}

impl Batch<'_> {
    /// Gives the text of the labelled transcript, and saves it if it has an output. The speakers are those of the
    /// batch's turns, or else of its one recording.
    ///
    /// # Errors
    /// If either cannot be used, or the output may not be replaced or cannot be written.
    pub fn label(&self, labelling: &Labelling, observer: &dyn Observer) -> Result<String> {
        let Labelling { transcript, path, format, output } = labelling;
        let is_in_place = output.as_ref().is_some_and(|output| is_among(output, [path]));
        if let Some(output) = output {
            keep_inputs(output, self.turns.iter().flat_map(|turns| turns.files()).chain(&self.paths))?;
            check_output(output, [], [path], self.force || (is_in_place && *format == transcript.format()))?;
        }
        let speakers = self.speakers_of(labelling, observer)?;
        let mut warnings = Vec::new();
        let text = transcript.label_for(*format, &speakers, |warning| warnings.push(warning));
        let text = text.map_err(|error| error.in_file(path))?;
        if !transcript.has_words() {
            // A recogniser that failed leaves such a file.
            if let Some(kept) = output.as_ref().filter(|&output| output != path && has_other_content(output, &text)) {
                let cause = format!("it has no words, so {} is not replaced", kept.display());
                return Err(Error::unusable(cause, "check it, or remove that file").in_file(path));
            }
            warnings.push(Warning::NoWords);
        }
        warnings.into_iter().for_each(|warning| observer.warn(warning.in_file(path)));
        if let Some(output) = output {
            // In place, all is kept but the speakers, so it loses something only if a person put those there.
            let loses_nothing = is_in_place
                && match Standing::of(output) {
                    Standing::Edited => false,
                    Standing::Unknown => !transcript.has_other_names(&speakers.timeline)?,
                    _ => true,
                };
            let mut file = OutputFile::create(output, self.force || loses_nothing)?;
            file.users_work = is_in_place;
            file.write(&text).and_then(|()| file.finish())?;
        }
        Ok(text)
    }

    fn speakers_of(&self, labelling: &Labelling, observer: &dyn Observer) -> Result<Speakers> {
        if let Some(given) = &self.turns {
            let turns = given.for_reading(&labelling.path.file_name().unwrap_or_default().to_string_lossy())?;
            self.options.names.strays([&turns]).into_iter().for_each(|stray| observer.warn(stray.in_file(&given.root)));
            return Ok(self.options.names.apply(&turns).into());
        }
        Run::of_one(self, observer)?.only(|job| {
            let found = job.diarize()?;
            if found.timeline.speakers() == 0 && labelling.transcript.has_words() {
                let cause = "nobody speaks in it, but the transcript has words";
                return Err(Error::unusable(cause, "check that both are of one recording"));
            }
            Ok(Done::of(&found, found.speakers()))
        })
    }
}

fn has_other_content(path: &Path, text: &str) -> bool {
    path.is_file() && std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes())
}
