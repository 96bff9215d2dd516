//! Speech by the network's judgement, which tells it from music and noise.

use super::Speech;
use crate::frontend::features::LogMel;
use crate::frontend::voiceprint::Voiceprints;
use crate::numeric::statistics::quantile;

/// A frame needs these odds of speech, and an energy within this many nats of the speech's level.
const FRAME_ODDS: f32 = 3.0;
const QUIETEST: f32 = 5.5;
/// A sound between pauses needs these odds at this quantile of its frames.
const SOUND_ODDS: f32 = 60.0;
const SOUND_QUANTILE: f32 = 0.7;
/// The network also hears faint voices in the background. So this share of a sound must rise above the noise, or, as
/// under heavy noise, come within this many nats of the speech's level.
const LOUD_SHARE: f32 = 0.3;
const NEAR_LEVEL: f32 = 1.5;

impl Speech {
    pub fn by_network(log_mel: &LogMel, prints: &Voiceprints, loud: &Self) -> Self {
        let (least, quietest) = (FRAME_ODDS.ln(), prints.level - QUIETEST);
        let heard = |&frame: &usize| prints.log_odds(frame) > least && log_mel.energies()[frame] > quietest;
        let sure = |sound: &&[usize]| {
            let mut log_odds: Vec<f32> = sound.iter().map(|&frame| prints.log_odds(frame)).collect();
            let is_loud = |frame: &&usize| log_mel.energies()[**frame] > prints.level - NEAR_LEVEL || loud.has(**frame);
            let loud_share = sound.iter().filter(is_loud).count() as f32 / sound.len() as f32;
            quantile(&mut log_odds, SOUND_QUANTILE) > SOUND_ODDS.ln() && loud_share >= LOUD_SHARE
        };
        let all = Self::without_clicks((0..log_mel.len()).filter(heard).collect());
        Self { frames: all.sounds().filter(sure).flatten().copied().collect() }
    }
}
