//! For `make tune`: what the networks made of a recording, from which the pipeline goes on under any constants.

use super::listener::{LiveNetworks, LiveSpeakers, Tick};
use super::method::{Elbo, Method};
use super::pipeline::Clusters;
use super::request::Request;
use super::{Diarization, ListenOptions, Options, Settings, pipeline};
use crate::audio::{Audio, Channel, Reader, Source};
use crate::frontend::{Needs, Pass, Summarise, Summary};
use crate::speakers::tuning::Tuning;
use crate::{Result, Timeline};
use std::time::Duration;

pub struct Study {
    summary: Summary,
    audio: Audio<'static>,
}

/// The same as far as the clusters, for the constants that only judge those.
pub struct Proposal(Option<Clusters<Elbo>>);

impl Study {
    pub fn new(audio: Audio<'static>) -> Result<Self> {
        // Other constants find speech elsewhere.
        let pass = Pass { needs: Needs { everywhere: true, ..Elbo::NEEDS }, ..Pass::default() };
        Ok(Self { summary: audio.summarise(&pass)?.remove(0), audio })
    }

    pub fn propose(&self, tuning: &Tuning, options: &Options) -> Result<Proposal> {
        let settings = Settings::default();
        pipeline::propose(self.summary.clone(), &self.audio, &Request::new(&settings, options, 0.0)?, tuning)
            .map(Proposal)
    }
}

impl Proposal {
    /// Only the turns and the posterior.
    pub fn diarize(&self, tuning: &Tuning, settings: &Settings) -> Result<Diarization> {
        let (options, nobody) = (Options::default(), Diarization::of_turns(Timeline::default(), Duration::ZERO));
        let request = Request::new(settings, &options, 0.0)?;
        Ok(self.0.as_ref().map_or(nobody, |clusters| clusters.turns(&request, tuning)))
    }
}

/// The same for a stream.
pub struct LiveStudy(Vec<Tick>);

impl LiveStudy {
    pub fn new(source: Source) -> Result<Self> {
        let mut reader = Reader::new(source, Channel::Mix)?;
        let (mut networks, mut ticks) = (LiveNetworks::new(reader.rate(), &ListenOptions::default())?, Vec::new());
        while let Some(signals) = reader.read()? {
            ticks.extend(networks.push(&signals[0])?);
        }
        ticks.push(networks.finish());
        Ok(Self(ticks))
    }

    /// The posterior is all on the number of labels.
    pub fn diarize(&self, tuning: &Tuning, settings: &Settings) -> Diarization {
        let mut speakers = LiveSpeakers::new(1, settings, &ListenOptions::default(), tuning);
        let turns =
            self.0.iter().flat_map(|tick| speakers.advance(tick)).map(|turn| (turn.start..turn.end, turn.speaker));
        Diarization::of_turns(Timeline::labelled(turns).support(Duration::ZERO), self.0[self.0.len() - 1].at)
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
        let studied = Study::new(Audio::open("fixtures/conversation.wav").unwrap()).unwrap();
        let studied = studied.propose(Tuning::built_in(), &Options::default()).unwrap();
        let studied = studied.diarize(Tuning::built_in(), &settings).unwrap();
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
