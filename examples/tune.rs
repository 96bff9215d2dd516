//! The judge that `scripts/training/tune.py` asks. It runs the networks once on each case, and then scores constants.
//!
//! The first line of standard input is a JSON list of [`Case`]s. Each further line is a [`Trial`], and is answered by
//! a line with a [`Verdict`] for each of its cases. With the argument `live`, the cases are heard as streams.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;
use whospoke::annotation::{Protocol, Span, Timeline};
use whospoke::audio::Source;
use whospoke::tune::{LiveStudy, Study, Tuning};
use whospoke::{Audio, Diarization, Options, Settings};

/// Times are in seconds.
#[derive(Deserialize)]
struct Case {
    audio: PathBuf,
    reference: Vec<(f64, f64, String)>,
    regions: Vec<(f64, f64)>,
}

#[derive(Deserialize)]
struct Trial {
    tuning: Tuning,
    fast_overlap: bool,
    /// Each case's index, and its count of speakers if that is to be given.
    cases: Vec<(usize, Option<usize>)>,
}

#[derive(Serialize)]
struct Verdict {
    speech: f64,
    /// The seconds of missed speech, false alarm and confusion.
    errors: [f64; 3],
    posterior: Vec<(usize, f64)>,
}

type Diarize = Box<dyn Fn(&Tuning, &Settings) -> whospoke::Result<Diarization> + Send + Sync>;

fn study(case: &Case) -> whospoke::Result<Diarize> {
    if std::env::args().any(|argument| argument == "live") {
        let study = LiveStudy::new(Source::open(&case.audio)?)?;
        return Ok(Box::new(move |tuning, settings| Ok(study.diarize(tuning, settings))));
    }
    let study = Study::new(&Audio::open(&case.audio)?, &Options::default())?;
    Ok(Box::new(move |tuning, settings| study.diarize(tuning, settings)))
}

fn span(start: f64, end: f64) -> Span {
    Duration::from_secs_f64(start)..Duration::from_secs_f64(end)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut lines = std::io::stdin().lines();
    let cases: Vec<Case> = serde_json::from_str(&lines.next().ok_or("no cases")??)?;
    let studies = cases.par_iter().with_max_len(1).map(study).collect::<whospoke::Result<Vec<Diarize>>>()?;
    let mut protocol = Protocol::default();
    protocol.collar = Duration::from_millis(250);
    for line in lines {
        let trial: Trial = serde_json::from_str(&line?)?;
        let judge = |&(index, speakers): &(usize, Option<usize>)| {
            let mut settings = Settings::default();
            (settings.fast_overlap, settings.speakers) = (trial.fast_overlap, speakers);
            let (case, found) = (&cases[index], studies[index](&trial.tuning, &settings)?);
            let reference =
                Timeline::from_turns(case.reference.iter().map(|(start, end, who)| (span(*start, *end), who)))?;
            let regions: Vec<Span> = case.regions.iter().map(|&(start, end)| span(start, end)).collect();
            let score = protocol.score(&reference, &found.timeline, Some(&regions))?;
            let errors =
                [score.miss(), score.false_alarm(), score.confusion()].map(|rate| rate.unwrap_or(0.0) * score.speech);
            let posterior = found.posterior.iter().map(|count| (count.speakers, count.probability)).collect();
            Ok(Verdict { speech: score.speech, errors, posterior })
        };
        let verdicts = trial.cases.par_iter().with_max_len(1).map(judge).collect::<whospoke::Result<Vec<_>>>()?;
        println!("{}", serde_json::to_string(&verdicts)?);
    }
    Ok(())
}
