//! The models that get selected. Each reports to [`crate::selection`] through [`Fit`](crate::selection::Fit).

pub(crate) mod gaussian;
pub(crate) mod hmm;
pub(crate) mod linear;
pub(crate) mod mixture;
pub(crate) mod shift;
