//! `whospoke demo`

use crate::cli::demo::polynomial::{self, Data};
use crate::cli::demo::{Demonstration, occam, points, svm};
use crate::cli::failure::Outcome;
use crate::cli::options::Plain;
use crate::cli::sink::print;
use crate::tasks::output::save;
use clap::{Args, Subcommand};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum Demo {
    /// See a polynomial overfit, and pick its degree by twelve criteria
    Polynomial(Polynomial),
    /// Pick the radius of a linear SVM by cross-validation and by a risk bound
    Svm {
        /// Points to draw, from 10 to 10000
        #[arg(long, value_name = "N", default_value_t = 400)]
        points: usize,
        #[command(flatten)]
        shared: Shared,
    },
    /// See the evidence favour a line, a parabola and a cubic in turn
    Occam(Shared),
}

#[derive(Args)]
pub struct Shared {
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Plain,
    /// Also write SVG pictures into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    /// Replace pictures that we did not write, or that were edited since
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Polynomial {
    /// Points to draw from sin(2πx), from 2 to 100000
    #[arg(long, value_name = "N", default_value_t = 80)]
    points: usize,
    /// The standard deviation of their noise
    #[arg(long, value_name = "SD", default_value_t = 0.4)]
    noise: f64,
    /// Your own points in place of the sine: columns x and y, at most 100000 rows
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["points", "noise"])]
    data: Option<PathBuf>,
    /// The highest degree to try, at most 15
    #[arg(long, value_name = "M", default_value_t = 9)]
    max_degree: usize,
    /// The precision of the prior on the weights [default: by type-II maximum likelihood]
    #[arg(long)]
    alpha: Option<f64>,
    /// The precision of the noise [default: by type-II maximum likelihood]
    #[arg(long)]
    beta: Option<f64>,
    #[command(flatten)]
    shared: Shared,
}

impl Demo {
    pub fn run(self) -> Outcome {
        match self {
            Self::Polynomial(flags) => flags.shared.show(&flags.study()?),
            Self::Svm { points, shared } => shared.show(&svm::Study::new(points, shared.seed)?),
            Self::Occam(shared) => shared.show(&occam::Study::new(shared.seed)?),
        }
    }
}

impl Polynomial {
    fn study(&self) -> Outcome<polynomial::Study> {
        let Self { max_degree, alpha, beta, shared: Shared { seed, .. }, .. } = *self;
        let data = match &self.data {
            Some(path) => {
                points::read(path).and_then(|(x, y)| Data::own(&x, y)).map_err(|error| error.in_file(path))?
            }
            None => Data::sine(self.points, self.noise, seed)?,
        };
        Ok(polynomial::Study::new(data, &polynomial::Options { max_degree, alpha, beta, seed })?)
    }
}

impl Shared {
    fn show(&self, study: &impl Demonstration) -> Outcome {
        if let Some(folder) = &self.plot {
            study
                .figures()
                .iter()
                .try_for_each(|(name, figure)| save(&folder.join(format!("{name}.svg")), &figure.svg(), self.force))?;
        }
        Ok(print(&match self.format {
            Plain::Text => study.table(),
            Plain::Json => format!("{}\n", study.json()),
        })?)
    }
}
