//! A hidden Markov model of who speaks: at each step the speaker stays, or is drawn anew from a prior.

use crate::numeric::simd::{fold_sum, softmax, vectorised};

pub struct Smoothed {
    /// The log likelihood, summed over all paths.
    pub log_likelihood: f64,
    /// How often each state was drawn anew, as a fraction: the prior that maximises the bound.
    pub prior: Vec<f32>,
}

/// Forward-backward, in time linear in the states.
///
/// `table` is [steps, states], with log likelihoods on entry and each step's posterior on return. `redraw` is the
/// probability of a new draw before each step; the first always has one.
pub fn smooth(table: &mut [f32], prior: &[f32], redraw: &[f32]) -> Smoothed {
    vectorised!(forward_backward(table, prior, redraw))
}

#[inline(always)]
fn forward_backward(table: &mut [f32], prior: &[f32], redraw: &[f32]) -> Smoothed {
    let states = prior.len();
    let redraw = |step: usize| if step == 0 { 1.0 } else { redraw[step] };
    let (mut forward, mut previous) = (vec![0.0; table.len()], &vec![0.0; states][..]);
    let mut log_likelihood = 0.0;
    for (step, (emitted, alpha)) in table.chunks_exact_mut(states).zip(forward.chunks_exact_mut(states)).enumerate() {
        let (scale, draw) = (softmax(emitted), redraw(step));
        for s in 0..states {
            alpha[s] = emitted[s] * ((1.0 - draw) * previous[s] + draw * prior[s]);
        }
        let total = fold_sum(alpha);
        log_likelihood += f64::from(scale) + f64::from(total).ln();
        for s in 0..states {
            alpha[s] /= total;
            emitted[s] /= total;
        }
        previous = alpha;
    }

    let (mut beta, mut entering, mut draws) = (vec![1.0; states], vec![0.0; states], vec![0.0; states]);
    for (step, (row, alpha)) in table.chunks_exact_mut(states).zip(forward.chunks_exact(states)).enumerate().rev() {
        let draw = redraw(step);
        for s in 0..states {
            let onward = row[s] * beta[s];
            entering[s] = draw * prior[s] * onward;
            draws[s] += entering[s];
            row[s] = alpha[s] * beta[s];
            beta[s] = (1.0 - draw) * onward;
        }
        let drawn = fold_sum(&entering);
        for beta in beta.iter_mut() {
            *beta += drawn;
        }
    }
    // A floor keeps a dead state's products out of the subnormal numbers.
    let total = fold_sum(&draws);
    Smoothed { log_likelihood, prior: draws.iter().map(|draw| (draw / total).max(1e-10)).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(20))]
        #[test]
        fn it_equals_the_sum_over_every_path(seed: u64, redraw in prop::collection::vec(0.01f32..0.9, 5)) {
            let (logs, prior) = (noise(seed, 15, 2.0), [0.5, 0.2, 0.3]);
            let (mut total, mut marginals, mut draws) = (0.0, [0.0; 15], [0.0; 3]);
            for code in 0..3usize.pow(5) {
                let path: Vec<usize> = (0..5).map(|t| code / 3usize.pow(t) % 3).collect();
                let drawn = |t: usize| if t == 0 { prior[path[0]] } else { redraw[t] * prior[path[t]] };
                let moved = |t: usize| drawn(t) + if t > 0 && path[t] == path[t - 1] { 1.0 - redraw[t] } else { 0.0 };
                let weight: f32 = (0..5).map(|t| moved(t) * logs[3 * t + path[t]].exp()).product();
                total += weight;
                for t in 0..5 {
                    marginals[3 * t + path[t]] += weight;
                    draws[path[t]] += weight * drawn(t) / moved(t);
                }
            }
            let mut table = logs.clone();
            let found = smooth(&mut table, &prior, &redraw);
            assert_close(found.log_likelihood, total.ln(), 1e-3);
            table.iter().zip(marginals).for_each(|(&a, b)| assert_close(a, b / total, 1e-4));
            found.prior.iter().zip(draws).for_each(|(&a, b)| assert_close(a, b / draws.iter().sum::<f32>(), 1e-4));
        }
    }
}
