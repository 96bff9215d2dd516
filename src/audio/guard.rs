//! The decoders assert things that a damaged file can break. That must cost one file, and not the run.

use crate::{Error, Result};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::is_separator;

thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });

/// Turns a panic in `decoding` into an error. The decoder must not be used after it.
pub fn guarded<T>(decoding: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_guarded = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decoding));
    GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(Error::Undecodable("it is damaged".into())))
}

/// Keeps a decoder's panic on a damaged file off standard error, by wrapping the process's panic hook.
///
/// Such a panic becomes an error either way. One in our own code is a bug, and is printed like all others.
pub fn silence_caught_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let sources = file!().trim_end_matches("guard.rs").trim_end_matches(is_separator).trim_end_matches("audio");
        if !GUARDED.get() || info.location().is_some_and(|place| place.file().starts_with(sources)) {
            usual(info);
        }
    }));
}
