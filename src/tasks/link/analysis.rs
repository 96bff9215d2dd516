//! One recording's turns and voices, stored so that it is analysed once. `docs/names.md` gives the format.

use crate::annotation::{Span, is_anonymous};
use crate::tasks::Input;
use crate::tasks::digest::{digest, fingerprint};
use crate::tasks::formats::json;
use crate::tasks::output::{OutputFolder, Slot};
use crate::tasks::run::{Done, Job};
use crate::{Error, Refusal, Result, Timeline, Voice};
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
/// Coding a recording anew can pad it by this much.
const SAME_LENGTH: Duration = Duration::from_millis(200);

pub struct Analysis {
    pub turns: Timeline,
    /// Where one person surely speaks alone.
    pub clean: Vec<Span>,
    pub voices: BTreeMap<String, Voice>,
    pub channels: BTreeMap<String, usize>,
    /// Whether a user gave or named the turns, which then outlast new settings and models.
    pub is_given: bool,
    duration: Option<Duration>,
}

/// Times are milliseconds.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    audio: Option<String>,
    given: bool,
    duration: Option<u64>,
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

    /// The stored one if it still holds, or else a new one. `given` turns replace the diarizer's. If nothing is stored,
    /// the corrections are taken back from the `result` that was written from them.
    pub fn of(mut job: Job, given: Option<&Timeline>, folder: &OutputFolder, result: &Slot) -> Result<Done<Self>> {
        let slot = folder.slot(&Self::name(job.input), job.input, &job.settings());
        let audio = fingerprint(job.input);
        let save = |analysis: Self| slot.save(&analysis.stored(audio.clone()), true).map(|()| analysis);
        let (kept, length) = match Self::read(&slot.path, &job.options.voice_model())? {
            Some((stored, own, has_voices)) => {
                let is_fresh = has_voices && own == audio && slot.is_finished();
                match given.filter(|_| is_fresh).map(|given| stored.relabelled(given)) {
                    Some(Some(relabelled)) => return save(relabelled).map(Done::skipped),
                    None if is_fresh => return Ok(Done::skipped(stored)),
                    // A new tag changes the file, but neither its path nor the length of its sound.
                    _ => (
                        (stored.is_given && (own == audio || slot.was_written())).then_some(stored.turns),
                        stored.duration,
                    ),
                }
            }
            None => {
                let is_corrected = result.was_written() && result.holds_users_work() && result.is_untouched();
                (is_corrected.then(|| Timeline::open(&result.path)).transpose()?, None)
            }
        };
        let length = length.filter(|_| kept.is_some() && given.is_none());
        (job.options.turns, job.options.clean) = (given.cloned().or(kept), Some(STRETCH));
        let mut found = job.diarize()?;
        if length.is_some_and(|length| length.abs_diff(found.duration) > SAME_LENGTH) {
            job.run.batch.force.then_some(()).ok_or(Error::Kept(Refusal::OtherLength))?;
            job.options.turns = None;
            found = job.diarize()?;
        }
        if given.is_some_and(|given| given.speakers() > 0 && given.extent().start >= found.duration) {
            let cause = "all the turns that are given for it lie past its end";
            return Err(Error::unusable(cause, "check that they are this recording's"));
        }
        let (turns, clean, is_given) = (found.timeline.clone(), found.clean.speech(), job.options.turns.is_some());
        let (voices, channels) = (found.voices.clone(), found.channels.clone());
        let analysis = Self { turns, clean, voices, channels, is_given, duration: Some(found.duration) };
        Ok(Done::of(&found, save(analysis)?))
    }

    /// With the digest of its audio, and whether its voices are of this `model`.
    fn read(path: &Path, model: &str) -> Result<Option<(Self, Option<String>, bool)>> {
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
            let duration = stored.duration.map(Duration::from_millis);
            Some((Self { turns, clean, voices, channels, is_given: stored.given, duration }, stored.audio, has_voices))
        };
        Ok(Stored::deserialize(content).ok().and_then(parse))
    }

    fn stored(&self, audio: Option<String>) -> String {
        let at = |time: Duration| time.as_millis() as u64;
        json::line(&Stored {
            format: FORMAT,
            audio,
            given: self.is_given,
            duration: self.duration.map(at),
            turns: self.turns.tracks().map(|(span, label)| (at(span.start), at(span.end), label.into())).collect(),
            clean: self.clean.iter().map(|span| (at(span.start), at(span.end))).collect(),
            channels: self.channels.clone(),
            voices: serde_json::json!(self.voices),
        })
    }

    /// With these new names for some of its speakers.
    pub fn rename(&mut self, names: &BTreeMap<String, String>) {
        let renamed = self.turns.rename(|label| names.get(label).map_or(label, String::as_str).to_owned());
        self.relabelled(&renamed).into_iter().for_each(|own| *self = own);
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
            duration: self.duration,
            voices: moved(&self.voices, &new),
            channels: moved(&self.channels, &new),
            is_given: self.is_given || !given.labels().iter().all(|label| is_anonymous(label)),
        })
    }
}
