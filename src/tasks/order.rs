//! Work on many items at once, whose results come in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A few hide a slow disk. More only search each other for work, at a cost that grows with their square.
const THREADS_PER_CORE: usize = 8;

/// The threads to start for so many `jobs`, as rayon takes it: 0 is one for each core.
pub fn thread_count(jobs: Option<usize>) -> usize {
    let most = || std::thread::available_parallelism().map_or(usize::MAX, |cores| THREADS_PER_CORE * cores.get());
    jobs.map_or(0, |jobs| if jobs > THREADS_PER_CORE { jobs.min(most()) } else { jobs })
}

/// Runs `work` on each item on the current thread pool, and hands the results to `deliver` in the items' order.
///
/// Each thread holds one item at a time, which bounds memory; threads with none left help the others.
pub fn run_in_order<'a, T: Sync, R: Send, B: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    deliver: impl FnMut(&'a T, R) -> ControlFlow<B> + Send,
) -> ControlFlow<B> {
    let next = AtomicUsize::new(0);
    let shared = Mutex::new((BTreeMap::new(), 0, deliver, ControlFlow::Continue(())));
    rayon::broadcast(|_| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(result) = items.get(index).map(&work) else { return };
            let (waiting, due, deliver, flow) = &mut *shared.lock().expect("no delivery panics");
            waiting.insert(index, result);
            while flow.is_continue()
                && let Some(result) = waiting.remove(due)
            {
                *flow = deliver(&items[*due], result);
                *due += 1;
            }
            if flow.is_break() {
                return;
            }
        }
    });
    shared.into_inner().expect("no delivery panics").3
}
