//! Runs work without the GIL, while the calling thread hears Ctrl-C and reports progress.

use crate::errors::{Keywords, raised, warn, worded};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use whospoke::tasks::{Input, Log, Observer, Tally, thread_count};
use whospoke::{Error, Warning};

const POLL: Duration = Duration::from_millis(50);
/// The steps in which the work on one input is counted.
const STEPS: f64 = 1e6;

#[derive(Default)]
pub struct Worker {
    /// The default is a thread for each core.
    pub jobs: Option<usize>,
    pub progress: Option<Py<PyAny>>,
    /// An input that fails is then only warned of, unless all do.
    pub has_folder: bool,
}

/// What the work shares with the thread that waits for it.
#[derive(Default)]
pub struct Watch {
    pub cancel: Arc<AtomicBool>,
    log: Log,
    inputs: OnceLock<usize>,
    steps: Arc<AtomicU64>,
    pub has_results: AtomicBool,
}

impl Observer for Watch {
    fn warn(&self, warning: Warning) {
        self.log.warn(warning);
    }

    fn fail(&self, error: Error) {
        self.log.fail(error);
    }

    fn begin(&self, inputs: &[Input]) {
        self.inputs.get_or_init(|| inputs.len());
    }

    fn follow(&self, _: &Input) -> Option<Arc<dyn Fn(f64) + Send + Sync>> {
        let (all, own) = (self.steps.clone(), AtomicU64::new(0));
        Some(Arc::new(move |done| {
            let now = (done * STEPS) as u64;
            all.fetch_add(now.saturating_sub(own.fetch_max(now, Relaxed)), Relaxed);
        }))
    }

    fn finish(&self, tally: Tally) {
        self.has_results.store(tally.done + tally.skipped > 0, Relaxed);
    }
}

impl Worker {
    /// For work that is too little to share.
    pub const ALONE: Self = Self { jobs: Some(1), progress: None, has_folder: false };

    /// Each call has its own threads. A pool that outlived the call would have none in the child of a `fork`.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce(&Watch) -> whospoke::Result<T> + Send) -> PyResult<T> {
        let (watch, mut reported) = (&Watch::default(), -1.0);
        let mut attend = |py: Python, share: f64| {
            py.check_signals()?;
            let progress = self.progress.as_ref().filter(|_| std::mem::replace(&mut reported, share) < share);
            progress.map_or(Ok(()), |progress| progress.call1(py, (share,)).map(drop))
        };
        attend(py, 0.0)?;
        let outcome = py.detach(|| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count(self.jobs)).build();
            let pool =
                pool.map_err(|error| PyOSError::new_err(format!("cannot start the threads: {error}; lower `jobs`")))?;
            let (sender, receiver) = channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work(watch)));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        // The sender is lost only in a panic, which the scope passes on.
                        outcome => return PyResult::Ok(outcome.unwrap_or(Err(Error::Cancelled))),
                    }
                    let share = watch.steps.load(Relaxed) as f64
                        / STEPS
                        / watch.inputs.get().map_or(1, |&count| count.max(1)) as f64;
                    let attended = Python::try_attach(|py| attend(py, share));
                    attended.transpose().inspect_err(|_| watch.cancel.store(true, Relaxed))?;
                }
            })
        })?;
        watch.log.warnings().iter().try_for_each(|warning| warn(py, worded(warning)))?;
        for failure in watch.log.failures() {
            match self.has_folder && watch.has_results.load(Relaxed) {
                true => warn(py, failure.explain(&Keywords).to_string())?,
                false => return Err(raised(failure)),
            }
        }
        let outcome = outcome.map_err(raised)?;
        attend(py, 1.0).map(|()| outcome)
    }
}
