//! Speech by the network's judgement, which tells it from music and noise.

use super::Speech;
use crate::features::LogMel;
use crate::statistics::quantile;
use crate::voiceprint::Voiceprints;

/// A frame needs these odds of speech, and an energy within this many nats of the speech's level.
const FRAME_ODDS: f32 = 3.0;
const QUIETEST: f32 = 5.5;
/// A sound between pauses needs these odds at this quantile of its frames.
const SOUND_ODDS: f32 = 60.0;
const SOUND_QUANTILE: f32 = 0.7;
/// And this share of them must rise above the noise. The network also hears faint voices in the background.
const LOUD_SHARE: f32 = 0.3;

impl Speech {
    pub fn by_network(log_mel: &LogMel, prints: &Voiceprints, loud: &Self) -> Self {
        let (least, quietest) = (FRAME_ODDS.ln(), prints.level - QUIETEST);
        let heard = |&frame: &usize| prints.log_odds(frame) > least && log_mel.energies()[frame] > quietest;
        let sure = |sound: &&[usize]| {
            let mut log_odds: Vec<f32> = sound.iter().map(|&frame| prints.log_odds(frame)).collect();
            let risen = sound.iter().filter(|frame| loud.frames.binary_search(frame).is_ok()).count();
            quantile(&mut log_odds, SOUND_QUANTILE) > SOUND_ODDS.ln() && risen as f32 >= LOUD_SHARE * sound.len() as f32
        };
        let all = Self::without_clicks((0..log_mel.len()).filter(heard).collect());
        Self { frames: all.sounds().filter(sure).flatten().copied().collect() }
    }
}
