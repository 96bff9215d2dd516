//! The level of the speech around each step, so that the network hears a quiet person as it hears a loud one.

use crate::frontend::activity::Activity;

/// Frames from one output of the network to the next, and from one kept embedding, the mean of two, to the next.
pub const STRIDE: usize = 4;
pub const STEP: usize = 2 * STRIDE;
/// Steps on each side.
pub const REACH: usize = 25;

/// For each step, the mean log energy nearby, in which a frame counts by its chance of speech and its SNR.
pub fn sliding(energies: &[f32], activity: &Activity) -> Vec<f32> {
    let mut sums = vec![[0.0; 2]; energies.len().div_ceil(STEP)];
    for (index, moment) in activity.moments.iter().enumerate() {
        let weight = moment.snr / (1.0 + (-moment.speech).exp());
        for frame in activity.frames_of(index..index + 1) {
            let [energy, total] = &mut sums[frame / STEP];
            *energy += weight * energies[frame];
            *total += weight;
        }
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
        let levels = sliding(&energies, &Activity::of_runs(&[(9.0, 0.5, 100), (-9.0, 0.1, 41), (9.0, 0.5, 99)]));
        for (step, level) in [(10, 20.0), (44, 20.0), (75, 13.0), (119, 13.0)] {
            // The 41 quiet moments lie 25 nats lower, and weigh 0.1·e⁻⁹ each, against 0.5 for each of 10 loud ones.
            crate::testing::assert_close(levels[step], level, 25.0 * 41.0 * 0.1 * (-9f64).exp() / 5.0);
        }
    }
}
