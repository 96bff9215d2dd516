//! The judge that the scripts in `scripts/training` ask. It runs the networks once on each case, and then scores constants.
//!
//! `tune offline|live [MODEL]` takes a JSON list of [`Case`]s as the first line of standard input. Each further line is a
//! [`Trial`], and is answered by a line with a [`Verdict`] for each of its cases.
//!
//! `tune voices [MODEL]` takes a JSON list of paths, and answers with the voice in each, or null. `tune compare [MODEL]`
//! answers with the log ratio of each pair, and `tune embed MODEL` with the model's own output for each whole file.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;
use whospoke::annotation::{Protocol, Span, Timeline};
use whospoke::audio::{Channel, Source};
use whospoke::tune::{LiveStudy, Proposal, Study, Tuning};
use whospoke::{Audio, Diarization, EmbeddingModel, Options, Settings, Voice};

type Outcome = Result<(), Box<dyn std::error::Error>>;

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
    /// Whether the cases keep their clusters from one such trial to the next, which saves the search and the embedding model.
    same_clusters: bool,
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

enum Studied {
    Offline(Box<(Study, Option<Proposal>)>),
    Live(LiveStudy),
}

impl Studied {
    fn diarize(&mut self, trial: &Trial, settings: &Settings, options: &Options) -> whospoke::Result<Diarization> {
        match self {
            Self::Live(study) => Ok(study.diarize(&trial.tuning, settings)),
            Self::Offline(both) => {
                let kept = both.1.take();
                let proposal = kept.map_or_else(|| both.0.propose(&trial.tuning, options), Ok)?;
                both.1.insert(proposal).diarize(&trial.tuning, settings)
            }
        }
    }
}

fn span(start: f64, end: f64) -> Span {
    Duration::from_secs_f64(start)..Duration::from_secs_f64(end)
}

fn verdict(case: &Case, found: &Diarization) -> whospoke::Result<Verdict> {
    let mut protocol = Protocol::default();
    protocol.collar = Duration::from_millis(250);
    let reference = Timeline::from_turns(case.reference.iter().map(|(start, end, who)| (span(*start, *end), who)))?;
    let regions: Vec<Span> = case.regions.iter().map(|&(start, end)| span(start, end)).collect();
    let score = protocol.score(&reference, &found.timeline, Some(&regions))?;
    let errors = [score.miss(), score.false_alarm(), score.confusion()].map(|rate| rate.unwrap_or(0.0) * score.speech);
    let posterior = found.posterior.iter().map(|count| (count.speakers, count.probability)).collect();
    Ok(Verdict { speech: score.speech, errors, posterior })
}

fn judge(cases: Vec<Case>, is_live: bool, options: &Options) -> Outcome {
    let study = |case: &Case| match is_live {
        true => LiveStudy::new(Source::open(&case.audio)?).map(Studied::Live),
        false => Ok(Studied::Offline((Study::new(Audio::open(&case.audio)?)?, None).into())),
    };
    let mut studies = cases.par_iter().with_max_len(1).map(study).collect::<whospoke::Result<Vec<_>>>()?;
    let mut had_same_clusters = false;
    for line in std::io::stdin().lines() {
        let trial: Trial = serde_json::from_str(&line?)?;
        for study in &mut studies {
            if let (Studied::Offline(both), false) = (study, trial.same_clusters && had_same_clusters) {
                both.1 = None;
            }
        }
        had_same_clusters = trial.same_clusters;
        let mut all: Vec<_> = studies.iter_mut().map(Some).collect();
        let chosen: Vec<_> = trial.cases.iter().filter_map(|own| Some((all[own.0].take()?, own))).collect();
        let judge = |(study, &(index, speakers)): (&mut Studied, &(usize, Option<usize>))| {
            let mut settings = Settings::default();
            (settings.fast_overlap, settings.speakers) = (trial.fast_overlap, speakers);
            verdict(&cases[index], &study.diarize(&trial, &settings, options)?)
        };
        answer(chosen.into_par_iter().with_max_len(1).map(judge).collect::<whospoke::Result<Vec<_>>>()?)?;
    }
    Ok(())
}

fn whole(path: &PathBuf, model: &EmbeddingModel) -> whospoke::Result<Vec<f32>> {
    let mut samples = Vec::new();
    Audio::open(path)?.read(&[span(0.0, 3600.0)], Channel::Mix, |_, _, all| samples.extend(all))?;
    model.embed(&samples)
}

fn answer(value: impl Serialize) -> Outcome {
    println!("{}", serde_json::to_string(&value)?);
    Ok(())
}

fn main() -> Outcome {
    let (mut options, mut first) = (Options::default(), String::new());
    options.embedding_model = std::env::args().nth(2).map(EmbeddingModel::load).transpose()?.map(Into::into);
    std::io::stdin().read_line(&mut first)?;
    let paths = || serde_json::from_str::<Vec<PathBuf>>(&first);
    let voice = |path: &PathBuf| Some(Voice::of_audio(&Audio::open(path).ok()?, &options).ok()?.0);
    match (std::env::args().nth(1).as_deref(), &options.embedding_model) {
        (Some("voices"), _) => answer(paths()?.par_iter().map(voice).collect::<Vec<_>>()),
        (Some("compare"), _) => {
            let voices: Vec<Voice> =
                paths()?.par_iter().map(voice).collect::<Option<_>>().ok_or("too little speech")?;
            answer(Vec::from_iter(voices.iter().map(|a| Vec::from_iter(voices.iter().map(|b| a.compare(b).log_ratio)))))
        }
        (Some("embed"), Some(model)) => {
            answer(paths()?.iter().map(|path| whole(path, model)).collect::<Result<Vec<_>, _>>()?)
        }
        (mode, _) => judge(serde_json::from_str(&first)?, mode == Some("live"), &options),
    }
}
