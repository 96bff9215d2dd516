//! One recording's turns and voices, stored so that it is analysed once. `docs/names.md` gives the format.

use crate::annotation::{Span, is_anonymous};
use crate::tasks::Input;
use crate::tasks::digest::{digest, fingerprint};
use crate::tasks::formats::json;
use crate::tasks::output::OutputFolder;
use crate::tasks::run::{Done, Job};
use crate::{Error, Result, Timeline, Voice};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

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
    /// The turns can be read even where these are damaged.
    voices: Value,
}

impl Analysis {
    pub fn name(input: &Input) -> PathBuf {
        Path::new(ANALYSES).join(digest(input.output.as_os_str().as_encoded_bytes()) + ".json")
    }

    /// The stored one if it still holds, or else a new one. `given` turns replace the diarizer's.
    pub fn of(mut job: Job, given: Option<&Timeline>, folder: &OutputFolder) -> Result<Done<Self>> {
        let slot = folder.slot(&Self::name(job.input), job.input, &job.settings());
        let (audio, mut kept) = (fingerprint(job.input), None);
        let save = |analysis: Self| slot.save(&analysis.stored(audio.clone()), true).map(|()| analysis);
        if let Some((stored, has_voices)) = Self::read(&slot.path, &audio, &job.options.voice_model())? {
            let is_fresh = has_voices && slot.is_finished();
            match given.filter(|_| is_fresh).map(|given| stored.relabelled(given)) {
                Some(Some(relabelled)) => return save(relabelled).map(Done::skipped),
                None if is_fresh => return Ok(Done::skipped(stored)),
                _ => kept = stored.is_given.then_some(stored.turns),
            }
        }
        (job.options.turns, job.options.clean) = (given.cloned().or(kept), Some(STRETCH));
        let found = job.diarize()?;
        if given.is_some_and(|given| given.speakers() > 0 && given.extent().start >= found.duration) {
            let cause = "all the turns that are given for it lie past its end";
            return Err(Error::unusable(cause, "check that they are this recording's"));
        }
        let (turns, clean, is_given) = (found.timeline.clone(), found.clean.speech(), job.options.turns.is_some());
        let analysis = Self { turns, clean, voices: found.voices.clone(), channels: found.channels.clone(), is_given };
        Ok(Done::of(&found, save(analysis)?))
    }

    /// The one of this audio, if it is there, and whether its voices are of this `model`.
    fn read(path: &Path, audio: &Option<String>, model: &str) -> Result<Option<(Self, bool)>> {
        let content: Value =
            std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        if content["format"].as_u64() > Some(FORMAT) {
            let cause = "was written by a later version of whospoke";
            return Err(Error::unusable(cause, "use that version, or another folder").in_file(path));
        }
        let parse = |stored: Stored| {
            let span = |start, end| Duration::from_millis(start)..Duration::from_millis(end);
            let turns = stored.turns.into_iter().map(|(start, end, label)| (span(start, end), label));
            let voices: Option<BTreeMap<String, Voice>> = serde_json::from_value(stored.voices).ok();
            let voices = voices.filter(|all| all.values().all(|voice| voice.embedding_model() == model));
            let (turns, has_voices) = (Timeline::from_turns(turns).ok()?, voices.is_some());
            let clean = stored.clean.into_iter().map(|(start, end)| span(start, end)).collect();
            let (voices, channels) = (voices.unwrap_or_default(), stored.channels);
            Some((Self { turns, clean, voices, channels, is_given: stored.given }, has_voices))
        };
        Ok(Stored::deserialize(content).ok().filter(|stored| stored.audio == *audio).and_then(parse))
    }

    fn stored(&self, audio: Option<String>) -> String {
        let at = |time: Duration| time.as_millis() as u64;
        json::line(&Stored {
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
