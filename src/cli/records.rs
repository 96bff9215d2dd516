//! Turns or UEM from a file or a folder, by recording.

use super::failure::{Failure, Outcome, warn, with_flags};
use crate::batch::{files, has_extension, safe};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use whospoke::annotation::{Format, Span, Timeline, Transcript, lab, text, uem};

/// In the one recording that a command works on. Each can be an open file, or a lane of the report.
const MOST_SPEAKERS: usize = 2000;
const MOST_MEBIBYTES: u32 = 512;
/// Of the files that are looked at in a folder. The last is only for speech.
const EXTENSIONS: [&str; 10] = ["rttm", "json", "jsonl", "csv", "tsv", "txt", "textgrid", "vtt", "srt", "lab"];

/// What each recording has, and the file that it came from.
pub type Records<T> = BTreeMap<String, (PathBuf, T)>;

/// In any format.
pub fn turns(root: &Path, quiet: bool) -> Outcome<Records<Timeline>> {
    turns_with(root, printing(quiet))
}

/// The same, and tells `warn` of each file that is passed over.
pub fn turns_with(root: &Path, warn: impl FnMut(&Path, String)) -> Outcome<Records<Timeline>> {
    load_turns(root, &EXTENSIONS[..EXTENSIONS.len() - 1], warn, |path| Format::read_any(path))
}

fn printing(quiet: bool) -> impl FnMut(&Path, String) {
    move |path, warning| _ = (!quiet).then(|| warn(path, warning))
}

/// The same, or `.lab` files, as the turns of one speaker.
pub fn speech(root: &Path, quiet: bool) -> Outcome<Records<Timeline>> {
    let spoken = |spans: Vec<Span>| Timeline::from_turns(spans.into_iter().map(|span| (span, "speech")));
    load_turns(root, &EXTENSIONS, printing(quiet), |path| match has_extension(path, &["lab"]) {
        true => Ok([(stem(path), spoken(lab::read(path)?)?)].into()),
        false => Format::read_any(path)?.into_iter().map(|(id, turns)| Ok((id, spoken(turns.speech())?))).collect(),
    })
}

/// The files that gave these records.
pub fn sources<T>(records: &Records<T>) -> impl Iterator<Item = &PathBuf> {
    records.values().map(|(path, _)| path)
}

/// Whether an id is only the name of a file whose format has no ids, and so may be anything.
pub fn is_unnamed(id: &str, path: &Path) -> bool {
    id == stem(path) && Format::of(path).and_then(Format::header).is_none()
}

fn stem(path: &Path) -> String {
    safe(path.file_stem().unwrap_or_default())
}

/// What a list may call a recording: its id, or the path of its audio.
pub fn aliases(name: &str) -> impl Iterator<Item = &str> {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    // `talk.part2` and `talk.3` are other recordings than `talk`.
    let is_extension = |end: &str| end.len() <= 4 && end.starts_with(char::is_alphabetic);
    [name, file].into_iter().chain(file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map(|(stem, _)| stem))
}

/// By the ids of `recordings`.
pub fn regions(root: &Path, recordings: &Records<Timeline>) -> Outcome<BTreeMap<String, Vec<Span>>> {
    let mut regions: BTreeMap<String, Vec<Span>> = BTreeMap::new();
    for (name, (_, spans)) in load(found(root, "UEM", &["uem"])?, |path| uem::read(path))? {
        let id = aliases(&name).find(|&id| recordings.contains_key(id));
        regions.entry(id.unwrap_or(&name).to_owned()).or_default().extend(spans);
    }
    Ok(regions)
}

fn found(root: &Path, kind: &str, extensions: &[&str]) -> Outcome<Vec<PathBuf>> {
    let files = files(root, kind, extensions).into_iter();
    files.map(|file| file.map_err(|(path, error)| Failure::of_error(&path, error))).collect()
}

/// A file without records stands for the recording that has its name, in which nobody speaks.
fn load<T: Default>(
    files: Vec<PathBuf>,
    read: impl Fn(&Path) -> whospoke::Result<BTreeMap<String, T>>,
) -> Outcome<Records<T>> {
    let (mut all, mut empty) = (Records::new(), Vec::new());
    for path in files {
        let recordings = read(&path).map_err(|error| Failure::of_error(&path, error))?;
        if recordings.is_empty() {
            empty.push(path.clone());
        }
        for (id, records) in recordings {
            if let Some((other, _)) = all.insert(safe(id.as_ref()), (path.clone(), records)) {
                return Err(twice(&id, &path, &other));
            }
        }
    }
    for path in empty {
        all.entry(stem(&path)).or_insert((path, T::default()));
    }
    Ok(all)
}

fn twice(id: &str, path: &Path, other: &Path) -> Failure {
    Failure::of_file(path, format!("the recording {id} is in {} too; keep it in one file", other.display()))
}

/// In a folder, RTTM comes first. Other files there may be anything, so they count only if they look like turns.
fn load_turns(
    root: &Path,
    extensions: &[&str],
    mut warn: impl FnMut(&Path, String),
    read: impl Fn(&Path) -> whospoke::Result<BTreeMap<String, Timeline>>,
) -> Outcome<Records<Timeline>> {
    if root.is_file() && has_extension(root, whospoke::audio::EXTENSIONS) {
        return Err(Failure::of_file(root, "this is audio, not turns; give what `whospoke diarize` writes for it"));
    }
    let is_first = |path: &Path| path == root || has_extension(path, &["rttm"]);
    let (first, mut others): (Vec<_>, Vec<_>) =
        found(root, "RTTM", extensions)?.into_iter().partition(|path| is_first(path));
    others.retain(|path| looks_like_turns(root, path));
    if first.is_empty() && others.is_empty() {
        return Err(Failure::of_file(root, "no RTTM files or other turns in this folder; name the file that has them"));
    }
    let (has_rttm, mut all) = (!first.is_empty(), load(first, &read)?);
    let mut pass_over = |path: &Path, cause: String| warn(path, format!("it is not used: {cause}"));
    for path in others {
        let recordings = match read(&path) {
            Ok(recordings) => recordings,
            Err(error) if !has_rttm => return Err(Failure::of_error(&path, error)),
            Err(error) => {
                pass_over(&path, with_flags(error));
                continue;
            }
        };
        for (id, turns) in recordings {
            let (other, kept) = all.entry(safe(id.as_ref())).or_insert_with(|| (path.clone(), turns.clone()));
            match sorted(kept) == sorted(&turns) {
                true => {}
                false if !is_first(other) => return Err(twice(&id, &path, other)),
                false => pass_over(&path, format!("{} has other turns for {id}; remove one", other.display())),
            }
        }
    }
    Ok(all)
}

/// What all formats keep of a timeline.
fn sorted(turns: &Timeline) -> Vec<(u128, u128, String)> {
    let turn = |(span, label): (Span, &str)| (span.start.as_millis(), span.end.as_millis(), safe(label.as_ref()));
    let mut all: Vec<_> = turns.tracks().map(turn).collect();
    all.sort_unstable();
    all
}

fn looks_like_turns(root: &Path, path: &Path) -> bool {
    let is_hidden = path.strip_prefix(root).is_ok_and(|own| own.iter().any(|name| name.as_encoded_bytes()[0] == b'.'));
    let fits = |text: String| match Format::recognise(&text) {
        Some(Format::Json) => text.contains("\"turns\"") && text.contains("\"start\""),
        Some(Format::Srt | Format::Vtt) => !Transcript::new(&text).has_words(),
        format => format.is_some(),
    };
    !is_hidden && (has_extension(path, &["lab"]) || text::read(path, MOST_MEBIBYTES).map_or(true, fits))
}

/// The turns that a flag gives, from which each input takes its own.
pub struct Given {
    pub root: PathBuf,
    pub all: Records<Timeline>,
}

impl Given {
    pub fn open(root: Option<&Path>, quiet: bool) -> Outcome<Option<Self>> {
        root.map(|root| Ok(Self { root: root.into(), all: turns(root, quiet)? })).transpose()
    }

    /// The id of the recording that a file is named for, as `talk.wav.json` is for `talk`.
    pub fn id_for(&self, name: &str) -> Option<&str> {
        let stems = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
        [name].into_iter().chain(stems).find_map(|stem| Some(self.all.get_key_value(stem)?.0.as_str()))
    }

    /// The turns of the recording that `name` is for, or else of the only one.
    pub fn named(&self, name: &str) -> Outcome<&Timeline> {
        let only = self.all.keys().next().filter(|_| self.all.len() == 1).map(String::as_str);
        let id = self.id_for(name).or(only).ok_or_else(|| {
            let cause = format!("none of its {} recordings is named like {name}", self.all.len());
            Failure::of_file(&self.root, cause + "; give that recording's turns alone")
        })?;
        self.checked(&self.all[id])
    }

    pub fn get(&self, id: &str) -> Outcome<Option<&Timeline>> {
        self.all.get(id).map(|record| self.checked(record)).transpose()
    }

    fn checked<'a>(&self, (path, turns): &'a (PathBuf, Timeline)) -> Outcome<&'a Timeline> {
        check_names(path, turns)?;
        if turns.speakers() > MOST_SPEAKERS {
            let cause = format!("its {} speakers are past the limit of {MOST_SPEAKERS}", turns.speakers());
            return Err(Failure::of_file(&self.root, cause + "; check the column of names"));
        }
        Ok(turns)
    }
}

/// For turns whose names will be written.
pub fn check_names(path: &Path, turns: &Timeline) -> Outcome {
    match turns.labels().iter().any(|label| label.contains(char::REPLACEMENT_CHARACTER)) {
        true => Err(Failure::of_file(path, "a speaker's name is not UTF-8 text; save the file as UTF-8")),
        false => Ok(()),
    }
}
