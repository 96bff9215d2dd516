//! From samples of people's speech to known voices, with a word on each sample that is doubtful.

use super::{Diarizer, Options};
use crate::annotation::text::field;
use crate::audio::{Audio, is_named_as_audio};
use crate::explanation::Fields;
use crate::frontend::{Needs, Pass, Recording, Summarise};
use crate::speakers::tuning::Tuning;
use crate::speakers::voice::{BlockVoices, Comparison, KnownVoices, LEAST_SECONDS, Voice};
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

impl Voice {
    /// Pools all the speech in the audio, and gives its warnings too. It follows the channel and the stream of `options`.
    ///
    /// # Errors
    /// If it cannot be decoded, has several signals, or has less than 1.5 s of speech.
    pub fn of_audio(audio: &Audio, options: &Options) -> Result<(Self, Vec<Warning>)> {
        let pass = Pass { model: None, ..options.pass(Needs::NOTHING, options.progress(0.0..1.0)) };
        Self::pooled(audio, pass).map_err(|error| error.in_file(audio.tracks()[0].path()))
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
        Ok(Self::pooled(std::slice::from_ref(recording), Pass::default())?.0)
    }

    fn pooled(audio: &(impl Summarise + ?Sized), pass: Pass) -> Result<(Self, Vec<Warning>)> {
        let several =
            || Error::setting("channel", 0.0, "gives several voices, where one is wanted", "give mix or a number");
        (pass.channel != crate::audio::Channel::Split).then_some(()).ok_or_else(several)?;
        let signals = audio.summarise(&Pass { needs: Needs { embeddings: true, ..Needs::NOTHING }, ..pass })?;
        let [summary] = &signals[..] else { return Err(several()) };
        Ok((BlockVoices::of_all(summary, Tuning::built_in())?, summary.warnings.clone()))
    }
}

impl KnownVoices {
    /// Analyses the [samples](KnownVoices::samples) in a folder.
    ///
    /// # Errors
    /// As for [`KnownVoices::from_samples`], and if the folder has no sample that can be used.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let known = Self::from_samples(&Self::samples(folder)?)?;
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
        let heard: Vec<_> = samples.par_iter().with_max_len(1).map(|(_, path)| voice_in(path)).collect();
        let (mut known, mut firsts) = (Self::default(), HashMap::new());
        for ((name, path), heard) in samples.iter().zip(heard) {
            let (voice, warnings) = heard?;
            known.warnings.extend(warnings.into_iter().map(|warning| (path.clone(), warning)));
            // RTTM cannot tell `Ann Lee` from `Ann_Lee`.
            voice.inspect(|voice| known.add(firsts.entry(field(name)).or_insert((name, path)).0, voice));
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
fn voice_in(path: &Path) -> Result<(Option<Voice>, Vec<Warning>)> {
    let found = Diarizer::default().diarize_file(path, &Options { embeddings: true, ..Options::default() })?;
    let talk = found.timeline.labels().iter().enumerate().map(|(i, label)| (found.timeline.talk_time(i), label));
    let (main, all) = (talk.clone().max(), talk.map(|(time, _)| time.as_secs_f64()).sum::<f64>());
    let main = main.filter(|(time, _)| time.as_secs_f64() >= MAIN_SHARE * all).map(|(_, label)| label);
    let is_one = found.posterior.iter().any(|count| count.speakers == 1 && count.probability >= ONE_PERSON);
    let (voice, doubt) = if all < LEAST_SECONDS {
        (None, Some(Warning::BriefSample { seconds: all }))
    } else if is_one {
        (found.voices.values().cloned().reduce(|a, b| a.joined(&b)), None)
    } else {
        let doubt = Warning::MixedSample { people: found.timeline.speakers(), has_main: main.is_some() };
        (main.and_then(|label| found.voices.get(label).cloned()), Some(doubt))
    };
    Ok((voice, found.warnings.into_iter().chain(doubt).collect()))
}
