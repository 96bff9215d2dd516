//! For `make tune`: the default's stages after the networks, to be run many times under different constants.

use super::listener::{LiveSpeakers, ticks};
use super::{Count, Diarization, ListenOptions, Settings};
use crate::audio::{Channel, Reader, Source};
use crate::frontend::activity::Activity;
use crate::frontend::speech::Speech;
use crate::frontend::stream::{Heard, Stream};
use crate::frontend::voiceprint::Voiceprints;
use crate::frontend::{Needs, Recording, Summary};
use crate::progress::Progress;
use crate::speakers::cluster::{Grid, Observations, SpeakerModel, VoiceSpeakers, decide};
use crate::speakers::overlap::fast;
use crate::speakers::timbre::Timbre;
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::{Labelled, assemble};
use crate::{Result, Timeline};
use std::sync::Arc;
use std::time::Duration;

/// What is kept of a recording.
pub struct Study {
    activity: Arc<Activity>,
    /// These three hardly depend on the constants, and are slow to find. The cuts are frames of the recording.
    prints: Arc<Voiceprints>,
    timbre: Timbre,
    cuts: Vec<usize>,
    telephone: bool,
    duration: Duration,
}

impl Study {
    pub fn new(recording: &Recording) -> Self {
        let needs = Needs { features: true, prints: true, everywhere: true, ..Needs::default() };
        let Summary { features, activity, prints, duration, .. } = recording.summary(needs, &Progress::default());
        let speech = Speech::by_network(&activity, Tuning::built_in().speech);
        let (telephone, test) = (features.is_telephone(&speech.frames), Settings::default().cutting_test());
        let cepstra = features.cepstra(&speech.frames, telephone);
        let cepstra = |indices| cepstra.rows(indices);
        let cuts = test.peaks(&test.curve(&cepstra, &speech), &speech);
        let cuts = cuts.iter().map(|cut| speech.frames[cut.index]).collect();
        Self { timbre: Timbre::new(&cepstra, &speech, &activity), cuts, prints, activity, telephone, duration }
    }

    /// Only the turns and the posterior are filled in.
    pub fn diarize(&self, tuning: &Tuning, settings: &Settings) -> Diarization {
        let (speech, silence) =
            (Speech::by_network(&self.activity, tuning.speech), Diarization::silence(self.duration));
        if speech.frames.is_empty() {
            return silence;
        }
        let grid = Grid::new(&speech, tuning.transitions);
        let cuts: Vec<usize> =
            self.cuts.iter().map(|&cut| speech.frames.partition_point(|&frame| frame < cut)).collect();
        let heard = Observations { activity: &self.activity, prints: &self.prints, timbre: Some(&self.timbre) };
        let model =
            VoiceSpeakers::new(&grid, heard.of_blocks(&grid, &speech, tuning.blocks), self.telephone, tuning, None);
        let outcome = decide(&model, &model.oversplit(&cuts), &settings.counts());
        let blocks: Vec<Labelled> = grid.blocks.iter().map(|block| speech.span(block)).zip(outcome.labels).collect();
        let mut timeline = assemble(blocks.clone(), tuning.turns, self.duration);
        if settings.fast_overlap {
            timeline = fast::reconstruct(&timeline, &blocks, &self.activity, tuning.overlap);
        }
        let posterior = outcome.posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability });
        Diarization { timeline, posterior: posterior.collect(), ..silence }
    }
}

/// The same for a stream: what the networks made of each tick, and when that ended.
pub struct LiveStudy {
    ticks: Vec<(Vec<Heard>, Duration)>,
}

impl LiveStudy {
    pub fn new(source: Source) -> Result<Self> {
        let mut reader = Reader::new(source, Channel::Mix)?;
        let (mut stream, mut ticks, mut heard) =
            (Stream::new(1), ticks(reader.rate(), &ListenOptions::default())?, Vec::new());
        while let Some(signals) = reader.read()? {
            ticks.push(&signals[0], |(signals, at)| heard.push((stream.push(&signals, false), at)))?;
        }
        let (signals, at) = ticks.finish();
        heard.push((stream.push(&signals, true), at));
        Ok(Self { ticks: heard })
    }

    /// The posterior is all on the number of labels.
    pub fn diarize(&self, tuning: &Tuning, settings: &Settings) -> Diarization {
        let mut speakers = LiveSpeakers::new(tuning, settings, &ListenOptions::default());
        let ticks = (1..).zip(&self.ticks);
        let turns = ticks.flat_map(|(count, (heard, at))| speakers.advance(heard, *at, count == self.ticks.len()));
        let timeline =
            Timeline::labelled(turns.map(|turn| (turn.start..turn.end, turn.speaker))).support(Duration::ZERO);
        Diarization::of_turns(timeline, self.ticks[self.ticks.len() - 1].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{sample, sample_signal};
    use crate::{Diarizer, Listener};

    #[test]
    fn the_tuner_sees_what_users_get() {
        let (recording, settings) = (sample(), Settings { fast_overlap: true, ..Settings::default() });
        let studied = Study::new(&recording).diarize(Tuning::built_in(), &settings);
        let found = Diarizer::new(settings).unwrap().diarize(&recording);
        assert_eq!((studied.timeline, studied.posterior), (found.timeline, found.posterior));
    }

    #[test]
    fn the_tuner_sees_what_listeners_get() {
        let study = LiveStudy::new(Source::open("fixtures/conversation.wav").unwrap()).unwrap();
        let mut listener = Listener::new(16_000).unwrap();
        let turns = [listener.push(&sample_signal()).unwrap(), listener.finish()].concat();
        let found = Timeline::labelled(turns.into_iter().map(|turn| (turn.start..turn.end, turn.speaker)));
        assert_eq!(study.diarize(Tuning::built_in(), &Settings::default()).timeline, found.support(Duration::ZERO));
    }
}
