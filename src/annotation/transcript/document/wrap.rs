//! One speaker's words, cut into cues that fit and wrapped into lines.

use super::script::Said;
use crate::annotation::Span;
use crate::annotation::text::printable;
use crate::annotation::transcript::words::{ends_clause, ends_sentence};
use unicode_linebreak::linebreaks;
use unicode_width::UnicodeWidthChar;

/// In bytes: three Chinese letters and a mark. More than that is a phrase, which may be broken.
const LONGEST_WORD: usize = 12;

/// What a cue must fit.
pub struct Frame {
    pub width: usize,
    pub count: usize,
    /// The columns that a name takes of the first line.
    pub indent: usize,
    pub columns: fn(&str) -> usize,
}

/// Text that is never broken, with the space after it.
struct Piece {
    text: String,
    span: Span,
    /// Without that space, and with it.
    columns: [usize; 2],
}

impl Frame {
    /// The times and the lines of each cue. A word that is wider than a line has one to itself.
    pub fn cut(&self, run: &[Said]) -> Vec<(Span, Vec<String>)> {
        let pieces = self.pieces(run);
        let (mut cues, mut rest, mut left) = (Vec::new(), &pieces[..], columns(&pieces));
        while !rest.is_empty() {
            let most = self.breaks(rest, self.width).last().map_or(1, |&end| end.max(1));
            let own = rest
                .split_off(..if most < rest.len() { best_end(&rest[..most], left) } else { most })
                .unwrap_or_default();
            left -= columns(own);
            cues.push((own[0].span.start..own[own.len() - 1].span.end, self.lines(own)));
        }
        cues
    }

    /// Where each line of one cue ends, if they are filled up to `width`.
    fn breaks(&self, pieces: &[Piece], width: usize) -> Vec<usize> {
        let (mut ends, mut end) = (Vec::new(), 0);
        while ends.len() < self.count && end < pieces.len() {
            let mut used = if ends.is_empty() { self.indent } else { 0 };
            let least = usize::from(used == 0 || self.count == 1);
            let fits = |piece: &&Piece| {
                used += piece.columns[1];
                used - piece.columns[1] + piece.columns[0] <= width
            };
            end += pieces[end..].iter().take_while(fits).count().max(least);
            ends.push(end);
        }
        ends
    }

    /// As few as can be, and as even.
    fn lines(&self, pieces: &[Piece]) -> Vec<String> {
        let full = self.breaks(pieces, self.width);
        let widest = pieces.iter().map(|piece| piece.columns[0]).fold(self.indent + pieces[0].columns[0], usize::max);
        let narrower = (widest..self.width).filter(|_| full.len() > 1).map(|width| self.breaks(pieces, width));
        let even = { narrower }.find(|ends| ends.len() == full.len() && ends.last() == full.last());
        let mut start = 0;
        let line = |end: usize| {
            String::from_iter(pieces[std::mem::replace(&mut start, end)..end].iter().map(|own| &*own.text))
        };
        even.unwrap_or(full).into_iter().map(line).map(|line| line.trim_end().to_owned()).collect()
    }

    /// Unicode also allows a break after a hyphen or a slash, but a reader would then see two words.
    fn pieces(&self, run: &[Said]) -> Vec<Piece> {
        let (mut text, mut words) = (String::new(), Vec::new());
        for Said { word, .. } in run {
            let own = printable(&word.text);
            text += if own.starts_with(' ') && !text.is_empty() && !text.ends_with(' ') { " " } else { "" };
            let start = text.len();
            text += &Vec::from_iter(own.split_ascii_whitespace()).join(" ");
            words.push((start..text.len(), &word.span));
            text += if own.ends_with(' ') && text.len() > start { " " } else { "" };
        }
        // Inside a word, as in a Chinese sentence without times, each byte takes as long.
        let time = |word: usize, byte: usize| {
            let (bytes, span) = &words[word.min(words.len() - 1)];
            let share = byte.saturating_sub(bytes.start) as f64 / bytes.len().max(1) as f64;
            if byte >= bytes.end { span.end } else { span.start + span.end.saturating_sub(span.start).mul_f64(share) }
        };
        let is_wide = |letter: Option<char>| {
            letter.is_some_and(|own| own.width() == Some(2) && own < '\u{1f000}' && !is_hangul(own))
        };
        let is_in_word = |at: usize| {
            let word = words.get(words.partition_point(|word| word.0.end <= at));
            word.is_some_and(|(bytes, _)| bytes.start < at && bytes.len() <= LONGEST_WORD)
        };
        let is_between_wide = |at: usize| {
            (is_wide(text[..at].chars().next_back()) || is_wide(text[at..].chars().next())) && !is_in_word(at)
        };
        let is_break = |&at: &usize| at == text.len() || text[..at].ends_with(' ') || is_between_wide(at);
        let mut start = 0;
        let piece = |end: usize| {
            let (first, own) = (start, &text[std::mem::replace(&mut start, end)..end]);
            let last = first + own.trim_end().len();
            let span = time(words.partition_point(|word| word.0.end <= first), first)
                ..time(words.partition_point(|word| word.0.end < last), last);
            Piece { text: own.to_owned(), span, columns: [own.trim_end(), own].map(self.columns) }
        };
        linebreaks(&text).map(|(at, _)| at).filter(is_break).map(piece).collect()
    }
}

/// Korean has spaces between its words.
fn is_hangul(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}

fn columns(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.columns[1]).sum()
}

/// How many of the pieces that `fit` make the cue: up to a sentence's end, or else a clause's, or else an even share of
/// the columns that are `left`.
fn best_end(fit: &[Piece], left: usize) -> usize {
    let room = columns(fit).max(1);
    let used = fit.iter().scan(0, |sum, piece| Some(*sum + piece.columns[1]).inspect(|now| *sum = *now));
    let used: Vec<usize> = used.collect();
    let last =
        |ends: fn(&str) -> bool, least: usize| (0..fit.len()).rfind(|&at| used[at] >= least && ends(&fit[at].text));
    let even = || used.partition_point(|&sum| sum < left / left.div_ceil(room).max(1)).min(fit.len() - 1);
    1 + last(ends_sentence, room / 5).or_else(|| last(ends_clause, room / 3)).unwrap_or_else(even)
}
