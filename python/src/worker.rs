//! Runs work without the GIL, while the calling thread hears Ctrl-C and reports progress.

use crate::errors::raised;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use whospoke::Options;

const POLL: Duration = Duration::from_millis(50);
const THREADS_PER_CORE: usize = 8;

#[derive(Default)]
pub struct Worker {
    /// The default is a thread for each core.
    pub jobs: Option<usize>,
    pub progress: Option<Py<PyAny>>,
}

impl Worker {
    /// `work` gets the options under which it is followed and cancelled.
    ///
    /// Each call has its own threads. A pool that outlived the call would have none in the child of a `fork`.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce(Options) -> whospoke::Result<T> + Send) -> PyResult<T> {
        let (mut options, done) = (Options::default(), Arc::new(AtomicU64::new(0)));
        let (cancel, told) = (options.cancel.clone(), done.clone());
        options.progress = Some(Arc::new(move |share| told.store(share.to_bits(), Relaxed)));
        let mut reported = -1.0;
        let mut attend = |py: Python, share: f64| {
            py.check_signals()?;
            let progress = self.progress.as_ref().filter(|_| std::mem::replace(&mut reported, share) < share);
            progress.map_or(Ok(()), |progress| progress.call1(py, (share,)).map(drop))
        };
        attend(py, 0.0)?;
        let outcome = py.detach(|| {
            let (pool, (sender, receiver)) = (self.pool()?, channel());
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work(options)));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        // The sender is lost only in a panic, which the scope passes on.
                        outcome => return outcome.unwrap_or(Err(whospoke::Error::Cancelled)).map_err(raised),
                    }
                    let share = f64::from_bits(done.load(Relaxed));
                    let attended = Python::try_attach(|py| attend(py, share));
                    attended.transpose().inspect_err(|_| cancel.store(true, Relaxed))?;
                }
            })
        })?;
        attend(py, 1.0).map(|()| outcome)
    }

    fn pool(&self) -> PyResult<rayon::ThreadPool> {
        let most = || std::thread::available_parallelism().map_or(usize::MAX, |cores| THREADS_PER_CORE * cores.get());
        let threads = self.jobs.map_or(0, |jobs| if jobs > THREADS_PER_CORE { jobs.min(most()) } else { jobs });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| PyOSError::new_err(format!("cannot start the threads: {error}; lower `jobs`")))
    }
}
