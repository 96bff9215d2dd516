//! Known voices as evidence while clustering: two people cannot both be Ann.
//!
//! With Pₖ(a) the probability that cluster a is the known person k, the prior that a and b are two people is
//! multiplied by 1 − Σₖ Pₖ(a)·Pₖ(b). That mends a split host, and leaves strangers as they are.

use super::{BlockVoices, KnownVoices, Voice};
use crate::speakers::cluster::{Evidence, Run};

/// The chance that someone else fools the embedding wholly, as a twin may. It bounds the evidence.
const FOOLED: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Recognition<'a> {
    pub known: &'a KnownVoices,
    pub voices: &'a BlockVoices,
}

/// Of being each known person.
fn chances(known: &KnownVoices, voice: &Voice) -> Vec<f64> {
    let odds = known.odds(voice, 1);
    let total = 1.0 + odds.iter().sum::<f64>();
    odds.into_iter().map(|odds| odds / total).collect()
}

fn apart(a: &[f64], b: &[f64]) -> f64 {
    (a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() * (FOOLED - 1.0)).ln_1p()
}

impl Evidence for Recognition<'_> {
    type Summary = Vec<f64>;

    fn of(self, turns: &[Run]) -> Vec<f64> {
        self.voices.voice(turns).map(|voice| chances(self.known, &voice)).unwrap_or_default()
    }

    fn apart(self, a: &Vec<f64>, b: &Vec<f64>) -> f64 {
        apart(a, b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn only_two_clusters_of_one_known_person_are_drawn_together() {
        let mut known = KnownVoices::default();
        (0..2).for_each(|person| known.add(person.to_string(), &Voice::made_up(person, 0, 0.2)));
        let added = |a: u64, b: u64| {
            let [a, b] = [(a, 1), (b, 2)].map(|(person, day)| chances(&known, &Voice::made_up(person, day, 0.2)));
            apart(&a, &b)
        };
        assert_close(added(0, 0), FOOLED.ln(), 0.1);
        [added(0, 1), added(0, 5), added(5, 5)].into_iter().for_each(|nats| assert_close(nats, 0.0, 0.01));
    }
}
