//! Speakers on a transcript, from turns or from the audio.

mod folder;
mod media;
mod pairs;

use super::file_names::safe;
use super::output::{OutputFile, Standing, check_output, is_among, keep_inputs};
use super::run::{Done, Job, Run};
use super::{Batch, Observer};
use crate::annotation::{Layout, Speakers, Transcript, TranscriptFormat};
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
    /// Its id, title and media are filled in where they are empty.
    pub layout: Layout,
    /// The file to write.
    pub output: Option<PathBuf>,
}

impl Labelling {
    /// Of a transcript that is in memory.
    pub fn new(transcript: Transcript) -> Self {
        Self { format: transcript.format(), transcript, path: PathBuf::new(), layout: Layout::default(), output: None }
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
        let named = extension.filter(|own| !is_own(own)).map(|own| own.to_string_lossy().parse()).transpose();
        let usual = Vec::from_iter(TranscriptFormat::ALL.iter().map(|format| format.name())).join(", ");
        let named = named.map_err(|_| {
            Error::setting(
                "output",
                0.0,
                "has the extension of no format that we write",
                format!("give one of {usual}"),
            )
        })?;
        Ok(Self { format: format.or(named).unwrap_or(self.format), output: output.map(Path::to_owned), ..self })
    }

    /// The bytes for these speakers. The recording lies at one of the `places`, or beside one.
    fn written(&self, speakers: &Speakers, places: &[&Path], warnings: &mut Vec<Warning>) -> Result<Vec<u8>> {
        let Self { transcript, path, format, output, .. } = self;
        let (mut layout, places) = (self.layout.clone(), Vec::from_iter(places.iter().copied().chain([&**path])));
        let named = places.iter().rev().find(|path| path.is_file());
        let title = named.map_or("recording".into(), |path| pairs::stem_of(path).to_string_lossy().into_owned());
        layout.id = if layout.id.is_empty() { safe(&title) } else { layout.id };
        layout.title = if layout.title.is_empty() { title } else { layout.title };
        if *format == TranscriptFormat::Eaf && layout.media.is_none() {
            layout.media = media::link(&places, output.as_deref());
        }
        let bytes = transcript.write(*format, speakers, &layout, |warning| warnings.push(warning.in_file(path)));
        let bytes = bytes.map_err(|error| error.in_file(path))?;
        if !transcript.has_words() {
            // A recogniser that failed leaves such a file.
            if let Some(kept) = output.as_ref().filter(|&output| output != path && has_other_content(output, &bytes)) {
                let cause = format!("it has no words, so {} is not replaced", kept.display());
                return Err(Error::unusable(cause, "check it, or remove that file").in_file(path));
            }
            warnings.push(Warning::NoWords.in_file(path));
        }
        Ok(bytes)
    }

    fn diarized(&self, job: &Job) -> Result<Done<Speakers>> {
        let found = job.diarize()?;
        if found.timeline.speakers() == 0 && self.transcript.has_words() {
            let cause = "nobody speaks in it, but the transcript has words";
            return Err(Error::unusable(cause, "check that both are of one recording"));
        }
        Ok(Done::of(&found, found.speakers()))
    }
}

impl Batch<'_> {
    /// Gives the bytes of the labelled transcript, and saves it if it has an output. The speakers are those of the
    /// batch's turns, or else of its one recording.
    ///
    /// # Errors
    /// If either cannot be used, or the output may not be replaced or cannot be written.
    pub fn label(&self, labelling: &Labelling, observer: &dyn Observer) -> Result<Vec<u8>> {
        let Labelling { transcript, path, format, layout, output } = labelling;
        layout.check(*format)?;
        let is_in_place = output.as_ref().is_some_and(|output| is_among(output, [path]));
        if let Some(output) = output {
            keep_inputs(output, self.turns.iter().flat_map(|turns| turns.files()).chain(&self.paths))?;
            check_output(
                output,
                [],
                [path],
                self.force || (is_in_place && *format == transcript.format() && !layout.rewrites()),
            )?;
        }
        let ((speakers, place), mut warnings) = (self.speakers_of(labelling, observer)?, Vec::new());
        let bytes = labelling.written(&speakers, &[&place], &mut warnings)?;
        warnings.into_iter().for_each(|warning| observer.warn(warning));
        if let Some(output) = output {
            // In place, all is kept but the speakers, so it loses something only if a person put those there.
            let loses_nothing = is_in_place
                && match Standing::of(output) {
                    Standing::Edited => !transcript.has_speakers(),
                    Standing::Unknown => !transcript.has_other_names(&speakers.timeline)?,
                    _ => true,
                };
            let mut file = OutputFile::create(output, self.force || loses_nothing)?;
            file.users_work = is_in_place;
            file.write(&bytes).and_then(|()| file.finish())?;
        }
        Ok(bytes)
    }

    /// With the file that they come from.
    fn speakers_of(&self, labelling: &Labelling, observer: &dyn Observer) -> Result<(Speakers, PathBuf)> {
        if let Some(given) = &self.turns {
            let id = given.id_named(&labelling.path.file_name().unwrap_or_default().to_string_lossy())?;
            let (path, turns) = &given.all[id];
            self.options.names.strays([turns]).into_iter().for_each(|stray| observer.warn(stray.in_file(&given.root)));
            return Ok((given.speakers(id, &self.options.names)?, path.clone()));
        }
        let run = Run::of_one(self, observer)?;
        Ok((run.only(|job| labelling.diarized(&job))?, run.inputs[0].path.clone()))
    }
}

fn has_other_content(path: &Path, bytes: &[u8]) -> bool {
    path.is_file() && std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != bytes)
}
