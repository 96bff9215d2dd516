//! Puts speakers on a transcript, and keeps all else in it.

mod doubts;
mod prefix;
mod roster;
mod subtitles;
mod voices;
mod whisper;

use super::Timeline;
use super::formats::{cues::is_vtt, textgrid};
use super::text::{Decoded, decode};
use crate::Result;
use doubts::Doubts;
use roster::Roster;
use std::path::Path;

const MOST_MEBIBYTES: u32 = 128;

/// The form of a [`Transcript`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TranscriptFormat {
    /// SubRip. A cue gets `Name: ` before its text.
    Srt,
    /// WebVTT. A cue gets a voice tag.
    Vtt,
    /// The JSON of openai-whisper, whisper.cpp, WhisperX or Transformers. Segments and words get a `speaker`.
    Json,
}

/// Words with times, from a speech recogniser or a subtitle editor.
///
/// ```
/// use std::time::Duration;
/// use whospoke::annotation::{Timeline, Transcript};
///
/// let turns = Timeline::from_turns([(Duration::ZERO..Duration::from_secs(5), "Ann")])?;
/// let transcript = Transcript::new("1\n00:00:01,000 --> 00:00:03,000\nGood morning.\n");
/// assert_eq!(transcript.label(&turns)?, "1\n00:00:01,000 --> 00:00:03,000\nAnn: Good morning.\n");
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Transcript {
    text: String,
    has_mark: bool,
    has_broken_letters: bool,
}

impl Transcript {
    /// Takes the text of a file. It is checked when it is labelled.
    pub fn new(text: &str) -> Self {
        let unmarked = text.strip_prefix('\u{feff}');
        Self { text: unmarked.unwrap_or(text).to_owned(), has_mark: unmarked.is_some(), has_broken_letters: false }
    }

    /// Reads a file, or standard input for `-`. A letter that the recogniser cut in two becomes U+FFFD.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if it cannot be read, is over 128 MiB, or is not Unicode text.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let decoded = decode(path, MOST_MEBIBYTES).and_then(Decoded::legible).map_err(|error| error.in_file(path))?;
        Ok(Self { has_broken_letters: decoded.is_lossy(), text: decoded.text, has_mark: decoded.has_mark })
    }

    /// The format, by the content.
    pub fn format(&self) -> TranscriptFormat {
        if self.text.trim_start().starts_with(['{', '[']) {
            TranscriptFormat::Json
        } else if is_vtt(&self.text) {
            TranscriptFormat::Vtt
        } else {
            TranscriptFormat::Srt
        }
    }

    /// Whether it has cues, segments or TextGrid intervals with words in them. A file of turns has only names.
    pub fn has_words(&self) -> bool {
        if let Ok(intervals) = textgrid::intervals(&self.text) {
            return intervals.iter().any(|((_, name), text)| text != name && text != "_");
        }
        match self.format() {
            TranscriptFormat::Json => whisper::has_words(&self.text),
            format => subtitles::has_words(&self.text, format),
        }
    }

    /// The text in its own format, with each cue or word given to the speaker who overlaps it most, or else to the
    /// nearest. Where words have times, a segment is split at a change of speaker. Speakers that it names already
    /// are replaced, and a cue whose times cannot be read stays as it is.
    ///
    /// # Errors
    /// [`Error::Line`](crate::Error::Line) if no cue's times can be read, [`Error::NoTurns`](crate::Error::NoTurns)
    /// for an empty timeline, and [`Error::Unusable`](crate::Error::Unusable) for text that is no transcript.
    pub fn label(&self, timeline: &Timeline) -> Result<String> {
        self.label_with(timeline, |_| {})
    }

    /// The same, and tells `warn` what was wrong but did not stop the work, such as times far from all turns.
    ///
    /// # Errors
    /// As for [`Transcript::label`].
    pub fn label_with(&self, timeline: &Timeline, warn: impl FnMut(String)) -> Result<String> {
        let (roster, mut doubts) = (Roster::new(timeline), Doubts::default());
        let text = match self.format() {
            TranscriptFormat::Json => whisper::label(&self.text, &roster, &mut doubts)?,
            format => subtitles::label(&self.text, format, &roster, &mut doubts)?,
        };
        let broken = "some bytes are not UTF-8, as when a letter is cut in two, and became \u{fffd}";
        self.has_broken_letters.then(|| broken.into()).into_iter().chain(doubts.warnings(timeline)).for_each(warn);
        Ok(if self.has_mark { format!("\u{feff}{text}") } else { text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, timeline};
    use proptest::prelude::*;

    const SAMPLES: [&str; 4] = [
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}[S1]: é\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\nCy: 你\r\n",
        "WEBVTT\n\nNOTE é\n\n00:01.000 --> 00:04.000\n<v.a Cy><i>é <00:02.500><c.b>你</c></i></v>\n",
        r#"{"segments":[{"id":0,"start":1,"end":4,"text":"É, 你\u00e9"},[]],"words":[{"word":"É","start":1,"end":2},{"word":"你","start":3}]}"#,
        r#"[{"offsets":{"from":0,"to":4000},"p":NaN,"text":" é 你","tokens":[{"text":" é","start":1},{"text":"你","start":3,"end":4}]}]"#,
    ];
    const DAMAGE: [&str; 16] =
        ["", "\"", "\n", "-", "<", ">", "é", "\\", "\\ud800", "9999999", "null", ":", ",", "[", "1e308", "</i>"];

    proptest! {
        #![proptest_config(seeded(3000))]
        #[test]
        fn a_damaged_transcript_is_refused_or_keeps_its_letters(sample in 0..4usize, edits in prop::collection::vec((0..999usize, 0..4usize, 0..16usize), 1..4)) {
            let mut text: Vec<char> = SAMPLES[sample].chars().collect();
            for (at, length, word) in edits {
                let at = at % text.len();
                text.splice(at..text.len().min(at + length), DAMAGE[word].chars());
            }
            let (text, turns) = (String::from_iter(text), timeline(&[(0.0, 2.0, "Ann"), (2.0, 9.0, "Bo")]));
            let transcript = Transcript::new(&text);
            transcript.has_words();
            if let Ok(labelled) = transcript.label(&turns) {
                prop_assert!(labelled.matches('你').count() >= text.matches('你').count(), "{} from {}", labelled, text);
                prop_assert!(Transcript::new(&labelled).label(&turns).is_ok(), "{}", labelled);
            }
        }
    }
}
