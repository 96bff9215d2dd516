//! The level of the speech around each step, so that the network hears a quiet person as it hears a loud one.

use super::STEP;
use crate::frontend::activity::Activity;
use crate::frontend::speech::Speech;

/// Steps on each side.
const REACH: usize = 25;

/// The mean log energy of the speech nearby, in which a frame counts by its clarity. It is 0 far from any speech.
pub fn sliding(energies: &[f32], speech: &Speech, activity: &Activity) -> Vec<f32> {
    let mut sums = vec![[0.0; 2]; energies.len().div_ceil(STEP)];
    for &frame in &speech.frames {
        let (weight, [energy, total]) = (activity.at(frame).clarity, &mut sums[frame / STEP]);
        *energy += weight * energies[frame];
        *total += weight;
    }
    let level = |step: usize| {
        let near = &sums[step.saturating_sub(REACH)..sums.len().min(step + REACH + 1)];
        let [energy, total] = near.iter().fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]]);
        energy / total.max(f32::MIN_POSITIVE)
    };
    (0..sums.len()).map(level).collect()
}

/// The same from the `energies` of the latest frames alone, for a stream, where the speech is not yet known.
///
/// A frame counts by its amplitude, so that pauses count for little. That raises the mean by about `LIFT`.
pub fn latest(energies: &[f32]) -> f32 {
    const LIFT: f32 = 1.2;
    let near = &energies[energies.len().saturating_sub(REACH * STEP)..];
    let weighted = near.iter().map(|&energy| (energy, (energy / 2.0).exp()));
    let [sum, total] = weighted.fold([0.0; 2], |all, (energy, weight)| [all[0] + weight * energy, all[1] + weight]);
    sum / total - LIFT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_follows_each_speaker_and_ignores_the_pauses() {
        let energies = [vec![20.0; 400], vec![-5.0; 160], vec![13.0; 400]].concat();
        let speech = Speech { frames: (0..400).chain(560..960).collect() };
        let levels = sliding(&energies, &speech, &Activity::of_runs(&[(9.0, 0.5, 240)]));
        assert_eq!([levels[10], levels[44], levels[75], levels[119]], [20.0, 20.0, 13.0, 13.0]);
    }
}
