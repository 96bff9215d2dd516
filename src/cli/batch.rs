//! The run over all inputs, which `diarize`, `changes` and `count` share.

use super::failure::{Failure, Outcome, say};
use super::meter::Meter;
use super::options::Options;
use super::records::{Records, load};
use super::sink::Sink;
use crate::audio::{Channel, EXTENSIONS};
use crate::batch::{Input, gather, has_extension, run_in_order, shard};
use crate::formats::lines::{MOST_MEBIBYTES, read};
use crate::formats::list::{self, Entry};
use crate::formats::rttm::{self, Segment};
use crate::pipeline::Context;
use crate::progress::{DECODING, DECODING_WITH_OVERLAP, Progress};
use crate::timeline::{Span, support};
use crate::{Error, OverlapModel, Recording};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

pub struct Batch<'a> {
    options: &'a Options,
    /// This shard's.
    pub inputs: Vec<Input>,
    /// Folders and lines of a list that gave no input. They are reported already.
    faults: usize,
    speech: Option<Records<Segment>>,
    model: Option<OverlapModel>,
}

/// One input, ready to be opened.
pub struct Job<'a> {
    pub input: &'a Input,
    pub speech: Option<Vec<Span>>,
    batch: &'a Batch<'a>,
    progress: Progress,
}

/// What came of a job that was not skipped.
pub struct Done {
    pub text: String,
    duration: Duration,
    warnings: Vec<String>,
}

/// Gives the text for a recording's id and its channels.
pub trait Describe: Fn(&str, &[Recording], &Context) -> Outcome<String> + Sync {}
impl<F: Fn(&str, &[Recording], &Context) -> Outcome<String> + Sync> Describe for F {}

impl Job<'_> {
    pub fn run(&self, describe: &impl Describe) -> Outcome<Done> {
        let (channel, model) = (self.batch.options.running.channel, self.batch.model.as_ref());
        let decoding = if model.is_some() { DECODING_WITH_OVERLAP } else { DECODING };
        let channels = super::running::open(&self.input.path, channel, model, self.progress.part(decoding))?;
        let text = describe(
            &self.input.id,
            &channels,
            &Context { speech: self.speech.as_deref(), progress: self.progress.part(1.0 - decoding) },
        )?;
        Ok(Done { text, duration: channels[0].duration(), warnings: channels[0].warnings().to_vec() })
    }
}

impl<'a> Batch<'a> {
    pub fn new(options: &'a Options) -> Outcome<Self> {
        if options.speech.is_some() && options.running.channel == Channel::Split {
            return Err(Failure::Usage("--speech does not say which channel speaks, so it cannot go with --channel split; take one channel at a time".into()));
        }
        options.running.start_threads()?;
        let speech = options.speech.as_ref().map(|path| load(path, "rttm", rttm::parse)).transpose()?;
        let (mut entries, mut faults): (Vec<_>, _) =
            (options.inputs.iter().map(|path| Entry { id: None, path: path.clone() }).collect(), Vec::new());
        for path in &options.list {
            let text = read(path, MOST_MEBIBYTES).map_err(|error| Failure::of_file(path, error))?;
            let lines = list::parse(&text, path.parent().unwrap_or(path));
            if lines.is_empty() || text.contains('\0') {
                return Err(Failure::of_file(path, "lists no recordings; give a text file with a path on each line"));
            }
            lines.into_iter().for_each(|line| {
                line.map_or_else(|error| faults.push((path.clone(), error)), |entry| entries.push(entry))
            });
        }
        let (inputs, more_faults) = gather(entries);
        faults.extend(more_faults);
        faults.iter().for_each(|(path, error): &(_, Error)| _ = Failure::of_file(path, error).report());
        let inputs = if let Some((index, count)) = options.shard { shard(inputs, index, count) } else { inputs };
        Ok(Self { options, inputs, faults: faults.len(), speech, model: options.overlap_model()? })
    }

    /// Writes `header`, then the text for each recording, to one file or to standard output.
    pub fn list(&self, output: Option<&Path>, header: &str, describe: impl Describe) -> Outcome {
        if let Some(output) = output.filter(|output| has_extension(output, &EXTENSIONS) || self.reads(output)) {
            return Err(Failure::Usage(format!(
                "-o {} would overwrite an input or pass for audio; name another file",
                output.display()
            )));
        }
        let (mut sink, mut header) = (Sink::open(output)?, Some(header));
        let outcome = self.each(
            |job| job.run(&describe).map(Some),
            |text| sink.write(&(header.take().unwrap_or("").to_owned() + text)),
        );
        // When every input failed, an earlier output stays as it is.
        if outcome.is_ok() || (matches!(outcome, Err(Failure::Reported)) && header.is_none()) {
            sink.finish()?;
        }
        outcome
    }

    fn reads(&self, path: &Path) -> bool {
        let mut inputs =
            self.inputs.iter().map(|input| &input.path).chain(&self.options.list).chain(&self.options.speech);
        path.canonicalize().is_ok_and(|path| inputs.any(|input| input.canonicalize().is_ok_and(|input| input == path)))
    }

    /// The regions given for an input. With one of each, their names need not match.
    fn speech_of(&self, input: &Input) -> Outcome<Option<Vec<Span>>> {
        let Some(all) = &self.speech else { return Ok(None) };
        let only = all.values().next().filter(|_| all.len() == 1 && !self.options.many());
        let missing = || {
            Failure::of_file(
                &input.path,
                format!("--speech has no recording {}; add its regions, or correct the id there", input.id),
            )
        };
        let (_, segments) = all.get(&input.id).or(only).ok_or_else(missing)?;
        let rounded = |time: Duration| Duration::from_millis((time.as_micros() as u64 + 500) / 1000);
        Ok(Some(support(
            segments.iter().map(|segment| rounded(segment.span.start)..rounded(segment.span.end)),
            Duration::ZERO,
        )))
    }

    /// Runs `work` on each input, which may skip it, and `deliver` on the texts in order. A failed input is reported
    /// and the rest go on, but a failed delivery stops all.
    pub fn each(
        &self,
        work: impl Fn(&Job) -> Outcome<Option<Done>> + Sync,
        mut deliver: impl FnMut(&str) -> Outcome + Send,
    ) -> Outcome {
        let (options, mut meter) = (self.options, Meter::new(&self.inputs, self.options.running.quiet));
        let deal = meter.dealer();
        let attempt = |input: &Input| {
            let share = deal(input);
            let done = work(&Job { input, speech: self.speech_of(input)?, batch: self, progress: share.progress() })?;
            if done.is_none() {
                share.withdraw();
            }
            Ok(done)
        };
        let flow = run_in_order(&self.inputs, attempt, |input, outcome: Outcome<Option<Done>>| {
            match outcome {
                Ok(None) => meter.skipped += 1,
                Ok(Some(done)) => {
                    (meter.done, meter.audio) = (meter.done + 1, meter.audio + done.duration);
                    let delivered = meter.aside(|| {
                        options.running.warn(&input.path, &done.warnings);
                        deliver(&done.text)
                    });
                    delivered.map_or_else(ControlFlow::Break, ControlFlow::Continue)?;
                }
                Err(failure) => {
                    meter.failed += 1;
                    meter.aside(|| failure.report());
                }
            }
            ControlFlow::Continue(())
        });
        meter.failed += self.faults;
        let (failed, summary) = (meter.failed, meter.finish());
        flow.break_value().map_or(Ok(()), Err)?;
        if options.many() && !options.running.quiet && (!self.inputs.is_empty() || failed == 0) {
            say(summary);
        }
        if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
    }
}
