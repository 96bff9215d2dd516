//! `whospoke report`

use crate::batch::{Batch, Decoded, Input};
use crate::extension::warn_if_misnamed;
use crate::failure::{Failure, Outcome};
use crate::naming::Naming;
use crate::options::{FINDING_TURNS, Method, Options};
use crate::overwrite::{keep_inputs, keep_text};
use crate::records::{Given, is_unnamed};
use crate::report::{Count, Playback, Report, Sound};
use crate::running::Running;
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;
use whospoke::annotation::{Transcript, Utterance};
use whospoke::{Detector, Diarizer, Timeline};

/// Turns may end this long after the audio, as they do where a codec pads it.
const OVERHANG: Duration = Duration::from_secs(2);

#[derive(Args)]
#[command(after_help = "The page holds the audio of up to 25 minutes (48 MB), and links to a longer recording.")]
pub struct Arguments {
    /// An audio file, or - for standard input. Under --multitrack, its tracks
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Show these turns, such as those saved from the page, and do not diarize
    #[arg(long, conflicts_with_all = FINDING_TURNS)]
    turns: Option<PathBuf>,
    /// Also show these true turns, the errors against them, and the DER
    #[arg(long = "ref", value_name = "TURNS")]
    reference: Option<PathBuf>,
    /// Also show the words of this transcript, in any format that label reads
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Replace the output even if it is a transcript, or turns that are an input
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (options, diarizer) =
            (Options::of_one(&self.inputs, &self.running, &self.method)?, self.method.diarizer()?);
        keep_inputs(&self.output, &self.transcript)?;
        let open = |path: &PathBuf| Transcript::open(path).map_err(|error| Failure::of_error(path, error));
        let transcript = self.transcript.as_ref().map(open).transpose()?;
        let batch = Batch::new(&options)?.naming(&self.naming)?;
        if !self.force && self.turns.iter().chain(&self.reference).any(|path| *path == self.output) {
            keep_text(&self.output, [&self.output])?;
        }
        let [turns, reference] =
            [&self.turns, &self.reference].map(|root| Given::open(root.as_deref(), self.running.quiet));
        let given = [turns?, reference?];
        let mut batch = batch.reading(given.iter().flatten()).rereading()?;
        let name = batch.inputs.first().map(Input::name).unwrap_or_default();
        let [turns, reference] = given.each_ref().map(|own| own.as_ref().map(|own| own.named(&name)).transpose());
        let reference = reference?;
        batch.turns = turns?.cloned();
        batch.check_output(&self.output, self.force)?;
        warn_if_misnamed(Some(&*self.output).filter(|_| !self.running.quiet), "html", false);
        batch.list(Some(&self.output), self.force, "", |decoded| {
            self.page(decoded, &diarizer, &given, reference, transcript.as_ref())
        })
    }

    fn page(
        &self,
        decoded: &mut Decoded,
        diarizer: &Diarizer,
        given: &[Option<Given>],
        reference: Option<&Timeline>,
        transcript: Option<&Transcript>,
    ) -> Outcome<String> {
        let channels = decoded.keep()?.len();
        let (found, job) = (decoded.diarize(diarizer)?, decoded.job);
        let mut warnings = found.warnings.clone();
        for given in given.iter().flatten() {
            let doubt = Vec::from_iter(mismatch(given, job.input, found.duration)?);
            self.running.warn(&given.root, &doubt);
            warnings.extend(doubt.iter().map(|doubt| format!("{}: {doubt}", given.root.display())));
        }
        let words = transcript.map(|transcript| self.words(transcript, &found.timeline)).transpose()?;
        let curve = match channels {
            1 => decoded.curves(diarizer, Detector::Bic)?.remove(0).scores,
            _ => Vec::new(),
        };
        let count = match self.method.bounds() {
            _ if self.turns.is_some() => Count::Given,
            _ if job.options.speakers.is_some() => Count::Forced,
            [None, None] => Count::Found,
            [least, most] if least.or(Some(1)) == most => Count::Forced,
            _ => Count::Bounded,
        };
        let sound = Sound::read(job, found.duration)?;
        let playback = Playback::new(&sound, &self.output, self.running.audio_stream.is_some())?;
        self.running.warn(&job.input.path, &Vec::from_iter(playback.notice()));
        let (id, waveform) = (decoded.id(), sound.waveform());
        let report = Report { id, found: &found, count, curve: &curve, reference, words, warnings, waveform, playback };
        report.html().map_err(|error| Failure::of_error(self.reference.as_ref().unwrap_or(&job.input.path), error))
    }

    fn words(&self, transcript: &Transcript, turns: &Timeline) -> Outcome<Vec<Utterance>> {
        let (path, mut warnings) = (self.transcript.clone().unwrap_or_default(), Vec::new());
        let words = transcript.utterances(turns, |warning| warnings.push(warning));
        self.running.warn(&path, &warnings);
        words.map_err(|error| Failure::of_error(&path, error))
    }
}

/// Why these turns seem to be of another recording, if they do.
fn mismatch(given: &Given, input: &Input, duration: Duration) -> Outcome<Option<String>> {
    let (name, remedy) = (input.name(), "check that they are of this recording");
    let end = given.named(&name)?.extent().end;
    let is_other = |(id, (path, _)): &(&String, &(PathBuf, Timeline))| !is_unnamed(id, path) && input.path != *"-";
    let other = given.all.iter().next().filter(is_other).filter(|_| given.id_for(&name).is_none());
    Ok(match other {
        Some((id, _)) => Some(format!("its turns are of the recording {id}, not {}; {remedy}", input.id)),
        None => (end > duration + OVERHANG).then(|| {
            format!(
                "its turns run to {:.1} s, but the audio ends at {:.1} s; {remedy}",
                end.as_secs_f64(),
                duration.as_secs_f64()
            )
        }),
    })
}
