//! `whospoke demo`

use super::failure::{Outcome, usage};
use super::options::Plain;
use super::sink::print;
use crate::demo::polynomial;
use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum Demo {
    /// Pick the degree of a polynomial for a noisy sine
    Polynomial(Polynomial),
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Polynomial {
    /// Points to draw from sin(2πx)
    #[arg(long, value_name = "N", default_value_t = 50)]
    points: usize,
    /// The standard deviation of their noise
    #[arg(long, value_name = "SD", default_value_t = 0.3)]
    noise: f64,
    /// The seed of the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The highest degree to try
    #[arg(long, value_name = "M", default_value_t = 9)]
    max_degree: usize,
    /// The precision of the prior on the weights [default: by type-II maximum likelihood]
    #[arg(long)]
    alpha: Option<f64>,
    /// The precision of the noise [default: by type-II maximum likelihood]
    #[arg(long)]
    beta: Option<f64>,
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Plain,
}

impl Demo {
    pub fn run(self) -> Outcome {
        let Self::Polynomial(flags) = self;
        let (x, y) = polynomial::noisy_sine(flags.points, flags.noise, flags.seed).map_err(usage)?;
        let study = polynomial::Study::new(&x, &y, flags.max_degree, flags.alpha, flags.beta).map_err(usage)?;
        print(&match flags.format {
            Plain::Text => study.table(),
            Plain::Json => format!("{}\n", study.json()),
        })
    }
}
