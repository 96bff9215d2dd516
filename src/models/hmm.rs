//! A hidden Markov model in which at each step the state stays, or is drawn anew from a prior.

use crate::numeric::simd::{fold_sum, softmax, vectorised};
use std::ops::Range;

/// Forward-backward, in time linear in the states. It gives the log likelihood, summed over all paths.
///
/// `table` is [steps, states], with log likelihoods on entry and each step's posterior on return. `jump` is the
/// probability of a new draw before each step; the first always has one.
pub fn smooth(table: &mut [f32], prior: &[f32], jump: &[f32]) -> f64 {
    smooth_part(table, prior, jump, 0..usize::MAX)
}

/// The same, with the log likelihood of the `counted` steps alone, given those before them.
pub(crate) fn smooth_part(table: &mut [f32], prior: &[f32], jump: &[f32], counted: Range<usize>) -> f64 {
    vectorised!(match *prior {
        // Speech or not has code of its own, without loops over the states.
        [off, on] => forward_backward(table, &[off, on], jump, counted),
        _ => forward_backward(table, prior, jump, counted),
    })
}

#[inline(always)]
fn forward_backward(table: &mut [f32], prior: &[f32], jump: &[f32], counted: Range<usize>) -> f64 {
    let states = prior.len();
    let jump = |step: usize| if step == 0 { 1.0 } else { jump[step] };
    let (mut forward, mut previous) = (vec![0.0; table.len()], &vec![0.0; states][..]);
    let mut log_likelihood = 0.0;
    for (step, (emitted, alpha)) in table.chunks_exact_mut(states).zip(forward.chunks_exact_mut(states)).enumerate() {
        let (scale, draw) = (softmax(emitted), jump(step));
        for s in 0..states {
            alpha[s] = emitted[s] * ((1.0 - draw) * previous[s] + draw * prior[s]);
        }
        let total = fold_sum(alpha);
        if counted.contains(&step) {
            log_likelihood += f64::from(scale) + f64::from(total).ln();
        }
        for s in 0..states {
            alpha[s] /= total;
            emitted[s] /= total;
        }
        previous = alpha;
    }

    let (mut beta, mut entering) = (vec![1.0; states], vec![0.0; states]);
    for (step, (row, alpha)) in table.chunks_exact_mut(states).zip(forward.chunks_exact(states)).enumerate().rev() {
        let draw = jump(step);
        for s in 0..states {
            let onward = row[s] * beta[s];
            entering[s] = draw * prior[s] * onward;
            row[s] = alpha[s] * beta[s];
            beta[s] = (1.0 - draw) * onward;
        }
        let drawn = fold_sum(&entering);
        for beta in beta.iter_mut() {
            *beta += drawn;
        }
    }
    log_likelihood
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(20))]
        #[test]
        fn it_equals_the_sum_over_every_path(seed: u64, jump in prop::collection::vec(0.01f32..0.9, 5)) {
            let (logs, prior) = (noise(seed, 15, 2.0), [0.5, 0.2, 0.3]);
            let (mut total, mut marginals) = (0.0, [0.0; 15]);
            for code in 0..3usize.pow(5) {
                let path: Vec<usize> = (0..5).map(|t| code / 3usize.pow(t) % 3).collect();
                let drawn = |t: usize| if t == 0 { prior[path[0]] } else { jump[t] * prior[path[t]] };
                let moved = |t: usize| drawn(t) + if t > 0 && path[t] == path[t - 1] { 1.0 - jump[t] } else { 0.0 };
                let weight: f32 = (0..5).map(|t| moved(t) * logs[3 * t + path[t]].exp()).product();
                total += weight;
                for t in 0..5 {
                    marginals[3 * t + path[t]] += weight;
                }
            }
            let mut table = logs.clone();
            assert_close(smooth(&mut table, &prior, &jump), total.ln(), 1e-3);
            let part = |counted| smooth_part(&mut logs.clone(), &prior, &jump, counted);
            assert_close(part(0..2), smooth(&mut logs[..6].to_vec(), &prior, &jump), 1e-6);
            assert_close(part(0..2) + part(2..5), total.ln(), 1e-3);
            table.iter().zip(marginals).for_each(|(&a, b)| assert_close(a, b / total, 1e-4));
        }
    }
}
