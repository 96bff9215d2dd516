//! Puts speakers on a transcript: in its own format with all else kept, or written anew in another.

mod align;
mod anew;
mod format;
mod prefix;
mod reading;
mod roster;
mod subtitles;
mod voices;
mod whisper;
mod words;

pub use anew::Utterance;
pub use format::TranscriptFormat;

use super::Timeline;
use super::formats::cues::{cues, is_vtt};
use super::formats::textgrid;
use super::text::{Decoded, decode};
use crate::{Result, Warning};
use reading::Reading;
use roster::Roster;
use std::path::Path;
use words::Word;

const MOST_MEBIBYTES: u32 = 128;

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

    /// The text in its own format, with each cue given to the speaker who overlaps it most, or else to the nearest.
    /// Where words have times, a segment is split at a change of speaker, by preference where a sentence ends or at a
    /// pause. Speakers that it names already are replaced, and a cue whose times cannot be read stays as it is.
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
    pub fn label_with(&self, timeline: &Timeline, warn: impl FnMut(Warning)) -> Result<String> {
        self.label_as(self.format(), timeline, warn)
    }

    /// The same in any format. In another than its own, only the words and their times are kept, and a cue that
    /// clearly spans two people is split even if its words have no times.
    ///
    /// ```
    /// use std::time::Duration;
    /// use whospoke::annotation::{Timeline, Transcript, TranscriptFormat};
    ///
    /// let at = Duration::from_secs;
    /// let turns = Timeline::from_turns([(at(0)..at(3), "Ann"), (at(3)..at(5), "Bo")])?;
    /// let transcript = Transcript::new("1\n00:00:01,000 --> 00:00:05,000\nAre you ready? Yes, I am.\n");
    /// let text = transcript.label_as(TranscriptFormat::Text, &turns, |_warning| {})?;
    /// assert_eq!(text, "[00:00:01] Ann: Are you ready?\n\n[00:00:03] Bo: Yes, I am.\n");
    /// # Ok::<(), whospoke::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Transcript::label`]. A cue whose times cannot be read is an error too, since its words would be lost.
    pub fn label_as(&self, format: TranscriptFormat, timeline: &Timeline, warn: impl FnMut(Warning)) -> Result<String> {
        let (mut roster, is_anew) = (Roster::new(timeline), format != self.format());
        let words = self.words(timeline, &roster, is_anew, warn)?;
        let speakers = align::speakers(&words, &roster)?;
        if is_anew {
            return Ok(anew::write(&words, &speakers, format));
        }
        let timed = words.into_iter().zip(speakers).filter(|(word, _)| word.is_timed);
        let decided: Vec<_> = timed.map(|(word, speaker)| (word.span, speaker.to_owned())).collect();
        roster.decide(decided.into_iter());
        let text = self.in_own_format(&roster, &mut Reading::default())?;
        Ok(if self.has_mark { format!("\u{feff}{text}") } else { text })
    }

    /// Its cues, each with one speaker, as [`Transcript::label_as`] would write them anew.
    ///
    /// # Errors
    /// The same.
    pub fn utterances(&self, timeline: &Timeline, warn: impl FnMut(Warning)) -> Result<Vec<Utterance>> {
        let roster = Roster::new(timeline);
        let words = self.words(timeline, &roster, true, warn)?;
        Ok(anew::cues(&words, &align::speakers(&words, &roster)?))
    }

    /// They are found by labelling it by time alone, so that each format has one reader.
    fn words(
        &self,
        turns: &Timeline,
        roster: &Roster,
        needs_all: bool,
        warn: impl FnMut(Warning),
    ) -> Result<Vec<Word>> {
        if needs_all && self.format() != TranscriptFormat::Json {
            cues(&self.text, is_vtt(&self.text)).into_iter().try_for_each(|cue| cue.map(drop))?;
        }
        let mut reading = Reading::default();
        self.in_own_format(roster, &mut reading)?;
        let words = words::words(&reading.passages, &turns.speech());
        let broken = "some bytes are not UTF-8, as when a letter is cut in two, and became \u{fffd}";
        self.has_broken_letters
            .then(|| Warning::content(broken))
            .into_iter()
            .chain(reading.warnings(turns))
            .for_each(warn);
        Ok(words)
    }

    fn in_own_format(&self, roster: &Roster, reading: &mut Reading) -> Result<String> {
        match self.format() {
            TranscriptFormat::Json => whisper::label(&self.text, roster, reading),
            format => subtitles::label(&self.text, format, roster, reading),
        }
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
            if let Ok(plain) = transcript.label_as(TranscriptFormat::Text, &turns, drop) {
                prop_assert!(plain.lines().all(|line| line.is_empty() || line.starts_with("[")), "{}", plain);
            }
            if let Ok(labelled) = transcript.label(&turns) {
                prop_assert!(labelled.matches('你').count() >= text.matches('你').count(), "{} from {}", labelled, text);
                prop_assert!(Transcript::new(&labelled).label(&turns).is_ok(), "{}", labelled);
            }
        }
    }
}
