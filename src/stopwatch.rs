//! How long each stage takes, for `make bench`. It runs only on a thread that starts it.

use std::cell::RefCell;
use std::time::{Duration, Instant};

/// Stages in order of their first end, with their time in all.
pub type Laps = Vec<(&'static str, Duration)>;

thread_local!(static RUNNING: RefCell<Option<(Instant, Laps)>> = const { RefCell::new(None) });

/// Gives `stage` the time since the last lap.
pub fn lap(stage: &'static str) {
    RUNNING.with_borrow_mut(|running| {
        let Some((last, laps)) = running else { return };
        let spent = std::mem::replace(last, Instant::now()).elapsed();
        match laps.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += spent,
            None => laps.push((stage, spent)),
        }
    });
}

pub fn laps_of(work: impl FnOnce()) -> Laps {
    RUNNING.set(Some((Instant::now(), Laps::new())));
    work();
    RUNNING.take().map_or_else(Laps::new, |(_, laps)| laps)
}
