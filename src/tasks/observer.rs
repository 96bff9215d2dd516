//! How a task tells of its work, since it prints nothing.

use super::Input;
use crate::{Error, Warning};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Is told what happens, from any of the working threads. Inputs end in their order.
pub trait Observer: Sync {
    /// Something was wrong but did not stop the work.
    fn warn(&self, warning: Warning);

    /// An input failed, and the others go on. The task then still succeeds.
    fn fail(&self, error: Error);

    /// These inputs will be worked on.
    fn begin(&self, _inputs: &[Input]) {}

    /// Gives what is to be told the share of this input's work that is done.
    fn follow(&self, _input: &Input) -> Option<Arc<dyn Fn(f64) + Send + Sync>> {
        None
    }

    /// The work on an input is over.
    fn end(&self, _input: &Input, _ending: Ending) {}

    /// The work on all inputs is over.
    fn finish(&self, _tally: Tally) {}
}

/// What became of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It has its result.
    Done,
    /// Its result was there already.
    Skipped,
    /// It has none.
    Failed,
}

/// What became of all inputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How many have a new result.
    pub done: usize,
    /// How many had one already.
    pub skipped: usize,
    /// How many have none, with the folders and the lines of lists that gave no input.
    pub failed: usize,
    /// The files in the folders that are no inputs, by their extension.
    pub passed_over: usize,
    /// The length of those that were done.
    pub audio: Duration,
}

/// An observer that keeps the warnings and the failures.
#[derive(Debug, Default)]
pub struct Log {
    warnings: Mutex<Vec<Warning>>,
    failures: Mutex<Vec<Error>>,
}

impl Log {
    /// Takes those since the last call.
    pub fn warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes those since the last call.
    pub fn failures(&self) -> Vec<Error> {
        std::mem::take(&mut self.failures.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Observer for Log {
    fn warn(&self, warning: Warning) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }

    fn fail(&self, error: Error) {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(error);
    }
}
