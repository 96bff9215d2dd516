//! The Gaussian with a full covariance, for any matrix.

use super::moments::{Moments, NormalInverseWishart};
use crate::numeric::linalg::inverse;
use crate::selection::{Cluster, Fit, Likelihood};
use crate::{Error, Result};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// The maximum-likelihood Gaussian of some points. As a [`Cluster`], it can be split-tested and agglomerated.
///
/// Its likelihood is undefined where the points do not span the space.
///
/// ```
/// use whospoke::models::Gaussian;
/// use whospoke::ndarray::Array2;
/// use whospoke::selection::{Cluster, Criterion};
///
/// let around = |centre: f64| Array2::from_shape_fn((50, 2), |(i, j)| centre + ((i * i + 7 * j) as f64).sin());
/// let (here, there) = (Gaussian::fit(around(0.0).view())?, Gaussian::fit(around(3.0).view())?);
/// assert!(here.split_gain(&there, Criterion::Bic) > Some(0.0));
/// assert!(here.split_gain(&here, Criterion::Bic) < Some(0.0));
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Gaussian {
    count: f64,
    mean: Array1<f64>,
    covariance: Array2<f64>,
    likelihood: Option<Likelihood>,
}

impl Gaussian {
    /// # Errors
    /// If there are no points, or a number is not finite.
    pub fn fit(points: ArrayView2<f64>) -> Result<Self> {
        super::check_data(points)?;
        let count = points.nrows() as f64;
        // Measured from the first point, a constant column has no rounding to pass for variance.
        let offsets = &points - &points.row(0);
        let centre = offsets.sum_axis(Axis(0)) / count;
        let centred = offsets - &centre;
        Ok(Self::new(count, centre + points.row(0), centred.t().dot(&centred) / count))
    }

    fn new(count: f64, mean: Array1<f64>, covariance: Array2<f64>) -> Self {
        // A column that the others explain to ten digits is dependent on them.
        let spanning = inverse(covariance.view())
            .is_some_and(|precision| (&precision.diag() * &covariance.diag()).iter().all(|&ratio| ratio < 1e10));
        let likelihood =
            Moments::of(count, Array1::zeros(mean.len()).view(), covariance.view()).likelihood().filter(|_| spanning);
        Self { count, mean, covariance, likelihood }
    }

    /// The mean of each column.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The covariance, divided by N and not by N − 1.
    pub fn covariance(&self) -> ArrayView2<'_, f64> {
        self.covariance.view()
    }

    /// The same points with the mean and the covariance integrated out, for the exact evidence.
    ///
    /// # Errors
    /// If the prior is not proper for this many columns.
    pub fn under(&self, prior: NormalInverseWishart) -> Result<impl Fit + use<>> {
        let least = self.mean.len() as f64 - 1.0;
        if prior.mean_strength > 0.0 && prior.covariance_strength > least {
            return Ok(prior.fit(Moments::of(self.count, self.mean(), self.covariance())));
        }
        Err(Error::invalid(
            "the prior is not proper",
            format!("give a mean strength above 0 and a covariance strength above {least}"),
        ))
    }

    fn joined(&self, other: &Self) -> Self {
        let count = self.count + other.count;
        let (share, apart) = (other.count / count, (&other.mean - &self.mean).insert_axis(Axis(1)));
        let covariance = &self.covariance * (1.0 - share)
            + &other.covariance * share
            + apart.dot(&apart.t()) * share * (1.0 - share);
        Self::new(count, &self.mean + &apart.column(0) * share, covariance)
    }
}

impl Fit for Gaussian {
    fn likelihood(&self) -> Option<Likelihood> {
        self.likelihood
    }
}

/// Both must have the same number of columns, or these panic.
impl Cluster for Gaussian {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.joined(other)
    }

    fn absorb(&mut self, other: &Self) {
        *self = self.joined(other);
    }
}
