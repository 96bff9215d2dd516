//! `whospoke split`

use crate::batch::{Batch, Done, Job, OutputFolder, Slot};
use crate::clips::{Cutter, Piece, file_part, plan};
use crate::failure::{Failure, Outcome};
use crate::formats::csv;
use crate::options::{Method, Options};
use crate::records::named_turns;
use crate::running::Running;
use clap::Args;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use whospoke::Timeline;

#[derive(Args)]
pub struct Arguments {
    /// An audio file, or - for standard input
    input: PathBuf,
    /// The folder for the clips, and for the CSV that lists them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Cut by these turns, and do not diarize
    #[arg(long, value_name = "RTTM", conflicts_with = "Method")]
    turns: Option<PathBuf>,
    /// A clip for each turn, in place of one for each speaker
    #[arg(long)]
    per_turn: bool,
    /// Replace files in the folder that we did not write, or that are another recording's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        if self.output == Path::new("-") || self.output.is_file() {
            return Err(Failure::Usage(format!("-o {} is no folder; name one for the clips", self.output.display())));
        }
        let (options, diarizer) = (Options::of_one(&self.input, &self.running, &self.method)?, self.method.diarizer()?);
        let given = self.turns.as_ref().map(|turns| named_turns(turns, &self.input)).transpose()?;
        let work = |job: &Job| {
            let (turns, warnings) = match &given {
                Some(turns) => (turns.clone(), Vec::new()),
                None => job.decode()?.diarize(&diarizer).map(|found| (found.timeline, found.warnings))?,
            };
            self.cut(job, &turns, warnings).map(Some)
        };
        Batch::rereading(&options)?.each(work, |_| Ok(()))
    }

    /// The list comes last, so that it names only clips that are there.
    fn cut(&self, job: &Job, timeline: &Timeline, mut warnings: Vec<String>) -> Outcome<Done> {
        let (of_input, of_output) =
            (|error| Failure::of_error(&self.input, error), |error| Failure::of_writing(&self.output, error));
        let source_of_turns = self.turns.as_ref().unwrap_or(&self.input);
        let (turns, clips) = (timeline.turns(), plan(&job.input.id, timeline, self.per_turn));
        let spans = clips.iter().map(|clip| &clip.spans[..]);
        let mut cutter =
            job.source().and_then(|source| Cutter::new(source, self.running.channel, spans)).map_err(of_input)?;

        let list = format!("{}_{}.csv", file_part(&job.input.id), if self.per_turn { "turns" } else { "speakers" });
        let names = || clips.iter().map(|clip| &clip.file).chain([&list]).map(PathBuf::from);
        let folder = OutputFolder::open(&self.output, names()).map_err(of_output)?;
        let slots: Vec<Slot> = names().map(|name| folder.slot(&name, job.path(), "split")).collect();
        slots.iter().try_for_each(|slot| slot.check(self.force).map_err(|refusal| Failure::of_slot(slot, refusal)))?;

        let mut lengths = vec![None; clips.len()];
        while let Some(piece) = cutter.next(|| folder.scratch()).map_err(of_input)? {
            let Piece { index, file, duration } = piece.map_err(of_output)?;
            slots[index].write(file, self.force).map_err(|refusal| Failure::of_slot(&slots[index], refusal))?;
            lengths[index] = Some(duration);
        }
        let (duration, mut damage) = cutter.finish().map_err(of_input)?;
        // Diarizing has met the same damage.
        damage.retain(|warning| !warnings.contains(warning));
        warnings.extend(damage);
        let (late, length) = (turns.iter().filter(|turn| turn.start >= duration).count(), duration.as_secs_f64());
        if late > 0 && late == turns.len() {
            let cause = format!(
                "all its turns lie past the end of the audio, at {length:.2} s; check that it is this recording's"
            );
            return Err(Failure::of_file(source_of_turns, cause));
        }
        warnings
            .extend((late > 0).then(|| format!("the audio ends at {length:.2} s, before {late} of the turns begin")));
        warnings.extend(clips.is_empty().then(|| "nobody speaks, so there are no clips".into()));

        let rows = clips.iter().zip(lengths).filter_map(|(clip, length)| {
            let end = clip.spans.iter().rfind(|span| span.start < duration)?.end.min(duration);
            Some(csv::clip(&clip.file, &clip.speaker, &(clip.spans[0].start..end), length?))
        });
        let (slot, text) = (&slots[clips.len()], csv::CLIPS_HEADER.to_owned() + &rows.collect::<String>());
        slot.write(Cursor::new(text), self.force).map_err(|refusal| Failure::of_slot(slot, refusal))?;
        Ok(Done { text: String::new(), duration, warnings })
    }
}
