//! What the flags say of the recordings beforehand: their speech, their counts, and the voices of known people.

use super::{Input, digest, digest_all, safe};
use crate::failure::{Failure, Outcome};
use crate::formats::{counts, list};
use crate::options::Options;
use crate::records::{self, Records};
use crate::running::Running;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use whospoke::annotation::{Format, text};
use whospoke::{KnownVoices, Timeline};

pub struct Given {
    speech: Option<Records<Timeline>>,
    counts: Option<BTreeMap<String, usize>>,
    pub voices: Option<Samples>,
    /// Those that were read.
    pub files: Vec<PathBuf>,
}

/// A folder of voices, analysed once for all inputs.
pub struct Samples {
    known: Arc<KnownVoices>,
    /// Of the names and the audio.
    pub digest: String,
}

impl Samples {
    fn open(folder: &Path, running: &Running) -> Outcome<Self> {
        let known = KnownVoices::open(folder).map_err(Failure::of_library)?;
        Self::warn(&known, running);
        let content = |(name, path): (String, PathBuf)| match File::open(&path).and_then(digest_all) {
            Ok(content) => Ok(format!("{name:?} {content}")),
            Err(error) => Err(Failure::of_error(&path, error.into())),
        };
        let samples = KnownVoices::samples(folder).map_err(Failure::of_library)?;
        let contents: String = samples.into_iter().map(content).collect::<Outcome<_>>()?;
        Ok(Self { known: Arc::new(known), digest: digest(contents.as_bytes()) })
    }

    pub fn warn(known: &KnownVoices, running: &Running) {
        known.warnings().iter().for_each(|(path, warning)| running.warn(path, std::slice::from_ref(warning)));
    }
}

impl Given {
    pub fn open(Options { method, running, list, .. }: &Options) -> Outcome<Self> {
        let speech = method.speech.as_deref().map(|root| records::speech(root, running.quiet)).transpose()?;
        let mut files: Vec<PathBuf> = speech.iter().flat_map(records::sources).chain(list).cloned().collect();
        let counts = method.speakers_from.as_deref().map(|root| counts(root, running.quiet, &mut files)).transpose()?;
        let voices = method.voices.as_deref().map(|folder| Samples::open(folder, running)).transpose()?;
        Ok(Self { speech, counts, voices, files })
    }

    /// `is_alone` says that it is the only input. With one recording in a file too, their names need not match.
    pub fn options(&self, input: &Input, is_alone: bool) -> Outcome<whospoke::Options> {
        fn own<'a, T>(all: &'a BTreeMap<String, T>, input: &Input, is_alone: bool, flag: &str) -> Outcome<&'a T> {
            let only = all.values().next().filter(|_| all.len() == 1 && is_alone);
            let cause = || format!("{flag} has no recording {}; add it, or correct the id there", input.id);
            all.get(&input.id).or(only).ok_or_else(|| Failure::of_file(&input.path, cause()))
        }
        let speech = self.speech.as_ref().map(|all| own(all, input, is_alone, "--speech")).transpose()?;
        let count = self.counts.as_ref().map(|all| own(all, input, is_alone, "--speakers-from")).transpose()?;
        let mut options = whospoke::Options::default();
        options.speech = speech.map(|(_, turns)| turns.speech());
        // No count can make speech go away.
        options.speakers = count.filter(|&&count| count > 0).map(|&count| count..=count);
        options.voices = self.voices.as_ref().map(|voices| voices.known.clone());
        Ok(options)
    }
}

/// From a list, or else from turns.
fn counts(root: &Path, quiet: bool, files: &mut Vec<PathBuf>) -> Outcome<BTreeMap<String, usize>> {
    if root.is_dir() {
        let all = records::turns(root, quiet)?;
        files.extend(records::sources(&all).cloned());
        return Ok(all.into_iter().map(|(id, (_, turns))| (id, turns.speakers())).collect());
    }
    files.push(root.to_owned());
    let read = || {
        let text = text::read(root, list::MOST_MEBIBYTES)?;
        let mut all = match (counts::parse(&text), Format::recognise(&text)) {
            (Err(_), Some(format)) => {
                let all = format.parse(&text, &root.file_stem().unwrap_or_default().to_string_lossy())?;
                all.into_iter().map(|(id, turns)| (safe(id.as_ref()), turns.speakers())).collect()
            }
            (listed, _) => listed?,
        };
        for (name, count) in all.clone() {
            records::aliases(&name).for_each(|id| _ = all.entry(id.to_owned()).or_insert(count));
        }
        Ok(all)
    };
    read().map_err(|error| Failure::of_error(root, error))
}
