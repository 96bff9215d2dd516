//! One recording's turns and voices, stored so that it is analysed once. `docs/names.md` gives the format.

use crate::batch::{Decoded, Done, Input, Job, OutputFolder, digest, fingerprint};
use crate::failure::{Failure, Outcome};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use whospoke::annotation::{Span, is_anonymous};
use whospoke::{Diarizer, Timeline, Voice};

const FORMAT: u64 = 1;
/// Under the output folder.
pub const ANALYSES: &str = ".whospoke/analyses";
/// The lengths of the stretches that a sample is made of.
const STRETCH: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(10);

pub struct Analysis {
    pub turns: Timeline,
    /// Where one person surely speaks alone.
    pub clean: Vec<Span>,
    pub voices: BTreeMap<String, Voice>,
    pub channels: BTreeMap<String, usize>,
    /// Whether a user gave or named the turns, which then outlast new settings and models.
    is_given: bool,
}

/// Times are milliseconds.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    audio: Option<String>,
    given: bool,
    turns: Vec<(u64, u64, String)>,
    clean: Vec<(u64, u64)>,
    channels: BTreeMap<String, usize>,
    /// Those of another model cannot be read, but the turns beside them can.
    voices: Value,
}

impl Analysis {
    pub fn name(input: &Input) -> PathBuf {
        Path::new(ANALYSES).join(digest(input.output.as_os_str().as_encoded_bytes()) + ".json")
    }

    /// The stored one if it still holds, or else a new one with what was done. `given` turns replace the diarizer's.
    pub fn of(
        job: &Job,
        diarizer: &Diarizer,
        given: Option<&Timeline>,
        folder: &OutputFolder,
    ) -> Outcome<(Self, Option<Done>)> {
        let slot = folder.slot(&Self::name(job.input), job.path(), &job.settings(diarizer));
        let (audio, mut kept) = (fingerprint(job.path()), None);
        let save = |analysis: Self, done| slot.save(&analysis.stored(audio.clone()), true).map(|()| (analysis, done));
        if let Some((stored, has_voices)) = Self::read(&slot.path, &audio)? {
            let is_fresh = has_voices && slot.is_finished();
            match given.filter(|_| is_fresh).map(|given| stored.relabelled(given)) {
                Some(Some(relabelled)) => return save(relabelled, None),
                None if is_fresh => return Ok((stored, None)),
                _ => kept = stored.is_given.then_some(stored.turns),
            }
        }
        let (mut job, found) = (job.clone(), OnceLock::new());
        (job.options.turns, job.options.clean, job.options.embeddings) = (given.cloned().or(kept), Some(STRETCH), true);
        let done = job.run(&|decoded: &mut Decoded| {
            _ = found.set(decoded.diarize(diarizer)?);
            Ok(String::new())
        })?;
        let found = found.into_inner().expect("the job has run");
        if given.is_some_and(|given| given.speakers() > 0 && given.extent().start >= found.duration) {
            let cause = "all its turns in --turns lie past its end; check that they are this recording's";
            return Err(Failure::of_file(&job.input.path, cause));
        }
        let (clean, is_given) = (found.clean.speech(), job.options.turns.is_some());
        save(
            Self { turns: found.timeline, clean, voices: found.voices, channels: found.channels, is_given },
            Some(done),
        )
    }

    /// The one of this audio, if it is there, and whether its voices are of today's model.
    fn read(path: &Path, audio: &Option<String>) -> Outcome<Option<(Self, bool)>> {
        let content: Value =
            std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        if content["format"].as_u64() > Some(FORMAT) {
            let cause = "was written by a later version of whospoke; use that version, or another folder";
            return Err(Failure::of_file(path, cause));
        }
        let parse = |stored: Stored| {
            let span = |start, end| Duration::from_millis(start)..Duration::from_millis(end);
            let turns = stored.turns.into_iter().map(|(start, end, label)| (span(start, end), label));
            let voices: Option<BTreeMap<String, Voice>> = serde_json::from_value(stored.voices).ok();
            let (turns, has_voices) = (Timeline::from_turns(turns).ok()?, voices.is_some());
            let clean = stored.clean.into_iter().map(|(start, end)| span(start, end)).collect();
            let (voices, channels) = (voices.unwrap_or_default(), stored.channels);
            Some((Self { turns, clean, voices, channels, is_given: stored.given }, has_voices))
        };
        Ok(Stored::deserialize(content).ok().filter(|stored| stored.audio == *audio).and_then(parse))
    }

    fn stored(&self, audio: Option<String>) -> String {
        let at = |time: Duration| time.as_millis() as u64;
        crate::formats::json::line(&Stored {
            format: FORMAT,
            audio,
            given: self.is_given,
            turns: self.turns.tracks().map(|(span, label)| (at(span.start), at(span.end), label.into())).collect(),
            clean: self.clean.iter().map(|span| (at(span.start), at(span.end))).collect(),
            channels: self.channels.clone(),
            voices: serde_json::json!(self.voices),
        })
    }

    /// With the labels of `given`, if nothing else in it differs.
    fn relabelled(&self, given: &Timeline) -> Option<Self> {
        let labels: HashMap<Vec<Span>, &str> = given.by_label().into_iter().map(|(label, own)| (own, label)).collect();
        let new = self.turns.by_label().into_iter().map(|(old, own)| Some((old, labels.get(&own)?.to_string())));
        let new: HashMap<&str, String> = new.collect::<Option<_>>()?;
        fn moved<T: Clone>(all: &BTreeMap<String, T>, new: &HashMap<&str, String>) -> BTreeMap<String, T> {
            all.iter().filter_map(|(old, value)| Some((new.get(&**old)?.clone(), value.clone()))).collect()
        }
        let turns = self.turns.rename(|old| new[old].clone());
        (turns.speakers() == given.speakers()).then(|| Self {
            turns,
            clean: self.clean.clone(),
            voices: moved(&self.voices, &new),
            channels: moved(&self.channels, &new),
            is_given: self.is_given || !given.labels().iter().all(|label| is_anonymous(label)),
        })
    }
}
