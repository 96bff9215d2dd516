//! Speakers as Gaussians with full covariances, merged by ΔBIC.

use super::group::group;
use super::model::{Emissions, Segmentation};
use super::resegment::step;
use super::{Grid, Run, SpeakerModel, turns_of};
use crate::frontend::features::Rows;
use crate::models::moments::Moments;
use crate::numeric::simd::{Matrix, vectorised};
use crate::selection::{Cluster, Criterion, Fit, Likelihood};
use crate::speakers::change::{SIZE, frame_sums};
use rayon::prelude::*;

/// λ of the last merges, unless the user sets it, and that of the first pass as a fraction of it.
const PENALTY: f64 = 1.5;
const FIRST_PASS: f64 = 0.98;
/// A cluster never counts for more frames than this, in the first pass and in the last merges.
const FIRST_SATURATION: f64 = 1800.0;
const SATURATION: f64 = 1600.0;
/// Frames are not independent, so resegmentation scales their log likelihood.
const FRAME_WEIGHT: f64 = 0.092;
/// Frames of the recording's average that steady each speaker's Gaussian in resegmentation.
const STEADYING: f64 = 50.0;
const RESEGMENTATIONS: usize = 3;
/// Blocks in the longest segment. A longer one may hide a change that the detector missed.
const LONGEST_SEGMENT: usize = 20;
/// Fitted on simulated recordings.
const TEMPERATURE: f64 = 300.0;
const TRIANGLE: usize = SIZE * (SIZE + 1) / 2;

/// The row and the column of each sum in a triangle.
const PLACES: [[usize; 2]; TRIANGLE] = {
    let (mut places, mut index) = ([[0; 2]; TRIANGLE], 1);
    while index < TRIANGLE {
        let [row, column] = places[index - 1];
        places[index] = if column < row { [row, column + 1] } else { [row + 1, 0] };
        index += 1;
    }
    places
};

/// The sums of [`Moments`] for each block. They are symmetric, so these are the rows up to the diagonal.
pub struct GaussianBlocks(Vec<[f32; TRIANGLE]>);

impl GaussianBlocks {
    pub fn new(grid: &Grid, cepstra: Rows) -> Self {
        let triangle = |sums: [[f32; SIZE]; SIZE]| std::array::from_fn(|i| sums[PLACES[i][0]][PLACES[i][1]]);
        Self(grid.blocks.par_iter().map(|block| triangle(frame_sums(&cepstra(block.clone())))).collect())
    }
}

pub struct GaussianSpeakers<'a> {
    grid: &'a Grid,
    sums: &'a [[f32; TRIANGLE]],
    penalty: f64,
}

pub struct Speaker {
    moments: Moments,
    saturation: f64,
    /// The moments, weighted down to their effective number, and their fit.
    effective: Moments,
    fit: Option<Likelihood>,
}

impl Speaker {
    fn new(moments: Moments, saturation: f64) -> Self {
        let effective = moments.scaled(1.0 / (1.0 + moments.count() / saturation));
        Self { moments, saturation, fit: effective.clone().likelihood(), effective }
    }
}

impl Fit for Speaker {
    fn likelihood(&self) -> Option<Likelihood> {
        self.fit
    }
}

impl Cluster for Speaker {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.effective.plus(&other.effective, 1.0).likelihood()
    }

    fn absorb(&mut self, other: &Self) {
        *self = Self::new(self.moments.plus(&other.moments, 1.0), self.saturation);
    }
}

impl<'a> GaussianSpeakers<'a> {
    pub fn new(grid: &'a Grid, blocks: &'a GaussianBlocks, penalty: Option<f64>) -> Self {
        Self { grid, sums: &blocks.0, penalty: penalty.unwrap_or(PENALTY) }
    }

    fn moments(&self, turns: &[Run]) -> Moments {
        let (mut total, mut whole) = ([0.0; TRIANGLE], vec![0.0; SIZE * SIZE]);
        // Short stretches are summed in single precision.
        vectorised!(for stretch in turns.iter().flat_map(|turn| self.sums[turn.clone()].chunks(32)) {
            let mut own = [0.0; TRIANGLE];
            for sums in stretch {
                own.iter_mut().zip(sums).for_each(|(own, sum)| *own += sum);
            }
            total.iter_mut().zip(&own).for_each(|(total, &own)| *total += f64::from(own));
        });
        for (&[row, column], sum) in PLACES.iter().zip(total) {
            (whole[row * SIZE + column], whole[column * SIZE + row]) = (sum, sum);
        }
        Moments::from_doubles(whole)
    }

    /// From a block's sums to its log likelihood, under a Gaussian that is fitted to each speaker's turns.
    fn log_likelihoods(&self, turns: &[Vec<Run>]) -> Option<Matrix> {
        let average = self.moments(&[0..self.sums.len()]);
        let density = |turns: &Vec<Run>| self.moments(turns).plus(&average, STEADYING / average.count()).log_density();
        let densities: Vec<Vec<f64>> = turns.par_iter().map(density).collect::<Option<_>>()?;
        Some(Matrix::new(TRIANGLE, turns.len(), |sum, speaker| {
            let [row, column] = PLACES[sum];
            (FRAME_WEIGHT * densities[speaker][row * SIZE + column] * if row == column { 1.0 } else { 2.0 }) as f32
        }))
    }
}

impl SpeakerModel for GaussianSpeakers<'_> {
    type Speaker = Speaker;

    fn criterion(&self) -> Criterion {
        Criterion::WeightedBic(self.penalty)
    }

    fn temperature(&self) -> f64 {
        TEMPERATURE
    }

    fn speaker(&self, turns: &[Run]) -> Speaker {
        Speaker::new(self.moments(turns), SATURATION)
    }

    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        let (segments, criterion) =
            (self.grid.segments(cuts, LONGEST_SEGMENT), Criterion::WeightedBic(FIRST_PASS * self.penalty));
        let labels = group(&segments, criterion, |turns| Speaker::new(self.moments(turns), FIRST_SATURATION));
        vec![self.resegment(&labels).labels]
    }

    fn emissions(&self, speakers: &[Vec<Run>]) -> Option<Emissions<'_>> {
        let (matrix, count) = (self.log_likelihoods(speakers)?, speakers.len());
        Some(Box::new(move |blocks| {
            let mut table = vec![0.0; blocks.len() * count];
            matrix.apply(self.sums[blocks.start..].as_flattened(), TRIANGLE, &mut table);
            table
        }))
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        let mut found = Segmentation { labels: labels.to_vec(), score: f64::MIN };
        for _ in 0..RESEGMENTATIONS {
            let speakers = turns_of(&found.labels);
            let Some(emissions) = self.emissions(&speakers) else { break };
            let before = std::mem::replace(&mut found, step(self.grid, &speakers, &emissions));
            if before.labels == found.labels {
                break;
            }
        }
        found
    }
}
