//! Speech by the network's judgement, which tells it from music, noise and laughter: one HMM of two states.

use super::Speech;
use crate::frontend::activity::{Activity, Moment};
use crate::frontend::features::frames;
use crate::models::hmm::smooth_part;
use serde::Deserialize;
use std::ops::Range;

/// Under this SNR, speech is often missed and voices are confused.
const LOW_SNR: f32 = 0.35;

/// An HMM that turns one of the network's log odds, every 40 ms, into stretches that are on or off.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TwoStateHmm {
    /// Added to the log odds of a step, which then are its log likelihood ratio.
    bias: f32,
    /// The chance that the state is drawn anew at a step.
    jump: f32,
}

impl TwoStateHmm {
    /// The stretches of frames that are more likely on than off.
    pub fn stretches(self, activity: &Activity, log_odds: impl Fn(&Moment) -> f32) -> Vec<Range<usize>> {
        let ratio = |moment: &Moment| [0.0, log_odds(moment) + self.bias];
        let mut table: Vec<[f32; 2]> = activity.moments.iter().map(ratio).collect();
        smooth_part(table.as_flattened_mut(), &[0.5; 2], &vec![self.jump; activity.moments.len()], 0..0);
        let is_on = |&[off, on]: &[f32; 2]| on > off;
        let runs = table.chunk_by(|a, b| is_on(a) == is_on(b)).scan(0, |end, run| {
            *end += run.len();
            Some(is_on(&run[0]).then(|| activity.frames_of(*end - run.len()..*end)))
        });
        runs.flatten().collect()
    }
}

/// The network is unsure of faint sound. Among clear speech that is mostly background talk, and in a noisy recording it
/// is all the speech there is. So a step's log odds gain `contrast`·(its SNR − `expectation`·the recording's).
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Detection {
    #[serde(flatten)]
    switch: TwoStateHmm,
    contrast: f32,
    expectation: f32,
}

impl Speech {
    pub fn by_network(activity: &Activity, detection: Detection) -> Self {
        let likely = || activity.moments.iter().filter(|moment| moment.speech > 0.0);
        let usual = likely().map(|moment| f64::from(moment.snr)).sum::<f64>() / likely().count().max(1) as f64;
        Self::beside(usual as f32, activity, detection)
    }

    /// The same where speech has this `usual` SNR.
    pub fn beside(usual: f32, activity: &Activity, Detection { switch, contrast, expectation }: Detection) -> Self {
        let log_odds = |moment: &Moment| moment.speech + contrast * (moment.snr - expectation * usual);
        let stretches = switch.stretches(activity, log_odds);
        let mut frames = Vec::with_capacity(stretches.iter().map(Range::len).sum());
        stretches.into_iter().for_each(|stretch| frames.extend(stretch));
        Self { frames }
    }

    /// The share of it that lies in seconds where the other sound is much stronger than the voice.
    pub fn noisy_share(&self, activity: &Activity) -> f32 {
        let is_noisy = |second: &&[usize]| {
            second.iter().map(|&frame| activity.at(frame).snr).sum::<f32>() < LOW_SNR * second.len() as f32
        };
        let faint = self.frames.chunks(frames(1.0)).filter(is_noisy).map(<[usize]>::len).sum::<usize>();
        faint as f32 / self.frames.len().max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noisy_share_counts_only_speech() {
        let activity = Activity::of_runs(&[(9.0, 0.02, 25), (-9.0, 0.0, 100), (9.0, 0.6, 75)]);
        assert_eq!(Speech { frames: (0..100).chain(500..800).collect() }.noisy_share(&activity), 0.25);
    }

    #[test]
    fn a_faint_voice_is_background_only_beside_clear_speech() {
        let detection = Detection { switch: TwoStateHmm { bias: 0.0, jump: 0.02 }, contrast: 4.0, expectation: 1.0 };
        let last = |snr: f32| {
            let speech = Speech::by_network(&Activity::of_runs(&[(6.0, snr, 150), (1.0, 0.1, 50)]), detection);
            speech.frames[speech.frames.len() - 1]
        };
        assert!(last(0.9) < 620 && last(0.2) == 799, "{} {}", last(0.9), last(0.2));
    }

    #[test]
    fn a_lasting_weak_voice_is_speech_and_a_stronger_blip_is_not() {
        let odds = [(-2.0, 20), (2.0, 2), (-2.0, 18), (0.5, 50), (-0.5, 2), (0.5, 48)];
        let activity = Activity::of_runs(&odds.map(|(speech, count)| (speech, 1.0, count)));
        let speech = Speech::by_network(
            &activity,
            Detection { switch: TwoStateHmm { bias: 0.0, jump: 0.02 }, contrast: 0.0, expectation: 0.0 },
        );
        // The voice starts at moment 40, whose centre is frame 160, and runs to the end.
        assert!((158..=166).contains(&speech.frames[0]), "{:?}", speech.frames);
        assert_eq!(speech.frames, (speech.frames[0]..560).collect::<Vec<_>>());
    }
}
