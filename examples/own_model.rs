//! A model of your own in the selection core: did the rate of daily events change, and when?

use whospoke::selection::{Cluster, Criterion, Fit, Likelihood, agglomerate, best, posterior};

/// Counts from one Poisson distribution, kept as their sufficient statistics.
struct Poisson {
    events: f64,
    days: f64,
}

impl Poisson {
    fn fit(counts: &[f64]) -> Self {
        Self { events: counts.iter().sum(), days: counts.len() as f64 }
    }
}

// This is all that BIC and AIC need. The term in log(count!) is the same for every model, so it is left out.
impl Fit for Poisson {
    fn likelihood(&self) -> Option<Likelihood> {
        Some(Likelihood::new(self.events * (self.events / self.days).ln() - self.events, 1, self.days))
    }
}

// And this gives the split test and agglomeration.
impl Cluster for Poisson {
    fn pooled(&self, other: &Self) -> impl Fit {
        Self { events: self.events + other.events, days: self.days + other.days }
    }

    fn absorb(&mut self, other: &Self) {
        (self.events, self.days) = (self.events + other.events, self.days + other.days);
    }
}

fn main() {
    let counts = [4, 3, 5, 2, 4, 6, 3, 4, 2, 5, 3, 4, 11, 9, 12, 8, 10, 13, 9, 11].map(f64::from);

    let gain = |day: usize| Poisson::fit(&counts[..day]).split_gain(&Poisson::fit(&counts[day..]), Criterion::Bic);
    let gains: Vec<Option<f64>> = (0..counts.len()).map(gain).collect();
    if let (Some(day), Some(posterior)) = (best(&gains), posterior(&gains)) {
        println!("The best cut is before day {day}, with probability {:.2}.", posterior[day]);
    }

    let tree = agglomerate(counts.chunks(4).map(Poisson::fit).collect(), Criterion::Bic);
    println!("Spans of four days fall into {} groups: {:?}", tree.count(), tree.labels(tree.count()));
}
