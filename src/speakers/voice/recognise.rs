//! Known voices as evidence while clustering: two people cannot both be Ann.
//!
//! With Pₖ(a) the probability that cluster a is the known person k, the prior that a and b are two people is
//! multiplied by 1 − Σₖ Pₖ(a)·Pₖ(b). That mends a split host, and leaves strangers as they are.

use super::{BlockVoices, KnownVoices, Voice};
use crate::speakers::cluster::{Evidence, Run};

/// The chance that someone else fools the embedding wholly, as a twin may. It bounds the evidence.
const FOOLED: f64 = 1e-3;

pub struct Recognition<'a> {
    known: &'a KnownVoices,
    voices: &'a BlockVoices,
}

pub struct Identity {
    voice: Voice,
    /// Of being each known person.
    chances: Vec<f64>,
}

impl Identity {
    fn new(known: &KnownVoices, voice: Voice) -> Self {
        let odds = known.odds(&voice);
        let total = 1.0 + odds.iter().sum::<f64>();
        Self { voice, chances: odds.into_iter().map(|odds| odds / total).collect() }
    }

    fn apart(&self, other: &Self) -> f64 {
        let same: f64 = self.chances.iter().zip(&other.chances).map(|(a, b)| a * b).sum();
        (same * (FOOLED - 1.0)).ln_1p()
    }
}

impl<'a> Recognition<'a> {
    pub fn new((known, voices): (&'a KnownVoices, &'a BlockVoices)) -> Self {
        Self { known, voices }
    }
}

impl Evidence for Recognition<'_> {
    type Summary = Identity;

    fn of(&self, turns: &[Run]) -> Identity {
        Identity::new(self.known, self.voices.voice(turns))
    }

    fn absorb(&self, own: &mut Identity, other: &Identity) {
        *own = Identity::new(self.known, own.voice.joined(&other.voice));
    }

    fn apart(&self, a: &Identity, b: &Identity) -> f64 {
        a.apart(b)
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
            let [a, b] = [(a, 1), (b, 2)].map(|(person, day)| Identity::new(&known, Voice::made_up(person, day, 0.2)));
            a.apart(&b)
        };
        assert_close(added(0, 0), FOOLED.ln(), 0.1);
        [added(0, 1), added(0, 5), added(5, 5)].into_iter().for_each(|nats| assert_close(nats, 0.0, 0.01));
    }
}
