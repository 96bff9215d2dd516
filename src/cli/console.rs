//! What a task says on standard error: warnings, the inputs that fail, a progress bar, and the summary of a batch.

use super::failure::{Failure, Flags, Outcome, say};
use super::summary;
use crate::tasks::{Ending, Input, Observer, Tally};
use crate::{Error, Warning};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The work is measured in the inputs' bytes. The bar draws nothing unless standard error is a terminal.
pub struct Console {
    pub quiet: bool,
    /// Only a run that may have many recordings ends with a summary.
    pub is_many: bool,
    bar: ProgressBar,
    /// The bytes that are left of each input that has not ended, by its id, and how many inputs there are in all.
    left: Mutex<(HashMap<String, Arc<AtomicU64>>, usize)>,
    has_failed: AtomicBool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let style =
            ProgressStyle::with_template("{percent:>3}% {wide_bar} {msg}{eta} left ").expect("the template is valid");
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length().with_style(style) };
        Self { quiet, is_many: false, bar, left: Mutex::default(), has_failed: false.into() }
    }

    /// Runs something that prints, with the bar out of its way.
    pub fn aside<T>(&self, printing: impl FnOnce() -> T) -> T {
        if self.left().0.is_empty() { printing() } else { self.bar.suspend(printing) }
    }

    /// Fails if an input has.
    pub fn outcome(&self) -> Outcome {
        if self.has_failed.load(Relaxed) { Err(Failure::Reported) } else { Ok(()) }
    }

    fn left(&self) -> MutexGuard<'_, (HashMap<String, Arc<AtomicU64>>, usize)> {
        self.left.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Console {
    fn warn(&self, warning: Warning) {
        let line = match warning {
            _ if self.quiet => return,
            Warning::File { path, warning } => format!("{}: warning: {}", path.display(), warning.explain(&Flags)),
            warning => format!("whospoke: warning: {}", warning.explain(&Flags)),
        };
        self.aside(|| say(line));
    }

    fn fail(&self, error: Error) {
        self.has_failed.store(true, Relaxed);
        self.aside(|| Failure::from(error).report());
    }

    fn begin(&self, inputs: &[Input]) {
        let size =
            |input: &Input| input.files().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum::<u64>();
        let sizes: Vec<u64> = inputs.iter().filter(|_| !self.bar.is_hidden()).map(|input| size(input).max(1)).collect();
        self.bar.set_length(sizes.iter().sum());
        let left = inputs.iter().zip(sizes).map(|(input, size)| (input.id.clone(), Arc::new(size.into())));
        *self.left() = (left.collect(), inputs.len());
    }

    fn follow(&self, input: &Input) -> Option<Arc<dyn Fn(f64) + Send + Sync>> {
        let (bar, left) = (self.bar.clone(), self.left().0.get(&input.id)?.clone());
        let size = left.load(Relaxed) as f64;
        Some(Arc::new(move |done| {
            let now = ((1.0 - done) * size) as u64;
            bar.inc(left.fetch_min(now, Relaxed).saturating_sub(now));
        }))
    }

    fn end(&self, input: &Input, ending: Ending) {
        let (left, all) = &mut *self.left();
        let Some(rest) = left.remove(&input.id).map(|rest| rest.load(Relaxed)) else { return };
        // An input that was skipped must not make the others look quick.
        if ending == Ending::Skipped {
            self.bar.dec_length(rest)
        } else {
            self.bar.inc(rest)
        }
        match left.len() {
            0 => self.bar.finish_and_clear(),
            count => self.bar.set_message(format!("{}/{all} recordings, ", *all - count)),
        }
    }

    fn finish(&self, tally: Tally) {
        if self.is_many && !self.quiet && (self.left().1 > 0 || tally.failed == 0) {
            say(summary::batch(tally, self.bar.elapsed()));
        }
    }
}
