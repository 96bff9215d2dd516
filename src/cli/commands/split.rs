//! `whospoke split`

use crate::batch::{Batch, Done, Job, OutputFolder, Slot};
use crate::clips::list::{self, Row};
use crate::clips::manifest::{Entry, Manifest};
use crate::clips::{Clip, Cutter, Piece, file_part, plan};
use crate::failure::{Failure, Outcome, check_range, usage};
use crate::naming::Naming;
use crate::options::{FINDING_TURNS, Options};
use crate::records::Given;
use clap::Args;
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use whospoke::audio::Channel;
use whospoke::{Diarizer, Timeline};

#[derive(Args)]
pub struct Arguments {
    /// The folder for the clips, and for the CSV that lists them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Cut by these turns, and do not diarize
    #[arg(long, conflicts_with_all = FINDING_TURNS, conflicts_with = "voices")]
    turns: Option<PathBuf>,
    /// A clip for each turn, in place of one for each speaker
    #[arg(long)]
    per_turn: bool,
    /// A mono clip for each stretch that is surely one person alone, cut at pauses
    #[arg(long)]
    clean: bool,
    /// The least seconds of a clean clip
    #[arg(long, value_name = "S", default_value_t = 1.0, requires = "clean", allow_negative_numbers = true)]
    min_length: f64,
    /// The most seconds of a clean clip
    #[arg(long, value_name = "S", default_value_t = 20.0, requires = "clean", allow_negative_numbers = true)]
    max_length: f64,
    /// Also list all the clips, which are then mono, for this toolkit
    #[arg(long, ignore_case = true)]
    manifest: Option<Manifest>,
    /// Replace files in the folder that we did not write, or that are another recording's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    naming: Naming,
}

/// What one recording is cut by.
#[derive(Default)]
struct Turns {
    timeline: Timeline,
    /// Each speaker's channel or track, from 1.
    channels: BTreeMap<String, usize>,
    warnings: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let real = self.output.canonicalize().ok();
        if self.output == Path::new("-") || self.output.is_file() {
            return Err(Failure::Usage(format!("-o {} is no folder; name one for the clips", self.output.display())));
        } else if real.is_some() && self.options.inputs.iter().any(|input| input.canonicalize().ok() == real) {
            return Err(Failure::Usage("-o is an input folder, so its clips would become inputs; name another".into()));
        }
        let (diarizer, lengths) = (self.options.method.diarizer()?, self.lengths()?);
        let given = Given::open(self.turns.as_deref(), self.options.running.quiet)?;
        let batch = Batch::apart_from(&self.options, &[&self.output])?.naming(&self.naming)?.rereading()?;
        let listed = Mutex::new(BTreeMap::new());
        let work = |job: &Job| {
            let mut job = job.clone();
            job.options.turns = given.as_ref().map(|given| self.given_for(&job, given)).transpose()?.cloned();
            job.options.clean.clone_from(&lengths);
            let (rows, done) = self.split(&job, &diarizer)?;
            let folder = self.output.join(job.input.output.parent().unwrap_or(Path::new("")));
            let folder = folder.canonicalize().unwrap_or(folder);
            let entries: Vec<Entry> = rows.into_iter().map(|row| Entry::new(&folder, &job.input.id, row)).collect();
            listed.lock().expect("no holder panics").insert(job.input.id.clone(), entries);
            Ok(done)
        };
        let outcome = batch.each(work, |_| Ok(()));
        let listed = listed.into_inner().expect("no holder panics");
        if let Some(manifest) = self.manifest.filter(|_| !listed.is_empty()) {
            self.write(manifest, &listed.into_values().flatten().collect::<Vec<_>>())?;
        }
        outcome
    }

    fn lengths(&self) -> Outcome<Option<RangeInclusive<Duration>>> {
        let least = check_range("min-length", self.min_length, 0.1..=3600.0).map_err(usage)?;
        let most = check_range("max-length", self.max_length, least..=3600.0).map_err(usage)?;
        Ok(self.clean.then(|| Duration::from_secs_f64(least)..=Duration::from_secs_f64(most)))
    }

    fn given_for<'a>(&self, job: &Job, given: &'a Given) -> Outcome<&'a Timeline> {
        if !self.options.many() {
            return given.named(&job.input.name());
        }
        let cause = || format!("--turns has no recording {}; add it, or correct the id there", job.input.id);
        given.get(&job.input.id)?.ok_or_else(|| Failure::of_file(&job.input.path, cause()))
    }

    /// Whether the clips are for training, and so mono.
    fn is_dataset(&self) -> bool {
        self.clean || self.manifest.is_some()
    }

    fn is_by_channel(&self) -> bool {
        self.options.method.multitrack || (self.is_dataset() && self.options.running.channel == Channel::Split)
    }

    fn turns(&self, job: &Job, diarizer: &Diarizer) -> Outcome<Turns> {
        if let Some(given) = job.options.turns.as_ref().filter(|_| !self.clean && !self.is_by_channel()) {
            let warnings = if self.options.many() { Vec::new() } else { self.naming.strays([given]) };
            return Ok(Turns { timeline: self.naming.timeline(given), warnings, ..Turns::default() });
        }
        let found = job.decode().diarize(diarizer)?;
        let timeline = if self.clean { found.clean } else { found.timeline };
        Ok(Turns { timeline, channels: found.channels, warnings: found.warnings })
    }

    /// Gives the clips, and what was done unless they were there. The list comes last, so that it names only clips
    /// that are there.
    fn split(&self, job: &Job, diarizer: &Diarizer) -> Outcome<(Vec<Row>, Option<Done>)> {
        let (per_turn, id) = (self.per_turn || self.clean, &job.input.id);
        let place = |file: &str| job.input.output.with_file_name(file);
        let list_name = place(&format!("{}_{}.csv", file_part(id), if per_turn { "turns" } else { "speakers" }));
        let settings = format!("{} {}", job.settings(diarizer), self.is_dataset());
        let open = |clips: &[Clip]| {
            let names = clips.iter().map(|clip| place(&clip.file)).chain([list_name.clone()]);
            OutputFolder::open(&self.output, names).map_err(|error| Failure::of_writing(&self.output, error))
        };
        let mut earlier = Vec::new();
        if self.output.join(&list_name).is_file() {
            let folder = open(&[])?;
            let slot = |name: &Path| folder.slot(name, job.path(), &settings);
            let list = slot(&list_name);
            earlier = list::read(&list.path).filter(|_| list.is_untouched()).unwrap_or_default();
            let is_there = |row: &Row| slot(&place(&row.file)).is_finished();
            if self.options.many() && list.is_finished() && earlier.iter().all(is_there) {
                return Ok((earlier, None));
            }
        }

        let mut turns = self.turns(job, diarizer)?;
        let clips = plan(id, &turns.timeline, per_turn);
        let cutters = self.cutters(job, &clips, &turns.channels)?;
        let folder = open(&clips)?;
        let slot = |name: &Path| folder.slot(name, job.path(), &settings);
        let (slots, list) =
            (clips.iter().map(|clip| slot(&place(&clip.file))).collect::<Vec<Slot>>(), slot(&list_name));
        let check = |slot: &Slot| slot.check(self.force).map_err(|refusal| Failure::of_slot(slot, refusal));
        slots.iter().chain([&list]).try_for_each(check)?;

        let (mut lengths, mut duration) = (vec![None; clips.len()], Duration::ZERO);
        for (path, own, mut cutter) in cutters {
            let of_input = |error| Failure::of_error(path, error);
            while let Some(piece) = cutter.next(|| folder.scratch()).map_err(of_input)? {
                let Piece { index, file, duration } =
                    piece.map_err(|error| Failure::of_writing(&self.output, error))?;
                let slot = &slots[own[index]];
                slot.write(file, self.force).map_err(|refusal| Failure::of_slot(slot, refusal))?;
                lengths[own[index]] = Some(duration);
            }
            let (length, mut damage) = cutter.finish().map_err(of_input)?;
            // Diarizing has met the same damage.
            damage.retain(|warning| !turns.warnings.iter().any(|known| known.ends_with(warning)));
            turns.warnings.extend(damage);
            duration = duration.max(length);
        }
        let warnings = self.checked(job, turns, duration)?;
        let row = |(Clip { file, speaker, spans }, length): (Clip, Option<Duration>)| {
            let end = spans.iter().rfind(|span| span.start < duration)?.end.min(duration);
            Some(Row { file, speaker, extent: spans[0].start..end, duration: length? })
        };
        let rows: Vec<Row> = clips.into_iter().zip(lengths).filter_map(row).collect();
        let kept: HashSet<&String> = rows.iter().map(|row| &row.file).collect();
        // One recording may be cut by several files of turns in a row, but a data set must hold no stale clips.
        earlier.retain(|row| !kept.contains(&row.file) && (self.is_dataset() || self.options.many()));
        earlier.iter().try_for_each(|row| slot(&place(&row.file)).remove())?;
        list.save(&list::write(&rows), self.force)?;
        Ok((rows, Some(Done { text: String::new(), duration, warnings })))
    }

    /// One for each file and channel that is cut, with the places of its clips.
    fn cutters<'a>(
        &self,
        job: &Job<'a>,
        clips: &[Clip],
        channels: &BTreeMap<String, usize>,
    ) -> Outcome<Vec<(&'a Path, Vec<usize>, Cutter)>> {
        let mut groups: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (index, Clip { speaker, .. }) in clips.iter().enumerate() {
            let own = channels.get(speaker).copied().filter(|_| self.is_by_channel());
            if own.is_none() && self.options.method.multitrack {
                let cause =
                    format!("{speaker} speaks on several tracks; give each track's speaker a name of their own");
                return Err(Failure::of_file(&job.input.path, cause));
            }
            groups.entry(own).or_default().push(index);
        }
        // The recording's length is needed even without clips.
        if groups.is_empty() {
            groups.insert(None, Vec::new());
        }
        let cutter = |(own, places): (Option<usize>, Vec<usize>)| {
            let track = own.and_then(|own| job.input.tracks.get(own - 1));
            let channel = match (self.options.running.channel, own) {
                (Channel::Split, Some(own)) => Channel::One(own),
                (Channel::Mix | Channel::Split, _) if self.is_dataset() => Channel::Mix,
                (Channel::Mix, _) => Channel::Split,
                (channel, _) => channel,
            };
            let path = track.map_or(&job.input.path, |(path, _)| path).as_path();
            let cutter = Cutter::new(job.source(path)?, channel, places.iter().map(|&place| &clips[place].spans[..]));
            Ok((path, places, cutter.map_err(|error| Failure::of_error(path, error))?))
        };
        groups.into_iter().map(cutter).collect()
    }

    /// The warnings, once the audio's `duration` is known.
    fn checked(
        &self,
        job: &Job,
        Turns { timeline, mut warnings, .. }: Turns,
        duration: Duration,
    ) -> Outcome<Vec<String>> {
        let turns = job.options.turns.as_ref().unwrap_or(&timeline).turns();
        let (late, length) = (turns.iter().filter(|turn| turn.start >= duration).count(), duration.as_secs_f64());
        if late > 0 && late == turns.len() {
            let cause = format!(
                "all its turns lie past the end of the audio, at {length:.2} s; check that it is this recording's"
            );
            return Err(Failure::of_file(self.turns.as_ref().unwrap_or(&job.input.path), cause));
        }
        warnings
            .extend((late > 0).then(|| format!("the audio ends at {length:.2} s, before {late} of the turns begin")));
        let cause = if self.clean { "no stretch is clean and long enough" } else { "nobody speaks" };
        warnings.extend(timeline.speech().is_empty().then(|| format!("{cause}, so there are no clips")));
        Ok(warnings)
    }

    /// Each shard has a folder of its own for it.
    fn write(&self, manifest: Manifest, entries: &[Entry]) -> Outcome {
        let shard = |(index, count): (usize, usize)| format!("shard_{}_of_{count}", (index + count - 1) % count + 1);
        let (files, own) = (manifest.files(entries), PathBuf::from(self.options.shard.map(shard).unwrap_or_default()));
        let folder = OutputFolder::open(&self.output, files.iter().map(|(name, _)| own.join(name)))
            .map_err(|error| Failure::of_writing(&self.output, error))?;
        let slots: Vec<Slot> = files.iter().map(|(name, _)| folder.common(&own.join(name))).collect();
        slots.iter().try_for_each(|slot| slot.check(self.force).map_err(|refusal| Failure::of_slot(slot, refusal)))?;
        slots.iter().zip(&files).try_for_each(|(slot, (_, text))| slot.save(text, self.force))
    }
}
