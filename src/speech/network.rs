//! Speech by the network's judgement, which tells it from music and noise.

use super::Speech;
use crate::features::LogMel;
use crate::statistics::quantile;
use crate::voiceprint::Voiceprints;

/// A frame needs these odds of speech, and an energy within this many nats of the speech's level.
const FRAME_ODDS: f32 = 1.0;
const QUIETEST: f32 = 6.0;
/// A sound between pauses needs these odds at this quantile of its frames.
const SOUND_ODDS: f32 = 10.0;
const SOUND_QUANTILE: f32 = 0.7;

impl Speech {
    pub fn by_network(log_mel: &LogMel, prints: &Voiceprints) -> Self {
        let (least, quietest) = (FRAME_ODDS.ln(), prints.level - QUIETEST);
        let heard = |&frame: &usize| prints.log_odds(frame) > least && log_mel.energies()[frame] > quietest;
        let sure = |sound: &&[usize]| {
            let mut log_odds: Vec<f32> = sound.iter().map(|&frame| prints.log_odds(frame)).collect();
            quantile(&mut log_odds, SOUND_QUANTILE) > SOUND_ODDS.ln()
        };
        let all = Self::without_clicks((0..log_mel.len()).filter(heard).collect());
        Self { frames: all.sounds().filter(sure).flatten().copied().collect() }
    }
}
