//! The progress bar on a terminal, and the summary at the end of a batch.

use crate::batch::Input;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The work is measured in the inputs' bytes. The bar draws nothing unless standard error is a terminal.
pub struct Meter {
    bar: ProgressBar,
    recordings: usize,
    pub done: usize,
    pub skipped: usize,
    pub failed: usize,
    pub audio: Duration,
}

/// One input's part of the bar, which is filled when this is dropped.
pub struct Share {
    bar: ProgressBar,
    size: u64,
    left: Arc<AtomicU64>,
}

fn size(input: &Input, bar: &ProgressBar) -> u64 {
    if bar.is_hidden() {
        0
    } else {
        input.files().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum::<u64>().max(1)
    }
}

impl Meter {
    pub fn new(inputs: &[Input], quiet: bool) -> Self {
        let style =
            ProgressStyle::with_template("{percent:>3}% {wide_bar} {msg}{eta} left ").expect("the template is valid");
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length().with_style(style) };
        bar.set_length(inputs.iter().map(|input| size(input, &bar)).sum());
        Self { bar, recordings: inputs.len(), done: 0, skipped: 0, failed: 0, audio: Duration::ZERO }
    }

    /// Hands out shares, to any thread.
    pub fn dealer(&self) -> impl Fn(&Input) -> Share + Sync + use<> {
        let bar = self.bar.clone();
        move |input| {
            let size = size(input, &bar);
            Share { bar: bar.clone(), size, left: Arc::new(size.into()) }
        }
    }

    /// Runs something that prints, with the bar out of its way.
    pub fn aside<T>(&self, printing: impl FnOnce() -> T) -> T {
        if self.recordings > 1 && !self.bar.is_hidden() {
            self.bar.set_message(format!(
                "{}/{} recordings, ",
                self.done + self.skipped + self.failed,
                self.recordings
            ));
        }
        self.bar.suspend(printing)
    }

    /// Clears the bar.
    pub fn finish(self) -> String {
        self.bar.finish_and_clear();
        let Self { done, skipped, failed, .. } = self;
        let (audio, spent) = (HumanDuration(self.audio), self.bar.elapsed().as_secs_f64());
        format!("{done} done, {skipped} skipped as finished, {failed} failed; {audio} of audio in {spent:.1} s")
    }
}

impl Share {
    /// Takes the share of the work that is done. A bar that is hidden needs no listener.
    pub fn listener(&self) -> Option<Arc<dyn Fn(f64) + Send + Sync>> {
        let (bar, size, left) = (self.bar.clone(), self.size, self.left.clone());
        let listener = move |done: f64| {
            let now = ((1.0 - done) * size as f64) as u64;
            bar.inc(left.fetch_min(now, Relaxed).saturating_sub(now));
        };
        (size > 0).then(|| Arc::new(listener) as _)
    }

    /// Takes a skipped input out of the work, so that it does not make the rest look quick.
    pub fn withdraw(self) {
        self.bar.dec_length(self.left.swap(0, Relaxed));
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.bar.inc(self.left.load(Relaxed));
    }
}
