//! The clips of one recording.

use super::Manifest;
use super::list::{self, Row};
use super::plan::{Planned, plan};
use crate::audio::{Audio, Channel};
use crate::tasks::Input;
use crate::tasks::cut::{Cutter, Piece, Placing};
use crate::tasks::file_names::file_part;
use crate::tasks::output::{OutputFolder, Slot};
use crate::tasks::run::{Done, Job};
use crate::{Diarization, Error, Result, Timeline, Warning, check_setting};
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Which clips are made. By default, that is one for each speaker.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Splitting {
    /// One for each turn.
    pub per_turn: bool,
    /// A track for each speaker that is as long as the recording, and silent outside their turns.
    pub full_length: bool,
    /// A mono one for each stretch that is surely one person alone, cut at pauses.
    pub clean: bool,
    /// The least seconds of a clean clip, 1 by default.
    pub min_length: f64,
    /// The most, 20 by default.
    pub max_length: f64,
    /// Lists all the clips, which are then mono.
    pub manifest: Option<Manifest>,
}

impl Default for Splitting {
    fn default() -> Self {
        Self { per_turn: false, full_length: false, clean: false, min_length: 1.0, max_length: 20.0, manifest: None }
    }
}

impl Splitting {
    pub(super) fn lengths(&self) -> Result<Option<RangeInclusive<Duration>>> {
        let others = [("per_turn", self.per_turn), ("clean", self.clean), ("manifest", self.manifest.is_some())];
        if let Some((other, _)) = others.into_iter().find(|own| own.1 && self.full_length) {
            return Err(Error::excludes("full_length", "makes one track for each speaker", (other, None)));
        }
        let least = check_setting("min_length", self.min_length, 0.1..=3600.0)?;
        let most = check_setting("max_length", self.max_length, least..=3600.0)?;
        Ok(self.clean.then(|| Duration::from_secs_f64(least)..=Duration::from_secs_f64(most)))
    }

    /// Whether the clips are for training, and so mono.
    fn is_dataset(&self) -> bool {
        self.clean || self.manifest.is_some()
    }

    /// Of a recording's list, under the output folder.
    pub(super) fn list_name(&self, input: &Input) -> PathBuf {
        let kind = if self.per_turn || self.clean { "turns" } else { "speakers" };
        input.output.with_file_name(format!("{}_{kind}.csv", file_part(&input.id)))
    }

    /// The list comes last, so that it names only clips that are there. A `rate` holds for all the clips.
    pub(super) fn cut(&self, job: &Job, root: &Path, rate: Option<u32>) -> Result<Done<Vec<Row>>> {
        let (per_turn, Job { input, run, .. }) = (self.per_turn || self.clean, job);
        let (force, is_many) = (run.batch.force, run.batch.is_many());
        let place = |file: &str| input.output.with_file_name(file);
        let (list_name, settings) =
            (self.list_name(input), format!("{} {} {rate:?} {}", job.settings(), self.is_dataset(), self.full_length));
        if self.manifest == Some(Manifest::Kaldi)
            && std::path::absolute(root.join(&list_name))?.to_string_lossy().contains(char::is_control)
        {
            return Err(Error::unusable(
                "the path of its clips has a line break or a tab, which wav.scp cannot hold",
                "rename that folder",
            ));
        }
        let open = |clips: &[Planned]| {
            OutputFolder::open(root, clips.iter().map(|clip| place(&clip.file)).chain([list_name.clone()]))
        };
        let mut earlier = Vec::new();
        if root.join(&list_name).is_file() {
            let folder = open(&[])?;
            let list = folder.slot(&list_name, input, &settings);
            earlier = list::read(&list.path).filter(|_| list.is_untouched()).unwrap_or_default();
            let is_there = |row: &Row| folder.slot(&place(&row.file), input, &settings).is_finished();
            if is_many && list.is_finished() && earlier.iter().all(is_there) {
                return Ok(Done::skipped(earlier));
            }
        }

        let audio = job.audio()?;
        let Diarization { timeline, channels, mut warnings, .. } = self.turns(job, &audio)?;
        let clips = plan(&input.id, &timeline, per_turn);
        let groups = by_channel(&clips, &channels, &audio)?;
        // A file that is no audio must leave no folder behind.
        let mut cutters = groups
            .iter()
            .map(|(&own, places)| self.cutter(job, &audio, (own, rate), places.iter().map(|&at| &clips[at])));
        let first = cutters.next().transpose()?;
        let folder = open(&clips)?;
        let slot = |name: &Path| folder.slot(name, input, &settings);
        let (slots, list) =
            (clips.iter().map(|clip| slot(&place(&clip.file))).collect::<Vec<Slot>>(), slot(&list_name));
        slots.iter().chain([&list]).try_for_each(|slot| slot.check(force))?;

        let (mut lengths, mut duration) = (vec![None; clips.len()], Duration::ZERO);
        for (cutter, places) in first.map(Ok).into_iter().chain(cutters).zip(groups.values()) {
            let mut cutter = cutter?;
            while let Some(piece) = cutter.next(|| folder.scratch())? {
                let Piece { index, file, duration } = piece.map_err(|error| Error::Write(error).in_file(root))?;
                slots[places[index]].write(file, force)?;
                lengths[places[index]] = Some(duration);
            }
            let (length, mut damage) = cutter.finish()?;
            // Diarizing has met the same damage.
            damage.retain(|own| {
                !warnings
                    .iter()
                    .any(|known| known == own || matches!(known, Warning::Track { warning, .. } if **warning == *own))
            });
            warnings.extend(damage);
            duration = duration.max(length);
        }
        warnings.extend(self.doubts(job, &timeline, duration)?);
        let row = |(Planned { file, speaker, spans }, length): (Planned, Option<Duration>)| {
            let end = spans.iter().rfind(|span| span.start < duration)?.end.min(duration);
            Some(Row { file, speaker, extent: spans[0].start..end, duration: length? })
        };
        let rows: Vec<Row> = clips.into_iter().zip(lengths).filter_map(row).collect();
        let kept: HashSet<&String> = rows.iter().map(|row| &row.file).collect();
        // One recording may be cut by several files of turns in a row, but a data set must hold no stale clips.
        earlier.retain(|row| !kept.contains(&row.file) && (self.is_dataset() || is_many));
        earlier.iter().try_for_each(|row| slot(&place(&row.file)).remove())?;
        list.save(&list::write(&rows), force)?;
        Ok(Done { value: rows, heard: Some(duration), warnings })
    }

    /// What the recording is cut by. It has its speakers' channels only if each is cut from their own.
    fn turns(&self, job: &Job, audio: &Audio) -> Result<Diarization> {
        let is_by_channel = audio.tracks().len() > 1 || (self.is_dataset() && job.options.channel == Channel::Split);
        if let Some(given) = job.options.turns.as_ref().filter(|_| !self.clean && !is_by_channel) {
            let mut found = Diarization::of_turns(job.options.names.apply(given), Duration::ZERO);
            found.warnings.extend(job.options.names.strays([given]).into_iter().filter(|_| !job.run.batch.is_many()));
            return Ok(found);
        }
        let mut found = job.diarize()?;
        found.channels.retain(|_, _| is_by_channel);
        Ok(if self.clean { Diarization { timeline: found.clean.clone(), ..found } } else { found })
    }

    /// For the speakers of their `own` channel or track, if they have one.
    fn cutter<'a, 'c>(
        &self,
        job: &Job,
        audio: &Audio<'a>,
        (own, rate): (Option<usize>, Option<u32>),
        clips: impl Iterator<Item = &'c Planned>,
    ) -> Result<Cutter<'a>> {
        let channel = match (job.options.channel, own) {
            (Channel::Split, Some(own)) => Channel::One(own),
            (Channel::Mix | Channel::Split, _) if self.is_dataset() => Channel::Mix,
            (Channel::Mix, _) => Channel::Split,
            (channel, _) => channel,
        };
        let track = own.and_then(|own| audio.tracks().get(own - 1)).unwrap_or(&audio.tracks()[0]);
        let placing = if self.full_length { Placing::Alone } else { Placing::Joined };
        Cutter::new(track, channel, clips.map(|clip| &clip.spans[..]), (placing, rate))
    }

    /// Once the audio's length is known.
    fn doubts(&self, job: &Job, timeline: &Timeline, end: Duration) -> Result<Vec<Warning>> {
        let turns = job.options.turns.as_ref().unwrap_or(timeline).turns();
        let late = turns.iter().filter(|turn| turn.start >= end).count();
        if late > 0 && late == turns.len() {
            let cause = format!("all its turns lie past the end of the audio, at {:.2} s", end.as_secs_f64());
            let file = job.run.batch.turns.as_ref().map_or(&job.input.path, |turns| &turns.root);
            return Err(Error::unusable(cause, "check that it is this recording's").in_file(file));
        }
        let nothing = timeline.speech().is_empty().then_some(Warning::NoClips { is_clean: self.clean });
        let other =
            job.run.batch.turns.as_ref().and_then(|given| Some(given.other_recording(job.input)?.in_file(&given.root)));
        Ok((late > 0)
            .then_some(Warning::PastTheEnd { turns: late, end })
            .into_iter()
            .chain(other)
            .chain(nothing)
            .collect())
    }
}

/// The places of the clips of each channel or track. There is always one group, since the audio's length is needed.
fn by_channel(
    clips: &[Planned],
    channels: &BTreeMap<String, usize>,
    audio: &Audio,
) -> Result<BTreeMap<Option<usize>, Vec<usize>>> {
    let mut groups: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for (index, Planned { speaker, .. }) in clips.iter().enumerate() {
        if !channels.contains_key(speaker) && audio.tracks().len() > 1 {
            let remedy = "give each track's speaker a name of their own";
            return Err(Error::unusable(format!("{speaker} speaks on several tracks"), remedy));
        }
        groups.entry(channels.get(speaker).copied()).or_default().push(index);
    }
    Ok(if groups.is_empty() { [(None, Vec::new())].into() } else { groups })
}
