//! The run over all inputs, which the commands that diarize share.

use super::pipe::{Pipes, is_pipe};
use super::{Describe, Done, Input, Job, gather, run_in_order, shard};
use crate::failure::{Failure, Outcome, say};
use crate::formats::list::{self, Entry};
use crate::formats::summary;
use crate::meter::Meter;
use crate::options::Options;
use crate::overwrite::{keep_inputs, keep_text};
use crate::records::{self, Records};
use crate::sink::Sink;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};
use tempfile::NamedTempFile;
use whospoke::annotation::Span;
use whospoke::audio::{Channel, Source};
use whospoke::{Error, OverlapModel, Timeline};

pub struct Batch<'a> {
    options: &'a Options,
    /// This shard's.
    pub inputs: Vec<Input>,
    /// Folders and lines of a list that gave no input. They are reported already.
    faults: usize,
    /// Files in the folders that are no inputs, by their extension.
    passed_over: usize,
    speech: Option<Records<Timeline>>,
    model: Option<Arc<OverlapModel>>,
    /// Of the one input, if that is a pipe and must be read twice.
    copy: Option<NamedTempFile>,
    /// The real paths of the inputs that are no audio.
    side_inputs: HashSet<PathBuf>,
    pipes: Pipes,
}

impl<'a> Batch<'a> {
    pub fn new(options: &'a Options) -> Outcome<Self> {
        if options.method.speech.is_some() && options.running.channel == Channel::Split {
            return Err(Failure::Usage("--speech does not say which channel speaks, so it cannot go with --channel split; take one channel at a time".into()));
        }
        options.running.start_threads()?;
        let speech = options.method.speech.as_deref().map(records::turns).transpose()?;
        let (mut entries, mut faults): (Vec<_>, _) =
            (options.inputs.iter().map(|path| Entry { id: None, path: path.clone() }).collect(), Vec::new());
        for path in &options.list {
            let text = whospoke::annotation::text::read(path, list::MOST_MEBIBYTES)
                .map_err(|error| Failure::of_error(path, error))?;
            let lines = list::parse(&text, path.parent().unwrap_or(path));
            if lines.is_empty() || text.contains('\0') {
                return Err(Failure::of_file(path, "lists no recordings; give a text file with a path on each line"));
            }
            lines.into_iter().for_each(|line| {
                line.map_or_else(|error| faults.push((path.clone(), error)), |entry| entries.push(entry))
            });
        }
        let (inputs, more_faults, passed_over) = gather(entries);
        faults.extend(more_faults);
        faults.iter().for_each(|(path, error): &(_, Error)| _ = Failure::of_file(path, error).report());
        let inputs = if let Some((index, count)) = options.shard { shard(inputs, index, count) } else { inputs };
        let speech_files = speech.iter().flatten().map(|(_, (path, _))| path);
        let side_inputs = options.list.iter().chain(speech_files).filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self {
            options,
            inputs,
            faults: faults.len(),
            passed_over,
            speech,
            model: options.method.overlap_model(options.running.quiet)?,
            copy: None,
            side_inputs,
            pipes: Pipes::default(),
        })
    }

    /// For one input that will be read twice.
    pub fn rereading(options: &'a Options) -> Outcome<Self> {
        let (batch, path) = (Self::new(options)?, options.inputs[0].as_path());
        let copy = || -> io::Result<NamedTempFile> {
            let mut pipe: Box<dyn io::Read> =
                if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
            NamedTempFile::new().and_then(|mut copy| io::copy(&mut pipe, &mut copy).map(|_| copy))
        };
        let copy = (path == "-" || is_pipe(path)).then(copy).transpose();
        Ok(Self {
            copy: copy.map_err(|error| {
                Failure::of_file(path, format!("cannot be kept to read again: {error}; give a file, or set TMPDIR"))
            })?,
            ..batch
        })
    }

    pub(super) fn readable<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.copy.as_ref().map_or(path, NamedTempFile::path)
    }

    pub fn source(&self, path: &Path) -> Result<Source, Error> {
        if self.options.many() && is_pipe(path) {
            return Source::from_reader(self.pipes.open(path)).map(|source| self.options.running.choosing(source));
        }
        self.options.running.source(self.readable(path))
    }

    /// Whether `path` is a list or an RTTM of this run.
    pub fn reads(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.side_inputs.contains(&path))
    }

    /// Writes `header`, then the text for each recording, to one file or to standard output.
    pub fn list(&self, output: Option<&Path>, force: bool, header: &str, describe: impl Describe) -> Outcome {
        if let Some(output) = output.filter(|&output| output != "-") {
            keep_inputs(output, self.inputs.iter().map(|input| &input.path).chain(&self.options.inputs))?;
            (!force).then(|| keep_text(output, &self.side_inputs)).transpose()?;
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
        let (_, timeline) = all.get(&input.id).or(only).ok_or_else(missing)?;
        Ok(Some(timeline.speech()))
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
            let mut call = whospoke::Options::default();
            (call.speech, call.channel) = (self.speech_of(input)?, options.running.channel);
            (call.overlap, call.progress) = (self.model.clone(), share.listener());
            let bug = |_| Failure::of_file(&input.path, "whospoke itself failed on it; please report this");
            let done =
                catch_unwind(AssertUnwindSafe(|| work(&Job { input, options: call, batch: self }))).map_err(bug)??;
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
            say(summary + &summary::passed_over(self.passed_over));
        }
        if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
    }
}
