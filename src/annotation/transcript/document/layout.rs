//! The choices within a format.

use crate::annotation::{Media, TranscriptFormat};
use crate::{Error, Result, check_setting};

/// How a transcript is written, beside its format. Start from the default.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// In CSV and the podcast format, an entry for each word.
    pub per_word: bool,
    /// The most columns in a line of subtitles. It is 42 if only the count is given.
    pub max_line_width: Option<usize>,
    /// The most lines in a cue. It is 2 if only the width is given.
    pub max_line_count: Option<usize>,
    /// In WebVTT, a colour for each speaker.
    pub colours: bool,
    /// The recording's, for the rows of CSV.
    pub id: String,
    /// Of a Word file.
    pub title: String,
    /// What EAF links to.
    pub media: Option<Media>,
}

impl Layout {
    /// Checks that it suits a format.
    ///
    /// # Errors
    /// [`Error::Setting`] if a limit is out of range, or the format has no use for a choice.
    pub fn check(&self, format: TranscriptFormat) -> Result<()> {
        use TranscriptFormat::{Csv, Podcast, Srt, Vtt};
        self.max_line_width.map(|width| check_setting("max_line_width", width, 1..=10_000)).transpose()?;
        self.max_line_count.map(|count| check_setting("max_line_count", count, 1..=100)).transpose()?;
        let uses: [(_, _, &[_]); 4] = [
            ("per_word", self.per_word, &[Csv, Podcast]),
            ("max_line_width", self.max_line_width.is_some(), &[Srt, Vtt]),
            ("max_line_count", self.max_line_count.is_some(), &[Srt, Vtt]),
            ("colours", self.colours, &[Vtt]),
        ];
        uses.iter().find(|(_, is_given, suited)| *is_given && !suited.contains(&format)).map_or(
            Ok(()),
            |(name, _, suited)| {
                let suited = Vec::from_iter(suited.iter().map(|own| own.name())).join(" or ");
                Err(Error::setting(
                    name,
                    0.0,
                    format!("has no use in {}", format.name()),
                    format!("drop it, or write {suited}"),
                ))
            },
        )
    }

    /// The most columns and lines of a cue, if either is limited.
    pub(super) fn limits(&self) -> Option<(usize, usize)> {
        let (width, count) = (self.max_line_width, self.max_line_count);
        width.or(count).map(|_| (width.unwrap_or(42), count.unwrap_or(2)))
    }

    /// Whether even a transcript in its own format is written anew.
    pub(crate) fn rewrites(&self) -> bool {
        self.colours || self.limits().is_some()
    }
}
