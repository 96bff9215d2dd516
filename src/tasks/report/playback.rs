//! Where the page finds its audio. It is always WAV or FLAC, since browsers only guess where a time lies in the rest.

use super::sound::Sound;
use crate::audio::Channel;
use crate::tasks::digest::digest_all;
use crate::tasks::output::place;
use crate::tasks::run::Job;
use crate::{Error, Result, Warning};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// That is 48 MB of samples.
const LONGEST_EMBEDDED: Duration = Duration::from_secs(25 * 60);
/// That is the 4 GB that a WAV can hold.
const LONGEST_COPY: Duration = Duration::from_secs(37 * 3600);
/// The bytes from the middle of a file by which the page knows it again.
const CHECKED: u64 = 1 << 16;

pub enum Playback {
    Embedded(Vec<u8>),
    /// The input itself, or a copy of what was heard. `link` leads there from the page's folder.
    Linked {
        file: PathBuf,
        link: PathBuf,
        is_copy: bool,
    },
    Missing,
}

impl Playback {
    /// Writes the copy beside the `page`, if one is needed.
    pub fn new(sound: &Sound, job: &Job, page: &Path) -> Result<Self> {
        if sound.duration <= LONGEST_EMBEDDED {
            let mut wav = Cursor::new(Vec::new());
            return sound.write(&mut wav, page).map(|()| Self::Embedded(wav.into_inner()));
        }
        let (input, is_mix) = (job.input, !matches!(job.options.channel, Channel::One(_)));
        let is_whole_file = is_mix && job.options.audio_stream.is_none() && sound.audio.tracks().len() == 1;
        let real_folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let link = || pathdiff::diff_paths(real_folder(&input.path)?.join(input.path.file_name()?), real_folder(page)?);
        if let Some(link) = link().filter(|_| is_whole_file && is_exact(&input.path)) {
            return Ok(Self::Linked { file: input.path.clone(), link, is_copy: false });
        }
        let is_file = page != "-" && page.metadata().map_or(true, |page| page.is_file());
        let Some(folder) = real_folder(page).filter(|_| is_file && sound.duration <= LONGEST_COPY) else {
            return Ok(Self::Missing);
        };
        let of_output = |error| Error::Write(error).in_file(&folder);
        let mut copy = tempfile::tempfile_in(&folder).map_err(of_output)?;
        sound.write(&mut copy, &folder)?;
        // Named by its content, it replaces no other file, and no other page's audio.
        let digest = copy.rewind().and_then(|()| digest_all(&mut copy)).map_err(of_output)?;
        let file = page.with_extension(format!("{digest:.8}.wav"));
        place(&file, copy).map_err(|error| Error::Write(error).in_file(&file))?;
        Ok(Self::Linked { link: file.file_name().unwrap_or_default().into(), file, is_copy: true })
    }

    pub fn notice(&self) -> Option<Warning> {
        match self {
            Self::Embedded(_) => None,
            Self::Linked { file, is_copy, .. } => Some(Warning::LinkedAudio(is_copy.then(|| file.clone()))),
            Self::Missing => Some(Warning::NoAudio),
        }
    }

    pub fn url(&self) -> Option<String> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
        let escaped = |name: &std::ffi::OsStr| percent_encode(name.as_encoded_bytes(), ESCAPED).to_string();
        match self {
            Self::Embedded(wav) => Some(format!("data:audio/wav;base64,{}", BASE64_STANDARD.encode(wav))),
            Self::Linked { link, .. } => Some(link.iter().map(escaped).collect::<Vec<_>>().join("/")),
            Self::Missing => None,
        }
    }

    /// What the page asks for if the file has moved, and how it checks the answer.
    pub fn identity(&self) -> io::Result<Value> {
        let Self::Linked { file: path, .. } = self else { return Ok(Value::Null) };
        let (mut file, mut middle) = (File::open(path)?, Vec::new());
        let bytes = file.metadata()?.len();
        file.seek(SeekFrom::Start(bytes / 2)).and_then(|_| file.take(CHECKED).read_to_end(&mut middle))?;
        let checksum = middle.iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(json!({"name": name, "bytes": bytes, "checked": CHECKED, "checksum": checksum}))
    }
}

/// Whether it is FLAC, or a plain WAV of a kind that every browser plays.
fn is_exact(path: &Path) -> bool {
    let mut head = [0; 4];
    let is_read =
        path != "-" && path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
    let is_plain = |wav: hound::WavReader<_>| wav.len() > 0 && wav.spec().channels <= 8;
    is_read && (&head == b"fLaC" || hound::WavReader::open(path).is_ok_and(is_plain))
}
