//! The two ways to keep weights short, and the map between them.

use crate::Result;
use crate::error::check_range;

/// A limit on the length of the weights. Each radius that binds has a penalty with the same solution.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Regulariser {
    /// λ, the weight of ‖w‖² in the objective.
    Penalty(f64),
    /// τ, in the constraint ‖w‖ ≤ τ.
    Radius(f64),
}

impl Regulariser {
    /// The penalty that this stands for, at least `least`.
    ///
    /// `norm(λ)` is the length of the penalised solution, which falls as λ rises and is at most τ by `enough(τ)`.
    pub(super) fn penalty(self, least: f64, enough: impl Fn(f64) -> f64, norm: impl Fn(f64) -> f64) -> Result<f64> {
        let radius = match self {
            Self::Penalty(penalty) => return check_range("the penalty", penalty, least..=1e100),
            Self::Radius(radius) => check_range("the radius", radius, 1e-50..=1e100)?,
        };
        if norm(least) <= radius {
            return Ok(least);
        }
        // Regula falsi on logarithms, halving an end that stays put (the Illinois rule).
        let excess = |place: f64| (place, (norm(place.exp()) / radius).ln());
        let (mut old, mut new) = (excess(least.max(1e-60).ln()), excess(enough(radius).ln()));
        for _ in 0..200 {
            if new.1.abs() < 1e-9 || (new.0 - old.0).abs() < 1e-9 {
                break;
            }
            let guess = (old.0 * new.1 - new.0 * old.1) / (new.1 - old.1);
            let next = excess(if guess.is_finite() { guess } else { old.0.midpoint(new.0) });
            (old, new) = (if next.1 * new.1 < 0.0 { new } else { (old.0, old.1 / 2.0) }, next);
        }
        Ok(new.0.exp())
    }
}
