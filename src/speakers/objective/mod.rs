//! The one score of who is who. It is a function of the partition alone: of blocks into clusters, and those into people.
//!
//! ```text
//! score = ln p(labels)                 the Markov chain of the blocks' clusters
//!       + ELBO(blocks | clusters)      each cluster's blocks scatter around its direction            bound.rs
//!       + ln p(directions | people)    each person's clusters scatter around their voice, exactly    people.rs
//!       + ln p(people)                 a cost for each person, and how they take turns               cost.rs
//! ```
//!
//! The third term is relative to directions that have nothing to do with each other, which is what the second assumes.
//! A merge of two people changes the last two terms, and is judged by that difference. A step of resegmentation is kept
//! only if it raises the score.

mod bound;
mod cost;
mod pair;
mod people;
mod statistics;

pub use bound::Scatter;
pub use cost::Cost;
pub use pair::{Plda, Speaker, log_bayes_factor};
pub use people::{Directions, Person, Spread};
pub use statistics::{DIMENSIONS, Statistics, Vector, add_scaled, dot, inner, unit};
