//! An output folder, with a record of what we wrote in it, so that a run can resume and overwrites nobody else's file.
//!
//! Each output has a small record of its own in `.whospoke/records`, so shards need no lock. `docs/corpora.md` gives
//! the format. The record is written first and also names the content that is being replaced: wherever a run is
//! killed, the file that is there is known to be ours.

use super::output::{Durability, replace};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use whospoke::Diarizer;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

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
    /// None for a pipe, whose audio cannot be recognised again.
    origin: Option<Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("exists, and we did not write it or it was edited since; give --force to replace it, or another folder")]
    Foreign,
    #[error("was written by a later version of whospoke; use that version, or give --force to replace it")]
    Later,
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// The same for content that may be large.
fn digest_all(mut content: impl Read) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut content, &mut hasher)?;
    Ok(format!("{:032x}", hasher.digest128()))
}

fn key(name: &Path) -> String {
    digest(name.as_os_str().as_encoded_bytes())
}

/// Enough to notice other audio without reading it all: its size, its time, and 4 KiB from its middle.
fn signature(audio: &Path) -> Option<Value> {
    let metadata = audio.metadata().ok().filter(|metadata| metadata.is_file() && audio != "-")?;
    let (mut file, mut middle) = (File::open(audio).ok()?, Vec::with_capacity(4096));
    file.seek(SeekFrom::Start(metadata.len() / 2)).and_then(|_| file.take(4096).read_to_end(&mut middle)).ok()?;
    let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(json!({"bytes": metadata.len(), "modified": modified.as_nanos().to_string(), "middle": digest(&middle)}))
}

impl OutputFolder {
    /// Makes the folder, and clears away what a killed run left half-written of these outputs. Other shards' stays.
    pub fn open(root: &Path, names: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let own = root.join(".whospoke");
        fs::create_dir_all(own.join("records"))?;
        let leftovers: Vec<PathBuf> =
            fs::read_dir(&own)?.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        let keys: HashSet<String> = names.take_while(|_| !leftovers.is_empty()).map(|name| key(&name)).collect();
        for path in
            leftovers.iter().filter(|path| path.file_stem().is_some_and(|stem| keys.contains(&*stem.to_string_lossy())))
        {
            fs::remove_file(path)?;
        }
        Ok(Self { root: root.to_owned(), own })
    }

    /// Room to make an output in. It has no name, so a killed run leaves nothing.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.own)
    }

    /// `settings` is all that decides the output, apart from the audio, our version and the model.
    pub fn slot(&self, name: &Path, audio: &Path, settings: &str) -> Slot<'_> {
        let origin = signature(audio).map(|audio| {
            json!({
                "version": env!("CARGO_PKG_VERSION"),
                "model": format!("{:016x}", Diarizer::model_fingerprint()),
                "settings": digest(settings.as_bytes()),
                "audio": audio,
            })
        });
        Slot { folder: self, path: self.root.join(name), key: key(name), origin }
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
        match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => Ok(Some(digest_all(file?)?)),
        }
    }

    /// Whether the output is there as we wrote it, from the same audio, settings, version and model.
    pub fn is_finished(&self) -> bool {
        let record = self.record();
        let same_origin = record["format"] == FORMAT && self.origin.as_ref() == Some(&record["origin"]);
        same_origin && self.content().is_ok_and(|content| content.is_some_and(|content| record["content"] == content))
    }

    /// Refuses if what is there may not be replaced.
    pub fn check(&self, force: bool) -> Result<(), Refusal> {
        self.check_replacing(self.content()?.as_deref(), force)
    }

    fn check_replacing(&self, existing: Option<&str>, force: bool) -> Result<(), Refusal> {
        let record = self.record();
        if !force && record["format"].as_u64() > Some(FORMAT) {
            Err(Refusal::Later)
        } else if !force
            && existing.is_some_and(|existing| record["content"] != existing && record["replaces"] != existing)
        {
            Err(Refusal::Foreign)
        } else {
            Ok(())
        }
    }

    pub fn write(&self, mut output: impl Read + Seek, force: bool) -> Result<(), Refusal> {
        output.rewind()?;
        let content = digest_all(&mut output)?;
        output.rewind()?;
        let replaced = self.content()?.filter(|existing| *existing != content);
        self.check_replacing(replaced.as_deref(), force)?;
        let scratch = (self.folder.own.as_path(), &*format!("{}.", self.key));
        let note = |replaced: Option<&String>| {
            let record = json!({"format": FORMAT, "origin": self.origin, "content": content, "replaces": replaced});
            replace(&self.record_path(), format!("{record}\n").as_bytes(), scratch, Durability::Cached)
        };
        fs::create_dir_all(self.path.parent().unwrap_or(&self.folder.root))?;
        note(replaced.as_ref())?;
        replace(&self.path, output, scratch, Durability::Synced)?;
        // A reference that was replaced by force, and is later put back, must not pass for ours.
        Ok(replaced.map_or(Ok(()), |_| note(None))?)
    }
}
