//! Work that runs on the current thread pool while its maker goes on, and comes back in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

/// The tasks that may be pending beyond one for each thread, since some are done and wait for an older one.
const AHEAD: usize = 2;

pub struct Tasks<T>(VecDeque<Receiver<thread::Result<T>>>);

impl<T> Default for Tasks<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Send + 'static> Tasks<T> {
    /// `work` must not wait for other work of the pool. With one thread it runs at once, while its input is in the cache.
    ///
    /// A maker that waits does its newest work, and other threads take the oldest. So long tasks mostly go to those, and the
    /// maker stays free to make more.
    pub fn push(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = sync_channel(1);
        let run = move || _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        if rayon::current_num_threads() == 1 {
            run()
        } else {
            rayon::spawn(run)
        }
        self.0.push_back(receiver);
    }

    /// The oldest result, if it is ready. It is waited for at the end, and when enough are pending to keep all threads
    /// busy, which bounds their memory.
    pub fn next(&mut self, has_ended: bool) -> Option<T> {
        let oldest = self.0.front()?;
        let result = loop {
            match oldest.try_recv() {
                Ok(result) => break result,
                Err(_) if !has_ended && self.0.len() <= rayon::current_num_threads() + AHEAD => return None,
                Err(_) if rayon::yield_local() == Some(rayon::Yield::Executed) => {}
                Err(_) => break oldest.recv().expect("each task sends its result"),
            }
        };
        self.0.pop_front();
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    fn squares(count: u64) -> Vec<u64> {
        let (mut tasks, mut found) = (Tasks::default(), Vec::new());
        for number in 0..count {
            tasks.push(move || (0..number).map(|_| std::hint::black_box(number)).sum::<u64>());
            found.extend(std::iter::from_fn(|| tasks.next(number + 1 == count)));
            assert!(tasks.0.len() <= rayon::current_num_threads() + AHEAD);
        }
        found
    }

    #[test]
    fn results_keep_their_order_with_any_threads_and_many_makers() {
        let expected: Vec<u64> = (0..300).map(|number| number * number).collect();
        assert_eq!(squares(300), expected);
        for threads in [1, 2, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (0..12).into_par_iter().for_each(|_| assert_eq!(squares(300), expected)));
        }
    }

    #[test]
    #[should_panic = "in the task"]
    fn a_panic_reaches_the_maker() {
        let mut tasks = Tasks::default();
        tasks.push(|| panic!("in the task"));
        tasks.next(true).unwrap_or(())
    }
}
