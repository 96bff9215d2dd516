//! The linear support vector machine.

use super::{Regulariser, check_data, check_rows};
use crate::numeric::linalg::inverse;
use crate::selection::{EmpiricalRisk, Learner, Measure};
use crate::{Error, Result};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, concatenate};

/// The solver stops at this duality gap, and fails if it cannot get under [`Svm::DUALITY_GAP`].
const AIMED_GAP: f64 = 1e-10;
const MOST_STEPS: usize = 100;
const LEAST_PENALTY: f64 = 1e-8;

/// Labelled points, ready to be separated by minimising (λ/2)·‖w‖² + the mean of max(0, 1 − y·w·(1, x)).
///
/// The bias is the first weight, and is penalised like the others. A fit costs O(rows · columns²).
#[derive(Debug, Clone)]
pub struct Svm {
    /// y·(1, x) for each point.
    signed: Array2<f64>,
}

/// A separating plane.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SvmFit {
    /// The bias, then a weight for each column.
    pub weights: Vec<f64>,
    /// The λ that gives this plane.
    pub penalty: f64,
    /// The penalised objective.
    pub objective: f64,
    /// The objective is at most this far above its minimum.
    pub duality_gap: f64,
}

impl SvmFit {
    /// w·(1, x): above 0 for the class `true`, and ±1 on the margin.
    pub fn decision(&self, point: &[f64]) -> f64 {
        self.weights[0] + self.weights[1..].iter().zip(point).map(|(weight, x)| weight * x).sum::<f64>()
    }

    /// ‖w‖, the smallest radius that allows this plane.
    pub fn norm(&self) -> f64 {
        self.weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt()
    }
}

impl Svm {
    /// No fit has a larger duality gap.
    pub const DUALITY_GAP: f64 = 1e-6;

    /// # Errors
    /// If there are no points, a number is not finite, or there is not one label for each point.
    pub fn new(points: ArrayView2<f64>, labels: &[bool]) -> Result<Self> {
        check_data(points).and(check_rows(points.nrows(), labels.len()))?;
        let signs = Array2::from_shape_fn((labels.len(), 1), |(row, _)| if labels[row] { 1.0 } else { -1.0 });
        Ok(Self { signed: concatenate![Axis(1), signs, &points * &signs] })
    }

    /// A radius that never binds gives the solution for λ = 10⁻⁸, which is also the least penalty.
    ///
    /// # Errors
    /// If the regulariser is out of range, or the columns' scales keep the solver from its gap.
    pub fn fit(&self, regulariser: Regulariser) -> Result<SvmFit> {
        let stalled = |gap: f64| {
            Error::invalid(
                format!("the SVM stalled at a duality gap of {gap:.1e}"),
                "standardise the columns, or raise the penalty",
            )
        };
        let fit = self.solve(regulariser)?;
        if fit.duality_gap <= Self::DUALITY_GAP { Ok(fit) } else { Err(stalled(fit.duality_gap)) }
    }

    /// For validation, with the 0-1 loss.
    pub fn learner(&self, regulariser: Regulariser) -> impl Learner<Fitted = SvmFit> {
        Separating { svm: self, regulariser }
    }

    /// The training risk of the best plane within `radius`, for structural risk minimisation.
    ///
    /// The loss is the hinge cut off at 1, which is never under the 0-1 loss. `reach` is √E‖(1, x)‖², or a bound on it,
    /// and must be known without the data. Then ℜ = radius · reach / √N.
    ///
    /// # Errors
    /// As for [`Svm::fit`].
    pub fn empirical_risk(&self, radius: f64, reach: f64) -> Result<EmpiricalRisk> {
        let margins = self.signed.dot(&ArrayView1::from(&self.fit(Regulariser::Radius(radius))?.weights));
        let (risk, n) = (margins.mapv(|margin| (1.0 - margin).clamp(0.0, 1.0)).sum(), margins.len());
        Ok(EmpiricalRisk::new(risk / n as f64, 1.0, radius * reach / (n as f64).sqrt(), n))
    }

    /// A primal-dual interior-point method. Unlike coordinate descent, it is as quick for a small penalty as for a large.
    ///
    /// With Z the signed points, it solves λN·w = Zᵀa and Z·w + hinge − surplus = 1 for multipliers a in (0, 1), while
    /// a·surplus and (1 − a)·hinge go to 0.
    ///
    /// Under a radius, each step takes the λ with which it would end on the ball, as in a trust-region method. One run
    /// then finds both λ and w.
    fn solve(&self, regulariser: Regulariser) -> Result<SvmFit> {
        let (z, (n, d)) = (&self.signed, self.signed.dim());
        let mut penalty = regulariser.penalty(LEAST_PENALTY, |_| 1.0, |_| 0.0)?;
        let (mut w, mut a) = (Array1::<f64>::zeros(d), Array1::from_elem(n, 0.5));
        let (mut room, mut surplus, mut hinge) = (a.clone(), Array1::<f64>::ones(n), Array1::from_elem(n, 2.0));
        let mut best = SvmFit { weights: w.to_vec(), penalty, objective: 1.0, duality_gap: f64::INFINITY };
        let mut least_gap = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let (margins, pull) = (z.dot(&w), a.dot(z));
            let objective = penalty / 2.0 * w.dot(&w) + margins.mapv(|margin| (1.0 - margin).max(0.0)).sum() / n as f64;
            let duality_gap = objective - (a.sum() - pull.dot(&pull) / (2.0 * penalty * n as f64)) / n as f64;
            // A penalty that stands for a radius is right only once w is on the ball.
            let gap = match regulariser {
                Regulariser::Radius(radius) if penalty > LEAST_PENALTY => {
                    duality_gap + penalty.max(radius.powi(-2)) * (radius.powi(2) - w.dot(&w)).abs() / 2.0
                }
                _ => duality_gap,
            };
            if gap < least_gap {
                (best, least_gap) = (SvmFit { weights: w.to_vec(), penalty, objective, duality_gap }, gap);
            }
            let aim = 0.1 * (a.dot(&surplus) + room.dot(&hinge)) / (2 * n) as f64;
            if least_gap < AIMED_GAP * penalty.min(1.0) || aim < 1e-17 {
                break;
            }
            // Newton's step, with all but the weights eliminated.
            let ease = (&surplus / &a + &hinge / &room).recip();
            let wanted = 1.0 - margins + aim / &a - aim / &room;
            let curvature = z.t().dot(&(z * &ease.view().insert_axis(Axis(1))));
            let slope = (&ease * &wanted).dot(z) + pull;
            let step = |penalty: f64| {
                let ridge = penalty * n as f64;
                Some(inverse((&curvature + Array2::<f64>::eye(d) * ridge).view())?.dot(&(&slope - &w * ridge)))
            };
            let length = |vector: Array1<f64>| vector.dot(&vector).sqrt();
            let enough = |radius: f64| length(curvature.dot(&w) + &slope) / radius / n as f64;
            let reach = |penalty: f64| step(penalty).map_or(f64::INFINITY, |dw| length(dw + &w));
            penalty = regulariser.penalty(LEAST_PENALTY, enough, reach)?;
            let Some(dw) = step(penalty) else { break };
            let da = ease * (wanted - z.dot(&dw));
            let (d_surplus, d_hinge) = ((aim - &surplus * &da) / &a - &surplus, (aim + &hinge * &da) / &room - &hinge);
            let mut moves = [(&mut room, -&da), (&mut a, da), (&mut surplus, d_surplus), (&mut hinge, d_hinge)];
            let strain = moves.iter().map(|(value, change)| {
                Zip::from(&**value).and(change).fold(0.0, |most: f64, value, change| most.max(-change / value))
            });
            let length = (0.99 / strain.fold(0.0, f64::max)).min(1.0);
            moves.iter_mut().for_each(|(value, change)| value.scaled_add(length, change));
            w.scaled_add(length, &dw);
        }
        Ok(best)
    }
}

struct Separating<'a> {
    svm: &'a Svm,
    regulariser: Regulariser,
}

impl Learner for Separating<'_> {
    type Fitted = SvmFit;

    fn observations(&self) -> usize {
        self.svm.signed.nrows()
    }

    fn fit(&self, rows: &[usize]) -> Option<SvmFit> {
        Svm { signed: self.svm.signed.select(Axis(0), rows) }.fit(self.regulariser).ok()
    }

    fn measure(&self, fitted: &SvmFit, row: usize, measure: Measure) -> Option<f64> {
        (measure == Measure::Loss)
            .then(|| f64::from(self.svm.signed.row(row).dot(&ArrayView1::from(&fitted.weights)) <= 0.0))
    }
}
