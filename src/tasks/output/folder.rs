//! An output folder, with a record of what we wrote in it, so that a run can resume and overwrites nobody else's file.
//!
//! Each output has a small record of its own in `.whospoke/records`, so shards share none. `docs/corpora.md` gives
//! the format. The record is written first and also names the content that is being replaced: wherever a run is
//! killed, the file that is there is known to be ours.

use super::file::{Durability, replace};
use super::ledger;
use crate::tasks::Input;
use crate::tasks::digest::{digest, digest_all, fingerprint, inode, is_file, signature};
use crate::{Diarizer, Error, Refusal, Result};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

/// Format 1 lacks the model. Its outputs are still known to be ours, but never pass for finished.
const FORMAT: u64 = 2;

pub struct OutputFolder {
    root: PathBuf,
    own: PathBuf,
}

/// One output, and what it would be made from.
pub struct Slot<'a> {
    folder: &'a OutputFolder,
    pub path: PathBuf,
    key: String,
    /// None for an output that belongs to no one recording.
    input: Option<&'a Input<'a>>,
    /// None for a pipe, whose audio cannot be recognised again.
    origin: Option<Value>,
    /// For `link` alone, which can write it again: whether it holds a user's names or corrections.
    pub users_work: Option<bool>,
}

fn key(name: &Path) -> String {
    digest(name.as_os_str().as_encoded_bytes())
}

fn holds_users_work(record: &Value) -> bool {
    // A record from before that key cannot rule it out for `link`.
    record["users_work"].as_bool().unwrap_or_else(|| record["origin"]["settings"] == digest(b"link"))
}

/// What an output folder has on record for a file in it.
pub struct Recorded {
    /// The digest of what we wrote.
    pub content: String,
    pub users_work: bool,
    /// The real path of the audio that it was made from, if that is still there.
    pub source: Option<PathBuf>,
    pub has_source: bool,
}

pub fn recorded(path: &Path) -> Option<Recorded> {
    let path = path.canonicalize().ok()?;
    path.ancestors().skip(1).find_map(|root| {
        let folder = OutputFolder { root: root.into(), own: root.join(".whospoke") };
        let slot = folder.common(path.strip_prefix(root).ok()?);
        let record = slot.record();
        let (content, has_source) = (record["content"].as_str()?.to_owned(), !record["origin"].is_null());
        Some(Recorded { content, users_work: holds_users_work(&record), source: slot.source(), has_source })
    })
}

impl OutputFolder {
    /// Makes the folder, and clears away what a killed run left half-written of these outputs. Other shards' stays.
    pub fn open(root: &Path, names: impl Iterator<Item = PathBuf>) -> Result<Self> {
        Self::cleared(root, names).map_err(|error| Error::Write(error).in_file(root))
    }

    fn cleared(root: &Path, names: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let own = root.join(".whospoke");
        ["records", "locks"].iter().try_for_each(|part| fs::create_dir_all(own.join(part)))?;
        let leftovers: Vec<PathBuf> =
            fs::read_dir(&own)?.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        let keys: HashSet<String> = names.take_while(|_| !leftovers.is_empty()).map(|name| key(&name)).collect();
        let folder = Self { root: root.to_owned(), own };
        for path in leftovers {
            let Some(key) = path.file_stem().and_then(|stem| keys.get(&*stem.to_string_lossy())) else { continue };
            // A run that is alive holds the lock until it has renamed the file.
            let _lock = folder.lock(key);
            _ = fs::remove_file(path);
        }
        Ok(folder)
    }

    /// Keeps other runs from an output and its record until it is dropped. Some file systems of clusters have no
    /// locks, and shards need none, so work goes on without.
    fn lock(&self, key: &str) -> Option<File> {
        // Windows locks no file that is open only to append.
        let file =
            File::options().read(true).create(true).append(true).open(self.own.join("locks").join(&key[..2])).ok()?;
        file.lock().ok().map(|()| file)
    }

    /// Room to make an output in. It has no name, so a killed run leaves nothing.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.own)
    }

    /// `settings` is all that decides the output, apart from the audio, our version and the model.
    pub fn slot<'a>(&'a self, name: &Path, input: &'a Input, settings: &str) -> Slot<'a> {
        let origin = signature(&input.path).map(|audio| {
            json!({
                "version": env!("CARGO_PKG_VERSION"),
                "model": format!("{:016x}", Diarizer::model_fingerprint()),
                "settings": digest(settings.as_bytes()),
                "audio": audio,
            })
        });
        Slot { input: Some(input), origin, ..self.common(name) }
    }

    /// For an output that belongs to no one recording, such as a table of them all.
    pub fn common(&self, name: &Path) -> Slot<'_> {
        Slot { folder: self, path: self.root.join(name), key: key(name), input: None, origin: None, users_work: None }
    }
}

impl Slot<'_> {
    fn record_path(&self) -> PathBuf {
        self.folder.own.join(format!("records/{}.json", self.key))
    }

    /// Null if it is missing or damaged.
    fn record(&self) -> Value {
        fs::read(self.record_path()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn content(&self) -> io::Result<Option<String>> {
        if self.path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("a folder or a pipe has its name"));
        }
        match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => Ok(Some(digest_all(file?)?)),
        }
    }

    /// From the output folder, so that it holds when both are moved.
    fn audio_path(&self) -> Option<String> {
        let audio = Some(&self.input?.path).filter(|path| is_file(path))?.canonicalize().ok()?;
        Some(pathdiff::diff_paths(audio, self.folder.root.canonicalize().ok()?)?.to_string_lossy().into())
    }

    /// Whether `record` is of this recording, which may have been edited or moved, but not both.
    fn is_own(&self, record: &Value) -> bool {
        let source = &record["source"];
        if self.input.is_none() {
            return true;
        } else if source.is_null() {
            let is_same = |origin: &Value| {
                ["bytes", "middle"].iter().all(|&key| origin["audio"][key] == record["origin"]["audio"][key])
            };
            return self.origin.as_ref().is_some_and(is_same);
        }
        self.audio_path().is_some_and(|path| source["path"] == path)
            || self.input.and_then(fingerprint).is_some_and(|digest| source["digest"] == digest)
    }

    /// Whether the output is there as we wrote it, from the same audio, settings, version and model.
    pub fn is_finished(&self) -> bool {
        let record = self.record();
        let same_origin = record["format"] == FORMAT && self.origin.as_ref() == Some(&record["origin"]);
        same_origin && self.is_own(&record) && self.is_untouched() && !self.was_edited_in_secret(&record["source"])
    }

    /// Whether the audio has changed although its size and time have not.
    fn was_edited_in_secret(&self, source: &Value) -> bool {
        let Some(input) = self.input.filter(|_| !source.is_null()) else { return false };
        let is_touched = inode(&input.path)
            .is_some_and(|[number, changed]| source["inode"][0] == number && source["inode"][1] != changed);
        is_touched || fingerprint(input).is_some_and(|digest| source["digest"] != digest)
    }

    /// The real path of the audio that we made it from.
    pub fn source(&self) -> Option<PathBuf> {
        self.folder.root.join(self.record()["source"]["path"].as_str()?).canonicalize().ok()
    }

    /// The digest of what we wrote.
    pub fn written(&self) -> Option<String> {
        self.record()["content"].as_str().map(str::to_owned)
    }

    pub fn holds_users_work(&self) -> bool {
        holds_users_work(&self.record())
    }

    /// Whether the output is there as we wrote it, from whatever audio.
    pub fn is_untouched(&self) -> bool {
        self.content().is_ok_and(|content| content.is_some_and(|content| self.record()["content"] == content))
    }

    /// Whether we wrote an output here for this recording, which may have been edited since.
    pub fn was_written(&self) -> bool {
        let record = self.record();
        !record.is_null() && self.is_own(&record)
    }

    /// Removes an output that is out of date, if it is as we wrote it for this recording.
    pub fn remove(&self) -> Result<()> {
        let _lock = self.folder.lock(&self.key);
        if !(self.was_written() && self.is_untouched()) {
            return Ok(());
        }
        let removed = fs::remove_file(&self.path).and_then(|()| fs::remove_file(self.record_path()));
        removed.map_err(|error| Error::Write(error).in_file(&self.path))
    }

    /// Writes a text, unless we have written the same already.
    pub fn save(&self, text: &str, force: bool) -> Result<()> {
        if self.is_finished() && self.record()["content"] == digest(text.as_bytes()) {
            return Ok(());
        }
        self.write(io::Cursor::new(text), force)
    }

    /// Refuses if what is there may not be replaced.
    pub fn check(&self, force: bool) -> Result<()> {
        self.claim(None, force).map(drop).map_err(|error| self.named(error))
    }

    /// Every fault of reading or writing here is one of the output.
    fn named(&self, error: Error) -> Error {
        if let Error::Io(error) = error { Error::Write(error) } else { error }.in_file(&self.path)
    }

    /// Locks the output, if it may be replaced by `content`, and gives the digest of what that would replace.
    fn claim(&self, content: Option<&str>, force: bool) -> Result<(Option<File>, Option<String>)> {
        let check = || {
            let replaced = self.content()?.filter(|existing| Some(existing.as_str()) != content);
            self.check_replacing(replaced.as_deref(), force).map(|()| replaced).map_err(Error::Kept)
        };
        // A run writes its record first, so a file without one is refused for good, and no lock need be left for it.
        if let Err(refusal) = check()
            && !self.record_path().exists()
        {
            return Err(refusal);
        }
        Ok((self.folder.lock(&self.key), check()?))
    }

    fn check_replacing(&self, existing: Option<&str>, force: bool) -> std::result::Result<(), Refusal> {
        let record = self.record();
        let is_single =
            |existing: &str| ledger::entry(&self.path).is_some_and(|own| own.content == existing && !own.users_work);
        if !force && record["format"].as_u64() > Some(FORMAT) {
            Err(Refusal::Later)
        } else if !force && existing.is_some() && self.users_work.is_none() && holds_users_work(&record) {
            Err(Refusal::UsersWork)
        } else if existing.is_some_and(|existing| record["content"] != existing && is_single(existing)) {
            Ok(())
        } else if !force
            && existing.is_some_and(|existing| record["content"] != existing && record["replaces"] != existing)
        {
            Err(Refusal::Foreign)
        } else if !force && existing.is_some() && !self.is_own(&record) {
            Err(Refusal::Namesake(self.source()))
        } else {
            Ok(())
        }
    }

    pub fn write(&self, output: impl Read + Seek, force: bool) -> Result<()> {
        self.replace(output, force).map_err(|error| self.named(error))
    }

    fn replace(&self, mut output: impl Read + Seek, force: bool) -> Result<()> {
        output.rewind()?;
        let content = digest_all(&mut output)?;
        output.rewind()?;
        let (_lock, replaced) = self.claim(Some(&content), force)?;
        let scratch = (self.folder.own.as_path(), &*format!("{}.", self.key));
        let source = self.input.and_then(|input| {
            Some(json!({"path": self.audio_path(), "digest": fingerprint(input)?, "inode": inode(&input.path)}))
        });
        let note = |replaced: Option<&String>| {
            let record = json!({"format": FORMAT, "origin": self.origin, "source": source, "content": content, "replaces": replaced, "users_work": self.users_work == Some(true)});
            replace(&self.record_path(), format!("{record}\n").as_bytes(), scratch, Durability::Cached)
        };
        fs::create_dir_all(self.path.parent().unwrap_or(&self.folder.root))?;
        note(replaced.as_ref())?;
        replace(&self.path, output, scratch, Durability::Synced)?;
        // A reference that was replaced by force, and is later put back, must not pass for ours.
        Ok(replaced.map_or(Ok(()), |_| note(None))?)
    }
}
