//! Many recordings at once: finding them, working through them in parallel, and writing files whole.

mod digest;
mod folder;
mod given;
mod inputs;
mod job;
mod output;
mod pipe;
mod run;
mod tracks;
mod walk;

pub use digest::{digest, digest_all, fingerprint};
pub use folder::{OutputFolder, Refusal, Slot};
pub use given::Samples;
pub use inputs::{Input, gather, safe, shard, stem, unused};
pub use job::{Decoded, Describe, Done, Job};
pub use output::{OutputFile, place};
pub use run::Batch;
pub use walk::{files, has_extension};

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Runs `work` on each item on the current thread pool, and hands the results to `deliver` in the items' order.
///
/// Each thread holds one item at a time, which bounds memory; threads with none left help the others.
pub fn run_in_order<T: Sync, R: Send, B: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    deliver: impl FnMut(&T, R) -> ControlFlow<B> + Send,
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
