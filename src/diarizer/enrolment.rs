//! From samples of people's speech to known voices, with a word on each sample that is doubtful.

use super::{Diarization, Diarizer, Options};
use crate::annotation::text::field;
use crate::audio::{Audio, Channel, is_named_as_audio};
use crate::explanation::Fields;
use crate::frontend::Recording;
use crate::speakers::voice::{Comparison, KnownVoices, LEAST_SECONDS, Voice};
use crate::{Error, Result, Warning};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const MOST_SAMPLES: usize = 20_000;
/// A sample holds several people if one person is less likely than this.
const ONE_PERSON: f64 = 0.1;
/// It is then the sample of whoever has this share of its speech, if anyone has.
const MAIN_SHARE: f64 = 0.75;
/// Under this log ratio to a person's earlier samples, another is in doubt.
const ANOTHER_PERSON: f64 = -3.0;

impl Voice {
    /// Pools all the speech in the audio, and gives its warnings too. It follows the channel, the stream and the embedding
    /// model of `options`.
    ///
    /// # Errors
    /// If it cannot be decoded, has several signals, or has less than 1.5 s of speech.
    pub fn of_audio(audio: &Audio, options: &Options) -> Result<(Self, Vec<Warning>)> {
        let found = (options.channel != Channel::Split && audio.tracks().len() == 1)
            .then(|| Diarizer::default().diarize_audio(audio, &options.for_voices()));
        let several =
            || Err(Error::setting("channel", 0.0, "gives several voices, where one is wanted", "give mix or a number"));
        found.unwrap_or_else(several).and_then(Self::pooled).map_err(|error| error.in_file(audio.tracks()[0].path()))
    }

    /// Compares the voices of two recordings, and tells `warn` of their warnings, each with its file.
    ///
    /// # Errors
    /// As for [`Voice::of_audio`].
    pub fn compare_audio(a: &Audio, b: &Audio, options: &Options, mut warn: impl FnMut(Warning)) -> Result<Comparison> {
        let mut voice = |audio: &Audio| -> Result<Self> {
            let (voice, warnings) = Self::of_audio(audio, options)?;
            warnings.into_iter().for_each(|warning| warn(warning.in_file(audio.tracks()[0].path())));
            Ok(voice)
        };
        Ok(voice(a)?.compare(&voice(b)?))
    }

    /// Pools all the speech of a recording that has been decoded.
    ///
    /// # Errors
    /// If it has less than 1.5 s of speech.
    pub fn of(recording: &Recording) -> Result<Self> {
        let options = Options::default().for_voices();
        Ok(Self::pooled(Diarizer::default().diarize_with(std::slice::from_ref(recording), &options)?)?.0)
    }

    fn pooled(found: Diarization) -> Result<(Self, Vec<Warning>)> {
        let seconds = found.timeline.statistics().speech.as_secs_f64();
        let remedy = format!("give at least {LEAST_SECONDS} s, and better 8 s");
        let brief = || Error::unusable(format!("too little speech to compare ({seconds:.2} s)"), remedy);
        let voice = found.voices.values().cloned().reduce(|a, b| a.joined(&b)).filter(|_| seconds >= LEAST_SECONDS);
        let doubt = (!is_one_person(&found)).then(|| Warning::SeveralPeople(found.timeline.speakers()));
        let warnings = found.warnings.into_iter().filter(|warning| !matches!(warning, Warning::Noisy { .. }));
        Ok((voice.ok_or_else(brief)?, warnings.chain(doubt).collect()))
    }
}

fn is_one_person(found: &Diarization) -> bool {
    found.posterior.iter().any(|count| count.speakers == 1 && count.probability >= ONE_PERSON)
}

impl Options {
    /// Only what says how the audio is read, and which model hears it.
    fn for_voices(&self) -> Self {
        Self {
            channel: self.channel,
            audio_stream: self.audio_stream,
            #[cfg(feature = "embedding")]
            embedding_model: self.embedding_model.clone(),
            embeddings: true,
            progress: self.progress.clone(),
            cancel: self.cancel.clone(),
            ..Self::default()
        }
    }
}

impl KnownVoices {
    /// Analyses the [samples](KnownVoices::samples) in a folder.
    ///
    /// # Errors
    /// As for [`KnownVoices::from_samples`], and if the folder has no sample that can be used.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(folder, &Options::default())
    }

    /// The same with the embedding model of `options`, for recordings that are diarized with it.
    ///
    /// # Errors
    /// The same.
    pub fn open_with(folder: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let folder = folder.as_ref();
        let known = Self::from_samples_with(&Self::samples(folder)?, options)?;
        match known.warnings.first() {
            _ if known.names().next().is_some() => Ok(known),
            Some((path, warning)) => Err(Error::Unusable(warning.explain(&Fields)).in_file(path)),
            None => Err(Error::unusable("it has no samples", "put one such as Ann.wav in it").in_file(folder)),
        }
    }

    /// Each sample in a folder with its person's name: `Ann.flac`, or any audio under `Ann/`, is Ann's.
    ///
    /// # Errors
    /// [`Error::File`] if it is no folder, cannot be read, or has over 20,000 samples.
    pub fn samples(folder: impl AsRef<Path>) -> Result<Vec<(String, PathBuf)>> {
        let (folder, mut samples) = (folder.as_ref(), Vec::new());
        let refusal = |cause: &str, remedy: &str, path: &Path| Err(Error::unusable(cause, remedy).in_file(path));
        if folder.is_file() {
            return refusal("this is a file", "give a folder that holds samples such as Ann.wav", folder);
        }
        let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(folder).to_owned();
                Error::Io(error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links loop")))
                    .in_file(&path)
            })?;
            let (path, depth) = (entry.path(), entry.depth());
            if entry.file_type().is_file() && is_named_as_audio(path) {
                let name = if depth == 1 { path.file_stem() } else { path.iter().rev().nth(depth - 1) };
                match name.and_then(|name| name.to_str()).map(str::trim).filter(|name| !name.is_empty()) {
                    None => return refusal("its person's name is blank or not UTF-8 text", "rename it", path),
                    Some(_) if samples.len() == MOST_SAMPLES => {
                        return refusal("it has more than the limit of 20,000 samples", "check the path", folder);
                    }
                    Some(name) => samples.push((name.to_owned(), path.to_owned())),
                }
            }
        }
        Ok(samples)
    }

    /// Analyses these people's samples. One with too little speech, or with several people and no main one, is left
    /// out. [`KnownVoices::warnings`] has those, and names that seem to be one person.
    ///
    /// # Errors
    /// [`Error::File`] for a sample that cannot be decoded.
    pub fn from_samples(samples: &[(String, PathBuf)]) -> Result<Self> {
        Self::from_samples_with(samples, &Options::default())
    }

    /// The same with the embedding model of `options`.
    ///
    /// # Errors
    /// The same.
    pub fn from_samples_with(samples: &[(String, PathBuf)], options: &Options) -> Result<Self> {
        let options =
            Options { channel: Default::default(), audio_stream: None, progress: None, ..options.for_voices() };
        let heard: Vec<_> = samples.par_iter().with_max_len(1).map(|(_, path)| voice_in(path, &options)).collect();
        let (mut known, mut firsts) = (Self::default(), HashMap::new());
        for ((name, path), heard) in samples.iter().zip(heard) {
            let (voice, warnings) = heard?;
            known.warnings.extend(warnings.into_iter().map(|warning| (path.clone(), warning)));
            // RTTM cannot tell `Ann Lee` from `Ann_Lee`.
            let Some(voice) = voice else { continue };
            let (name, first) = *firsts.entry(field(name)).or_insert((name, path));
            if known.log_ratio(name, &voice).is_some_and(|ratio| ratio < ANOTHER_PERSON) {
                known.warnings.push((path.clone(), Warning::OddSample { name: name.clone(), other: first.clone() }));
            }
            known.add(name, &voice);
        }
        let warning = |[a, b]: [&str; 2]| {
            let ((_, other), (_, path)) = (firsts[&field(a)], firsts[&field(b)]);
            (path.clone(), Warning::SamePerson { name: b.into(), other: a.into(), sample: other.clone() })
        };
        let doubles: Vec<_> = known.doubles().into_iter().map(warning).collect();
        known.warnings.extend(doubles);
        Ok(known)
    }
}

/// The voice in a sample, if it can be used, and what is wrong with the sample.
fn voice_in(path: &Path, options: &Options) -> Result<(Option<Voice>, Vec<Warning>)> {
    let mut found = Diarizer::default().diarize_file(path, options)?;
    found.warnings.retain(|warning| !matches!(warning, Warning::Uncalibrated(_)));
    let talk = found.timeline.labels().iter().enumerate().map(|(i, label)| (found.timeline.talk_time(i), label));
    let (main, all) = (talk.clone().max(), talk.map(|(time, _)| time.as_secs_f64()).sum::<f64>());
    let main = main.filter(|(time, _)| time.as_secs_f64() >= MAIN_SHARE * all).map(|(_, label)| label);
    let (voice, doubt) = if all < LEAST_SECONDS {
        (None, Some(Warning::BriefSample { seconds: all }))
    } else if is_one_person(&found) {
        (found.voices.values().cloned().reduce(|a, b| a.joined(&b)), None)
    } else {
        let doubt = Warning::MixedSample { people: found.timeline.speakers(), has_main: main.is_some() };
        (main.and_then(|label| found.voices.get(label).cloned()), Some(doubt))
    };
    Ok((voice, found.warnings.into_iter().chain(doubt).collect()))
}
