//! What was wrong but did not stop the work.

use crate::explanation::{Explanation, Fields, Vocabulary};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Trouble that the work survived. [`Warning::explain`] gives its cause and any remedy, and it displays as those.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
pub enum Warning {
    /// Another of these, about the file at `path`.
    File { path: PathBuf, warning: Box<Warning> },
    /// Another of these, about one `track` of a recording.
    Track { track: String, warning: Box<Warning> },
    /// The content is odd in a way that only its format explains, such as timestamps that go back.
    Content(Explanation),
    /// The audio ends `at` this time, where its header may have `stated` a later one.
    CutOff { at: Duration, stated: Option<Duration> },
    /// So much of the audio could not be decoded, and was taken as silence.
    Damaged(Duration),
    /// Of so many audio `streams`, the one with this number was `used`.
    SeveralStreams { streams: usize, used: usize },
    /// This `share` of the speech has a low signal-to-noise ratio.
    Noisy { share: f32 },
    /// The constants were fitted for another embedding model than the one with this name.
    Uncalibrated(String),
    /// The channel or track `copy` has only the sound of the `original`.
    Copy { copy: String, original: String },
    /// The track starts this much later than another, and was moved to fit.
    LateTrack(Duration),
    /// So many people speak in what should be one person's recording.
    SeveralPeople(usize),
    /// A sample of the person with this `name` seems to be of someone else than their `other` one.
    OddSample { name: String, other: PathBuf },
    /// A sample has only so many `seconds` of speech, and is left out.
    BriefSample { seconds: f64 },
    /// A sample holds several `people`. The main one is used if it `has_main`, and else none.
    MixedSample { people: usize, has_main: bool },
    /// The person of this `name` sounds like the `other`, who has this `sample`.
    SamePerson { name: String, other: String, sample: PathBuf },
    /// No speaker has the `label` that was to get this `name`.
    NoSuchSpeaker { label: String, name: String },
    /// A file in a folder of turns is passed over.
    NotUsed(Explanation),
    /// The hypothesis lacks the recording with this id.
    NoHypothesis(String),
    /// The regions to score lack the recording with this id.
    NoRegions(String),
    /// The reference lacks the recording with this id.
    NoReference(String),
    /// The turns are `of` another recording than the one with this `id`.
    OtherRecording { of: String, id: String },
    /// So many `turns` lie past the `end` of the audio.
    PastTheEnd { turns: usize, end: Duration },
    /// There is nothing to cut, of all the speech or of what `is_clean`.
    NoClips { is_clean: bool },
    /// So many `recordings` of the turns are no inputs, such as the `first`.
    StrayTurns { recordings: usize, first: String },
    /// So many recordings that were linked in this folder are no inputs now.
    LeftOut(usize),
    /// The audio is too long for the page, which links to it, or to this copy.
    LinkedAudio(Option<PathBuf>),
    /// The audio is too long for the page, which has none.
    NoAudio,
    /// A transcript has no words.
    NoWords,
    /// No transcript has the name of the recording with this id.
    NoTranscript(String),
}

impl Warning {
    /// The cause, with the file that it is about, and any remedy. Parameters go by their names in `words`.
    pub fn explain(&self, words: &dyn Vocabulary) -> Explanation {
        let seconds = |time: &Duration| format!("{:.2} s", time.as_secs_f64());
        let check_turns = "check that they are of this recording";
        match self {
            Self::File { path, warning } => warning.explain(words).in_file(path),
            Self::Track { track, warning } => warning.explain(words).at(format_args!("track {track}")),
            Self::Content(problem) => problem.clone(),
            Self::CutOff { at, stated: None } => Explanation::note(format!("the audio is cut off at {}", seconds(at))),
            Self::CutOff { at, stated: Some(stated) } => Explanation::note(format!(
                "the audio ends at {}, though its header says {}",
                seconds(at),
                seconds(stated)
            )),
            Self::Damaged(time) => {
                Explanation::note(format!("{} are damaged, and were taken as silence", seconds(time)))
            }
            Self::SeveralStreams { streams, used } => Explanation::new(
                format!("it has {streams} audio streams, and number {used} was used"),
                format!("choose another with {}", words.mention("audio_stream")),
            ),
            Self::Noisy { share } => Explanation::new(
                format!(
                    "{:.0}% of the speech is too quiet or noisy to judge well, so turns may be missed and the count may be wrong",
                    100.0 * share
                ),
                format!("if you know the count, give it as {}", words.mention("speakers")),
            ),
            Self::Uncalibrated(model) => Explanation::note(format!(
                "the embedding model {model} has not been calibrated, so the probabilities are rough"
            )),
            Self::Copy { copy, original } => Explanation::note(format!(
                "{copy} is a copy of {original}, or hears only the same voices, so it has no speakers"
            )),
            Self::LateTrack(delay) => {
                Explanation::note(format!("it starts {} after another, and was moved to fit", seconds(delay)))
            }
            Self::SeveralPeople(people) => Explanation::new(
                format!("it seems to hold {people} people, whose voices are taken together"),
                "cut it to one speaker",
            ),
            Self::OddSample { name, other } => Explanation::new(
                format!("it seems to be another person than {name} in {}", other.display()),
                "listen to both, and remove the wrong one",
            ),
            Self::BriefSample { seconds } => Explanation::new(
                format!("it has too little speech ({seconds:.1} s) and is left out"),
                "give 10 s or more",
            ),
            Self::MixedSample { people, has_main } => {
                let outcome = if *has_main { "so only the main one is used" } else { "and is left out" };
                Explanation::new(format!("it seems to hold {people} people, {outcome}"), "cut it to one speaker")
            }
            Self::SamePerson { name, other, sample } => Explanation::new(
                format!("{name} and {other}, of {}, seem to be the same person", sample.display()),
                "if so, put both samples in a folder with that person's name",
            ),
            Self::NoSuchSpeaker { label, name } => {
                Explanation::note(format!("it has no speaker {label}, so nobody is named {name}"))
            }
            Self::NotUsed(problem) => problem.clone().at("it is not used"),
            Self::NoHypothesis(id) => Explanation::note(format!("{id} is missing, so all its speech counts as missed")),
            Self::NoRegions(id) => {
                Explanation::note(format!("{id} is missing, so it is scored from its first reference turn to its last"))
            }
            Self::NoReference(id) => Explanation::note(format!("{id} has no reference, and is not scored")),
            Self::OtherRecording { of, id } => {
                Explanation::new(format!("its turns are of the recording {of}, not {id}"), check_turns)
            }
            Self::PastTheEnd { turns, end } => Explanation::new(
                format!("the audio ends at {}, and {turns} of the turns run past that", seconds(end)),
                check_turns,
            ),
            Self::NoClips { is_clean } => {
                let cause = if *is_clean { "no stretch is clean and long enough" } else { "nobody speaks" };
                Explanation::note(format!("{cause}, so there are no clips"))
            }
            Self::StrayTurns { recordings, first } => {
                Explanation::note(format!("{recordings} of its recordings are no inputs, such as {first}"))
            }
            Self::LeftOut(count) => Explanation::new(
                format!(
                    "{count} of the recordings linked here before are no inputs now, so their results stay as they are, and nobody is linked to them"
                ),
                "if they are still there, give all the recordings each time",
            ),
            Self::LinkedAudio(copy) => {
                let target = copy.as_ref().map_or("it".into(), |copy| format!("a copy, {}", copy.display()));
                Explanation::new(
                    format!("it is too long to embed, so the page links to {target}"),
                    "move the two together",
                )
            }
            Self::NoAudio => Explanation::new(
                "it is too long to embed, so the page has no sound",
                format!("give it as WAV or FLAC, and give {} a file", words.mention("output")),
            ),
            Self::NoTranscript(id) => Explanation::note(format!("no transcript has the name of {id}")),
            Self::NoWords => Explanation::new("it has no words", "check what the recogniser wrote"),
        }
    }

    /// As a warning about this file, unless it names one already or the path is empty.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::File { .. } => self,
            _ if path == "" => self,
            warning => Self::File { path: path.to_owned(), warning: Box::new(warning) },
        }
    }

    pub(crate) fn content(cause: impl fmt::Display) -> Self {
        Self::Content(Explanation::note(cause))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.explain(&Fields).fmt(f)
    }
}
