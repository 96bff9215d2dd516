//! The run over all inputs, which the commands that diarize share.

use super::given::Given;
use super::pipe::{Pipes, is_pipe};
use super::{Describe, Done, Input, Job, gather, run_in_order, shard, tracks};
use crate::failure::{Failure, Outcome, say};
use crate::formats::list::{self, Entry};
use crate::formats::summary;
use crate::meter::Meter;
use crate::naming::Naming;
use crate::options::Options;
use crate::overwrite::{keep_inputs, keep_text};
use crate::records;
use crate::sink::Sink;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};
use tempfile::NamedTempFile;
use whospoke::audio::{Channel, Source};
use whospoke::{Error, OverlapModel, Timeline};

pub struct Batch<'a> {
    pub(super) options: &'a Options,
    pub(super) naming: Naming,
    /// This shard's.
    pub inputs: Vec<Input>,
    /// Folders and lines of a list that gave no input. They are reported already.
    faults: usize,
    /// Files in the folders that are no inputs, by their extension.
    passed_over: usize,
    pub(super) given: Given,
    model: Option<Arc<OverlapModel>>,
    /// Of the one input, if that is a pipe and must be read twice.
    copy: Option<NamedTempFile>,
    /// The real paths of the inputs that are no audio.
    side_inputs: HashSet<PathBuf>,
    pipes: Pipes,
    /// These two are for each input's options.
    pub turns: Option<Timeline>,
    pub embeddings: bool,
}

impl<'a> Batch<'a> {
    pub fn new(options: &'a Options) -> Outcome<Self> {
        Self::apart_from(options, &[])
    }

    /// These folders hold no inputs, even if they lie in one that is searched.
    pub fn apart_from(options: &'a Options, folders: &[&Path]) -> Outcome<Self> {
        if options.method.speech.is_some() && options.running.channel == Channel::Split {
            return Err(Failure::Usage("--speech does not say which channel speaks, so it cannot go with --channel split; take one channel at a time".into()));
        }
        if options.method.multitrack && (options.shard.is_some() || options.running.channel == Channel::Split) {
            let cause = "--multitrack makes one recording with a track for each file";
            return Err(Failure::Usage(format!("{cause}, so it cannot go with --shard or --channel split; drop one")));
        }
        options.running.start_threads()?;
        let given = Given::open(options)?;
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
        let apart: Vec<&Path> = folders.iter().copied().chain(options.method.voices.as_deref()).collect();
        let (inputs, more_faults, passed_over) = gather(entries, &apart);
        faults.extend(more_faults);
        faults.iter().for_each(|(path, error): &(_, Error)| _ = Failure::of_file(path, error).report());
        let inputs = match options.shard {
            Some((index, count)) => shard(inputs, index, count),
            None if !options.method.multitrack => inputs,
            None if faults.is_empty() => vec![tracks::joined(inputs, &options.inputs)?],
            None => return Err(Failure::Reported),
        };
        let side_inputs = given.files.iter().filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self {
            options,
            inputs,
            faults: faults.len(),
            passed_over,
            given,
            naming: Naming::default(),
            model: options.method.overlap_model(options.running.quiet)?,
            copy: None,
            side_inputs,
            pipes: Pipes::default(),
            turns: None,
            embeddings: false,
        })
    }

    pub fn naming(self, naming: &Naming) -> Outcome<Self> {
        naming.check().map(|()| Self { naming: naming.clone(), ..self })
    }

    /// Counts the files of these turns among those that the run [reads](Batch::reads).
    pub fn reading<'g>(mut self, turns: impl IntoIterator<Item = &'g records::Given>) -> Self {
        let files = turns.into_iter().flat_map(|given| records::sources(&given.all));
        self.side_inputs.extend(files.filter_map(|path| path.canonicalize().ok()));
        self
    }

    /// The first input that can be read only once.
    pub fn pipe(&self) -> Option<&Path> {
        self.inputs.iter().flat_map(Input::files).map(PathBuf::as_path).find(|&path| path == "-" || is_pipe(path))
    }

    /// For inputs that will be read twice. A pipe is copied, if it is the only one.
    pub fn rereading(self) -> Outcome<Self> {
        let Some(path) = self.pipe() else { return Ok(self) };
        if self.inputs.iter().flat_map(Input::files).count() > 1 {
            return Err(Failure::of_file(path, "a pipe cannot be read twice; give it alone, or save it as a file"));
        }
        let copy = || -> io::Result<NamedTempFile> {
            let mut pipe: Box<dyn io::Read> =
                if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
            NamedTempFile::new().and_then(|mut copy| io::copy(&mut pipe, &mut copy).map(|_| copy))
        };
        let copy = copy().map_err(|error| {
            Failure::of_file(path, format!("cannot be kept to read again: {error}; give a file, or set TMPDIR"))
        })?;
        Ok(Self { copy: Some(copy), ..self })
    }

    pub(super) fn readable<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.copy.as_ref().map_or(path, NamedTempFile::path)
    }

    pub fn source(&self, path: &Path) -> Result<Source, Error> {
        if self.options.many() && self.copy.is_none() && is_pipe(path) {
            return Source::from_reader(self.pipes.open(path)).map(|source| self.options.running.choosing(source));
        }
        self.options.running.source(self.readable(path))
    }

    /// Whether `path` is a list or a file of turns of this run.
    pub fn reads(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.side_inputs.contains(&path))
    }

    /// Refuses an output that would replace an input, or without `force` a transcript.
    pub fn check_output(&self, output: &Path, force: bool) -> Outcome {
        keep_inputs(output, self.inputs.iter().flat_map(Input::files).chain(&self.options.inputs))?;
        if force { Ok(()) } else { keep_text(output, &self.side_inputs) }
    }

    /// Writes `header`, then the text for each recording, to one file or to standard output.
    pub fn list(&self, output: Option<&Path>, force: bool, header: &str, describe: impl Describe) -> Outcome {
        output.filter(|&output| output != "-").map(|output| self.check_output(output, force)).transpose()?;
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
            let mut call = self.given.options(input, !options.many())?;
            (call.turns, call.embeddings) = (self.turns.clone(), self.embeddings);
            call.channel = options.running.channel;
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
