//! What is scored, and how.

use crate::annotation::Span;
use std::time::Duration;

/// What is scored. The default has no collar, and scores overlap.
///
/// ```
/// use std::time::Duration;
/// use whospoke::annotation::{Protocol, Timeline};
///
/// let at = Duration::from_secs;
/// let reference = Timeline::from_turns([(at(0)..at(6), "Ann"), (at(6)..at(10), "Bo")])?;
/// let hypothesis = Timeline::from_turns([(at(0)..at(7), "S1"), (at(7)..at(10), "S2")])?;
/// let mut protocol = Protocol::default();
/// assert_eq!(protocol.score(&reference, &hypothesis, None)?.der(), Some(0.1));
/// protocol.collar = at(1);
/// assert_eq!(protocol.score(&reference, &hypothesis, None)?.der(), Some(0.0));
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Protocol {
    /// The time that is left out on each side of every reference boundary. pyannote.metrics gives both sides' sum.
    pub collar: Duration,
    /// Whether the time where reference turns overlap is left out.
    pub skip_overlap: bool,
}

/// Each speaker's lines as they were written.
pub type Speakers = Vec<Vec<Span>>;
