//! A sample of each linked person, in the layout of known voices.

use super::analysis::Analysis;
use crate::annotation::Span;
use crate::audio::Channel;
use crate::tasks::Input;
use crate::tasks::cut::{Cutter, Piece, Placing};
use crate::tasks::digest::digest_all;
use crate::tasks::file_names::{name_part, safe};
use crate::tasks::output::{OutputFolder, Slot};
use crate::tasks::run::Run;
use crate::{Error, KnownVoices, Result, Timeline};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Under the output folder.
pub const FOLDER: &str = "voices";
const LONGEST: Duration = Duration::from_secs(25);
/// With less clean speech than this, a person's other turns make a better sample.
const ENOUGH: Duration = Duration::from_secs(3);

/// A person's name, and the path of a sample of theirs.
pub type Sample = (String, PathBuf);

pub struct Linked<'a> {
    pub input: &'a Input<'a>,
    pub analysis: &'a Analysis,
    /// With the labels that hold across recordings.
    pub turns: &'a Timeline,
}

/// The samples in the output folder: those that a user renamed, edited or added, and those that are as we wrote them.
pub fn found(root: &Path, folder: &OutputFolder) -> Result<(Vec<Sample>, Vec<Sample>)> {
    let own = root.join(FOLDER);
    let all = if own.is_dir() { KnownVoices::samples(&own)? } else { Vec::new() };
    Ok(all.into_iter().partition(|(_, path)| !folder.common(path.strip_prefix(root).unwrap_or(path)).is_untouched()))
}

/// The new name of each of these people whose sample is now among those `kept`, under another name.
pub fn renamed<'a>(
    people: impl Iterator<Item = &'a String>,
    kept: &[Sample],
    folder: &OutputFolder,
) -> BTreeMap<String, String> {
    let content = |(name, path): &Sample| Some((File::open(path).and_then(digest_all).ok()?, name.clone()));
    let names: BTreeMap<String, String> = kept.iter().filter_map(content).collect();
    let new = |label: &String| {
        let slots = [label.clone(), label.replace('_', " ")]
            .map(|own| folder.common(&Path::new(FOLDER).join(name_part(&own, &mut HashSet::new()) + ".wav")));
        let name = slots.iter().filter(|slot| !slot.path.exists()).find_map(|slot| names.get(&slot.written()?))?;
        Some((label.clone(), name.clone()))
    };
    people.filter(|_| !kept.is_empty()).filter_map(new).collect()
}

fn total(spans: &[Span]) -> Duration {
    spans.iter().map(|span| span.end - span.start).sum()
}

/// The longest spans, up to [`LONGEST`] in all, in order of time.
fn longest(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| Reverse(span.end - span.start));
    let mut left = LONGEST;
    spans.retain_mut(|span| {
        span.end = span.end.min(span.start + left);
        let fits = left > LONGEST / 25;
        left -= span.end - span.start;
        fits
    });
    spans.sort_by_key(|span| span.start);
    spans
}

/// For each person, the recording with most of their clean speech, and the best of that.
fn chosen(recordings: &[Linked]) -> BTreeMap<String, (usize, Vec<Span>)> {
    type Merit = (bool, Duration);
    let mut best: BTreeMap<String, (Merit, usize, Vec<Span>)> = BTreeMap::new();
    for (place, Linked { analysis, turns, .. }) in recordings.iter().enumerate() {
        let alone = turns.without_overlap();
        for (is_clean, part) in [(true, &alone.crop(&analysis.clean)), (false, &alone)] {
            for (label, spans) in part.by_label() {
                let merit = (is_clean && total(&spans) >= ENOUGH, total(&spans));
                if best.get(label).is_none_or(|other| other.0 < merit) {
                    best.insert(label.into(), (merit, place, longest(spans)));
                }
            }
        }
    }
    best.into_iter().map(|(label, (_, place, spans))| (label, (place, spans))).collect()
}

/// Writes a sample of each person who has none among those `kept`, and removes the `earlier` ones that are out of date.
pub fn write<'a>(
    (root, folder): (&Path, &OutputFolder),
    run: &Run<'a>,
    recordings: &[Linked<'a>],
    [kept, earlier]: [&[Sample]; 2],
) -> Result<()> {
    let channel = run.batch.options.channel;
    let file = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut taken: HashSet<String> = kept.iter().map(|(_, path)| file(path)).collect();
    let has_sample: HashSet<String> = kept.iter().map(|(name, _)| safe(name)).collect();
    let (mut cuts, mut current) = (BTreeMap::<_, Vec<(Slot, Vec<Span>)>>::new(), HashSet::new());
    for (label, (place, spans)) in chosen(recordings) {
        if has_sample.contains(&safe(&label)) {
            continue;
        }
        let Linked { input, analysis, .. } = recordings[place];
        let own = analysis.turns.crop(&spans).labels().first().and_then(|label| analysis.channels.get(label)).copied();
        let name = Path::new(FOLDER).join(name_part(&label, &mut taken) + ".wav");
        let slot = folder.slot(&name, input, &format!("{spans:?} {channel:?} {own:?}"));
        current.insert(slot.path.clone());
        if !slot.is_finished() {
            cuts.entry((place, own)).or_default().push((slot, spans));
        }
    }
    let stale = earlier.iter().filter(|(_, path)| !current.contains(path));
    stale.into_iter().try_for_each(|(_, path)| folder.common(path.strip_prefix(root).unwrap_or(path)).remove())?;

    cuts.into_par_iter().try_for_each(|((place, own), samples)| {
        let input = recordings[place].input;
        let channel = own.map_or(if channel == Channel::Split { Channel::Mix } else { channel }, Channel::One);
        let (spans, of_input) =
            (samples.iter().map(|(_, spans)| &spans[..]), |error: Error| error.in_file(&input.path));
        let mut cutter = Cutter::new(&run.audio(input)?.tracks()[0], channel, spans, (Placing::Joined, None))?;
        // The rest of the recording need not be decoded.
        for _ in &samples {
            let Some(piece) = cutter.next(|| folder.scratch()).map_err(of_input)? else { break };
            let Piece { index, file, .. } = piece.map_err(|error| Error::Write(error).in_file(root))?;
            // A label may pass to another person, who speaks in another recording.
            let slot = &samples[index].0;
            slot.write(file, slot.is_untouched())?;
        }
        Ok(())
    })
}
