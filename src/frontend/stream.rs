//! The front end on a stream: the same filterbank and networks, in memory that does not grow.

use super::activity::{HALF_STEP, LiveActivity, Moment};
use super::embedding::{Embeddings, LiveEmbeddings};
use super::features::{Filterbank, LogMel, halves, is_telephone};
use super::speech::Bleed;

/// Old frames are dropped this many at a time, which is whole steps of both networks.
const STRETCH: usize = 256;
/// The frames over which the leaks between channels are measured.
const LEAK_MEMORY: usize = 3000;
/// The log odds of speech in another channel's sound.
const FOREIGN: f32 = -8.0;

/// What the networks have made of a channel since the last time. The embeddings run ahead of the moments.
#[derive(Clone, Default)]
pub struct Update {
    pub moments: Vec<Moment>,
    pub embeddings: Embeddings,
    /// By most of the speech so far.
    pub telephone: bool,
}

/// Channels that start together.
pub struct Stream(Vec<Channel>);

struct Channel {
    /// Those that the next frames need.
    samples: Vec<f32>,
    /// The latest frames, and the stream's frame that is the first of them.
    log_mel: LogMel,
    origin: usize,
    activity: LiveActivity,
    embeddings: LiveEmbeddings,
    /// How many moments have been heard, and those of the frames in `log_mel` that are likely speech.
    moments: usize,
    spoken: Vec<usize>,
    /// The frames of speech that have only the telephone band, less the others.
    narrow: i64,
    /// Of the latest frames, where there are several channels.
    levels: Vec<f32>,
}

impl Stream {
    pub fn new(channels: usize) -> Self {
        let channel = |_| Channel {
            samples: Vec::new(),
            log_mel: LogMel::default(),
            origin: 0,
            activity: LiveActivity::new(),
            embeddings: LiveEmbeddings::new(),
            moments: 0,
            spoken: Vec::new(),
            narrow: 0,
            levels: Vec::new(),
        };
        Self((0..channels).map(channel).collect())
    }

    /// Takes each channel's next samples at 16 kHz.
    pub fn push(&mut self, signals: &[Vec<f32>], has_ended: bool) -> Vec<Update> {
        let (is_split, first) = (self.0.len() > 1, self.0[0].moments);
        let channels = self.0.iter_mut().zip(signals);
        let mut heard: Vec<Update> =
            channels.map(|(channel, signal)| channel.push(signal, is_split, has_ended)).collect();
        if is_split && heard.iter().flat_map(|heard| &heard.moments).any(|moment| moment.speech > FOREIGN / 2.0) {
            let bleed = Bleed::new(&self.0.iter().map(|channel| &channel.levels[..]).collect::<Vec<_>>());
            let Channel { log_mel, origin, levels, .. } = &self.0[0];
            let start = origin + log_mel.len() - levels.len();
            for (heard, own) in heard.iter_mut().zip(bleed.own) {
                for (moment, index) in heard.moments.iter_mut().zip(first..) {
                    if !own.iter().any(|frames| frames.contains(&(index * HALF_STEP - start))) {
                        moment.speech = moment.speech.min(FOREIGN);
                    }
                }
            }
        }
        heard
    }
}

impl Channel {
    fn push(&mut self, signal: &[f32], is_split: bool, has_ended: bool) -> Update {
        let old = self.log_mel.len();
        self.samples.extend_from_slice(signal);
        Filterbank::shared().consume(&mut self.samples, &mut self.log_mel);
        if self.log_mel.len() == 0 {
            return Update::default();
        } else if is_split {
            self.levels.extend((old..self.log_mel.len()).map(|frame| Bleed::level(&self.log_mel, frame)));
            self.levels.drain(..self.levels.len().saturating_sub(LEAK_MEMORY));
        }
        let moments = self.activity.advance(&self.log_mel, self.origin, has_ended);
        let embeddings = self.embeddings.advance(&self.log_mel, self.origin, has_ended);
        let centres = (self.moments..).map(|moment| moment * HALF_STEP - self.origin);
        let spoken = centres.zip(&moments).filter(|(frame, moment)| moment.speech > 0.0 && *frame < self.log_mel.len());
        self.spoken.extend(spoken.map(|(frame, _)| frame));
        self.moments += moments.len();
        if self.log_mel.len() >= STRETCH + LiveActivity::MEMORY {
            self.forget();
        }
        Update { moments, embeddings, telephone: self.narrow > 0 }
    }

    /// The speech in the frames votes on its band before they go.
    fn forget(&mut self) {
        let spoken = std::mem::take(&mut self.spoken);
        if !spoken.is_empty() {
            let (halves, mean) = (halves(), |bands: &[f32]| bands.iter().sum::<f32>() / bands.len() as f32);
            let means = |frame: usize| halves.clone().map(|half| mean(&self.log_mel.frame(frame)[half]));
            self.narrow += spoken.len() as i64 * if is_telephone(&spoken, means) { 1 } else { -1 };
        }
        self.log_mel.forget(STRETCH);
        self.origin += STRETCH;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::activity::Activity;
    use crate::testing::{assert_close, sample, sample_signal};

    #[test]
    fn a_stream_is_heard_as_its_recording_is() {
        let (mut stream, mut all) = (Stream::new(1), Update::default());
        let pieces = sample_signal().chunks(5000).map(|piece| (piece.to_vec(), false)).collect::<Vec<_>>();
        for (piece, has_ended) in pieces.into_iter().chain([(Vec::new(), true)]) {
            let heard = stream.push(&[piece], has_ended).remove(0);
            assert!(!heard.telephone && stream.0[0].log_mel.len() < 600);
            all.moments.extend(heard.moments);
            all.embeddings.extend(&heard.embeddings);
        }
        let log_mel = sample().log_mel;
        let whole = Activity::new(&log_mel, 0..log_mel.len());
        assert!(all.moments == whole.moments);

        // The two take their level from different frames.
        let embeddings = Embeddings::new(&log_mel, &whole, 0..log_mel.len(), true);
        for frames in [100..300, log_mel.len() - 300..log_mel.len()] {
            let [a, b] = [&all.embeddings, &embeddings].map(|embeddings| embeddings.sum(frames.clone()));
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            assert_close(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt(), 1.0, 0.05);
        }
    }
}
