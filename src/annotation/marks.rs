//! What a reference says about its scoring beside its turns, read as NIST's md-eval reads it.

use super::Span;
use super::span::inside;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Marks {
    /// `NOSCORE`
    pub unscored: Vec<Span>,
    /// `NON-LEX`
    pub noises: Vec<Span>,
    /// `LEXEME`
    pub words: Vec<Span>,
    /// `SEGMENT`, and the other records that only show how far the annotation reaches.
    pub annotated: Vec<Span>,
}

impl Marks {
    /// Takes regions that are in order and apart.
    pub fn within(&self, regions: &[Span]) -> Self {
        let crop = |spans: &[Span]| spans.iter().flat_map(|span| inside(span.clone(), regions)).collect();
        let Self { unscored, noises, words, annotated } = self;
        Self { unscored: crop(unscored), noises: crop(noises), words: crop(words), annotated: crop(annotated) }
    }
}
