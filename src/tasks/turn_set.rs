//! Turns from a file or a folder, by recording.

use super::file_names::{id_of, safe};
use super::output::is_as_found;
use super::walk::{files, has_extension};
use super::{Input, Observer};
use crate::annotation::{Format, Names, Span, Speakers, Timeline, Transcript, json, lab, text, with_spaces};
use crate::explanation::Fields;
use crate::{Error, Explanation, Result, Warning};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// In the one recording that a task works on. Each can be an open file, or a lane of the report.
const MOST_SPEAKERS: usize = 2000;
const MOST_MEBIBYTES: u32 = 512;
/// Turns may end this long after the audio, as they do where a codec pads it.
const OVERHANG: Duration = Duration::from_secs(2);
/// Of the files that are looked at in a folder. The last is only for speech.
const EXTENSIONS: [&str; 11] = ["rttm", "json", "jsonl", "csv", "tsv", "txt", "textgrid", "eaf", "vtt", "srt", "lab"];

/// What each recording has, and the file that it came from.
pub(super) type Records<T> = BTreeMap<String, (PathBuf, T)>;

/// The turns of some recordings, by their ids.
#[derive(Debug, Clone, Default)]
pub struct TurnSet {
    /// Empty, like each recording's file, for turns that were not read.
    pub(super) root: PathBuf,
    pub(super) all: Records<Timeline>,
    is_smoothed: bool,
}

impl FromIterator<(String, Timeline)> for TurnSet {
    fn from_iter<I: IntoIterator<Item = (String, Timeline)>>(recordings: I) -> Self {
        let all = recordings.into_iter().map(|(id, turns)| (safe(id), (PathBuf::new(), turns))).collect();
        Self { all, ..Self::default() }
    }
}

impl TurnSet {
    /// Reads a file in any [`Format`], a folder of them, or standard input for `-`.
    ///
    /// # Errors
    /// If the file cannot be read, a folder has no turns, or a recording is in two files. A bad file in a folder is told
    /// to the observer, and the others are read.
    pub fn open(root: impl AsRef<Path>, observer: &dyn Observer) -> Result<Self> {
        let (root, extensions) = (root.as_ref(), &EXTENSIONS[..EXTENSIONS.len() - 1]);
        Ok(Self {
            root: root.into(),
            all: load_turns(root, extensions, observer, |path| Format::read_any(path))?,
            is_smoothed: false,
        })
    }

    /// The same, or `.lab` files, as the turns of one speaker.
    ///
    /// # Errors
    /// The same.
    pub fn open_speech(root: impl AsRef<Path>, observer: &dyn Observer) -> Result<Self> {
        let spoken = |spans: Vec<Span>| Timeline::from_turns(spans.into_iter().map(|span| (span, "speech")));
        let all = load_turns(root.as_ref(), &EXTENSIONS, observer, |path| match has_extension(path, &["lab"]) {
            true => Ok([(id_of(path), spoken(lab::read(path)?)?)].into()),
            false => Format::read_any(path)?.into_iter().map(|(id, turns)| Ok((id, spoken(turns.speech())?))).collect(),
        });
        Ok(Self { root: root.as_ref().into(), all: all?, is_smoothed: false })
    }

    /// Each recording's id and turns, in order of id.
    ///
    /// # Errors
    /// If a speaker's name is not UTF-8 text, and so cannot be shown.
    pub fn recordings(&self) -> Result<Vec<(&str, &Timeline)>> {
        self.all.iter().map(|(id, record)| Ok((id.as_str(), legible(record)?))).collect()
    }

    /// The turns of the recording that a file is named for, as `talk.wav.json` is for `talk`, or else of the only one.
    ///
    /// # Errors
    /// If there are none, they have over 2000 speakers, or a name is not UTF-8 text.
    pub fn named(&self, name: &str) -> Result<&Timeline> {
        self.checked(&self.all[self.id_named(name)?])
    }

    pub(super) fn id_named(&self, name: &str) -> Result<&str> {
        let only = self.all.keys().next().filter(|_| self.all.len() == 1).map(String::as_str);
        self.id_for(name).or(only).ok_or_else(|| {
            let cause = format!("none of its {} recordings is named like {name}", self.all.len());
            Error::unusable(cause, "give that recording's turns alone").in_file(&self.root)
        })
    }

    /// Marks them as a program's. A change of speaker near the end of a sentence is then moved there, as it is for
    /// standard input and for our own unedited files. Other turns may be a person's, and are obeyed.
    #[must_use]
    pub fn smoothed(self) -> Self {
        Self { is_smoothed: true, ..self }
    }

    pub(super) fn are_exact(&self, id: &str) -> bool {
        !self.is_smoothed && self.all.get(id).is_some_and(|(path, _)| path != "-" && !is_as_found(path))
    }

    /// Those of one of its recordings, for a text that people will read. RTTM cannot hold a space, so its names get
    /// theirs back.
    pub(super) fn speakers(&self, id: &str, names: &Names) -> Result<Speakers> {
        let (path, turns) = (&self.all[id].0, self.checked(&self.all[id])?);
        let is_rttm = has_extension(path, &["rttm"]) || path == "-";
        let mut speakers =
            Speakers::from(names.apply(&if is_rttm { turns.rename(with_spaces) } else { turns.clone() }));
        speakers.are_exact = self.are_exact(id);
        if has_extension(path, &["json", "jsonl"]) {
            speakers.confidence = json::confidence(&text::read(path, MOST_MEBIBYTES)?, id);
            speakers.confidence.sort_by_key(|(span, _)| span.start);
        }
        Ok(speakers)
    }

    /// Why its turns seem to be of another recording than this one, which has this `end`, if they do.
    pub(super) fn mismatch(&self, input: &Input, end: Duration) -> Result<Option<Warning>> {
        let turns = self.named(&input.name())?.turns().iter().filter(|turn| turn.end > end + OVERHANG).count();
        Ok(self.other_recording(input).or((turns > 0).then_some(Warning::PastTheEnd { turns, end })))
    }

    pub(super) fn other_recording(&self, input: &Input) -> Option<Warning> {
        let is_known = self.id_for(&input.name()).is_some() || self.all.contains_key(&input.id);
        let of = self.all.keys().next().filter(|_| !self.is_unnamed() && input.held.is_none() && !is_known)?;
        Some(Warning::OtherRecording { of: of.clone(), id: input.id.clone() })
    }

    /// The files that were read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.all.values().map(|(path, _)| path)
    }

    pub(super) fn id_for(&self, name: &str) -> Option<&str> {
        let stems = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
        [name].into_iter().chain(stems).find_map(|stem| Some(self.all.get_key_value(&safe(stem))?.0.as_str()))
    }

    pub(super) fn get(&self, id: &str) -> Result<Option<&Timeline>> {
        self.all.get(id).map(|record| self.checked(record)).transpose()
    }

    /// Whether it is one recording whose id may be anything: it was not read, or its format has no ids.
    pub(super) fn is_unnamed(&self) -> bool {
        let has_no_id = |(id, (path, _)): (&String, &(PathBuf, _))| {
            *path == *"" || (*id == id_of(path) && Format::of(path).and_then(Format::header).is_none())
        };
        self.all.len() == 1 && self.all.iter().all(has_no_id)
    }

    fn checked<'a>(&self, record: &'a (PathBuf, Timeline)) -> Result<&'a Timeline> {
        let turns = legible(record)?;
        if turns.speakers() > MOST_SPEAKERS {
            let cause = format!("its {} speakers are past the limit of {MOST_SPEAKERS}", turns.speakers());
            return Err(Error::unusable(cause, "check the column of names").in_file(&self.root));
        }
        Ok(turns)
    }
}

fn legible((path, turns): &(PathBuf, Timeline)) -> Result<&Timeline> {
    match turns.labels().iter().any(|label| label.contains(char::REPLACEMENT_CHARACTER)) {
        true => Err(Error::unusable("a speaker's name is not UTF-8 text", "save the file as UTF-8").in_file(path)),
        false => Ok(turns),
    }
}

pub(super) fn found(root: &Path, kind: &str, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let files = files(root, kind, extensions).into_iter();
    files.collect()
}

/// A file without records stands for the recording that has its name, in which nobody speaks.
pub(super) fn load<T: Default>(
    files: Vec<PathBuf>,
    read: impl Fn(&Path) -> Result<BTreeMap<String, T>>,
) -> Result<Records<T>> {
    joined(files.into_iter().map(|path| read(&path).map(|recordings| (path, recordings))).collect::<Result<_>>()?)
}

fn joined<T: Default>(files: Vec<(PathBuf, BTreeMap<String, T>)>) -> Result<Records<T>> {
    let (mut all, mut empty) = (Records::new(), Vec::new());
    for (path, recordings) in files {
        if recordings.is_empty() {
            empty.push(path.clone());
        }
        for (id, records) in recordings {
            if let Some((other, _)) = all.insert(safe(&id), (path.clone(), records)) {
                return Err(twice(&id, &path, &other));
            }
        }
    }
    for path in empty {
        all.entry(id_of(&path)).or_insert((path, T::default()));
    }
    Ok(all)
}

fn twice(id: &str, path: &Path, other: &Path) -> Error {
    Error::unusable(format!("the recording {id} is in {} too", other.display()), "keep it in one file").in_file(path)
}

/// In a folder, RTTM comes first. Other files there may be anything, so they count only if they look like turns.
fn load_turns(
    root: &Path,
    extensions: &[&str],
    observer: &dyn Observer,
    read: impl Fn(&Path) -> Result<BTreeMap<String, Timeline>>,
) -> Result<Records<Timeline>> {
    if root.is_file() && has_extension(root, crate::audio::EXTENSIONS) {
        return Err(
            Error::unusable("this is audio, not turns", "give what `whospoke diarize` writes for it").in_file(root)
        );
    }
    let is_first = |path: &Path| path == root || has_extension(path, &["rttm"]);
    let (first, mut others): (Vec<_>, Vec<_>) =
        found(root, "RTTM", extensions)?.into_iter().partition(|path| is_first(path));
    others.retain(|path| looks_like_turns(root, path));
    if first.is_empty() && others.is_empty() {
        return Err(
            Error::unusable("no RTTM files or other turns in this folder", "name the file that has them").in_file(root)
        );
    }
    let (has_rttm, is_alone) = (!first.is_empty(), first.len() + others.len() == 1);
    let mut sound = Vec::new();
    for path in first {
        match read(&path) {
            Err(error) if !is_alone => observer.fail(error),
            recordings => sound.push((path, recordings?)),
        }
    }
    let mut all = joined(sound)?;
    let pass_over = |path: &Path, problem| observer.warn(Warning::NotUsed(problem).in_file(path));
    for path in others {
        let recordings = match read(&path) {
            Ok(recordings) => recordings,
            Err(error) if is_alone => return Err(error),
            Err(error) if !has_rttm => {
                observer.fail(error);
                continue;
            }
            Err(error) => {
                pass_over(&path, error.without_file().explain(&Fields));
                continue;
            }
        };
        for (id, turns) in recordings {
            let (other, kept) = all.entry(safe(&id)).or_insert_with(|| (path.clone(), turns.clone()));
            match sorted(kept) == sorted(&turns) {
                true => {}
                false if !is_first(other) => return Err(twice(&id, &path, other)),
                false => pass_over(
                    &path,
                    Explanation::new(format!("{} has other turns for {id}", other.display()), "remove one"),
                ),
            }
        }
    }
    Ok(all)
}

/// What all formats keep of a timeline.
fn sorted(turns: &Timeline) -> Vec<(u128, u128, String)> {
    let turn = |(span, label): (Span, &str)| (span.start.as_millis(), span.end.as_millis(), safe(label));
    let mut all: Vec<_> = turns.tracks().map(turn).collect();
    all.sort_unstable();
    all
}

fn looks_like_turns(root: &Path, path: &Path) -> bool {
    let is_hidden = path.strip_prefix(root).is_ok_and(|own| own.iter().any(|name| name.as_encoded_bytes()[0] == b'.'));
    let fits = |text: String| match Format::recognise(&text) {
        Some(Format::Json) => text.contains("\"turns\"") && text.contains("\"start\""),
        Some(Format::Srt | Format::Vtt) => !Transcript::new(&text).has_words(),
        // The list of `split`, and the table of `label`.
        Some(Format::Csv) => !["file,speaker,start,end,duration\n", "id,start,end,speaker,text,confidence\n"]
            .iter()
            .any(|own| text.starts_with(own)),
        format => format.is_some(),
    };
    !is_hidden && (has_extension(path, &["lab"]) || text::read(path, MOST_MEBIBYTES).map_or(true, fits))
}
