//! Where two people talk at once, without asking who they are.

use super::Options;
use crate::Result;
use crate::annotation::Span;
use crate::audio::Audio;
use crate::frontend::features::frame_time;
use crate::frontend::{Needs, Pass, Summarise, Summary};
use crate::progress::Progress;
use crate::speakers::tuning::Tuning;

/// By the activity network alone, in any of the signals that `options` choose.
pub fn doubled(audio: &Audio, options: &Options) -> Result<Vec<Span>> {
    let (needs, progress) =
        (Needs { activity: true, ..Needs::NOTHING }, Progress::cancelled_by(options.cancel.clone()));
    let signals = audio.summarise(&Pass { model: None, ..options.pass(needs, progress) })?;
    let stretches = |signal: Summary| Tuning::built_in().overlap.stretches(&signal.activity, |moment| moment.overlap);
    Ok(signals.into_iter().flat_map(stretches).map(|frames| frame_time(frames.start)..frame_time(frames.end)).collect())
}
