//! Puts speakers on a transcript: in its own format with all else kept, or written anew in another.

mod align;
mod captions;
mod document;
mod format;
mod json;
mod reading;
mod roster;
mod speakers;
mod subtitles;
mod voices;
mod words;

pub use document::{Layout, Spoken, Utterance};
pub use format::TranscriptFormat;
pub use speakers::Speakers;

use super::formats::cues::{cues, is_vtt};
use super::formats::textgrid;
use super::text::{Decoded, decode};
use super::{Span, Timeline};
use crate::{Error, Result, Warning};
use document::Said;
use reading::Reading;
use roster::Roster;
use speakers::Clock;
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

/// Words, and the number in the roster of each one's speaker.
struct Aligned {
    words: Vec<Word>,
    speakers: Vec<usize>,
    roster: Roster,
    /// From the words' times to the player's.
    clock: Clock,
}

impl Aligned {
    fn said(&mut self, all: &Speakers) -> Vec<Said<'_>> {
        let (words, Self { speakers, roster, clock, .. }) = (std::mem::take(&mut self.words), &*self);
        let said = |(word, &who): (Word, &usize)| {
            let (share, span) = (roster.share(who, &word.span), clock.played(&word.span));
            Said {
                confidence: share * all.confidence_in(&span),
                word: Word { span, ..word },
                speaker: roster.name(who),
            }
        };
        words.into_iter().zip(speakers).map(said).collect()
    }
}

impl Transcript {
    /// Takes the text of a file. It is checked when it is labelled.
    pub fn new(text: &str) -> Self {
        let unmarked = text.strip_prefix('\u{feff}');
        Self { text: unmarked.unwrap_or(text).to_owned(), has_mark: unmarked.is_some(), has_broken_letters: false }
    }

    /// Takes the bytes of a file, as [`Transcript::open`] would read them.
    ///
    /// # Errors
    /// If they are over 128 MiB, or are not Unicode text.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Decoded::new(bytes, MOST_MEBIBYTES).and_then(Self::decoded)
    }

    fn decoded(decoded: Decoded) -> Result<Self> {
        decoded.legible().map(|own| Self { has_broken_letters: own.is_lossy(), text: own.text, has_mark: own.has_mark })
    }

    /// Reads a file, or standard input for `-`. A letter that the recogniser cut in two becomes U+FFFD.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if it cannot be read, is over 128 MiB, or is not Unicode text.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        decode(path, MOST_MEBIBYTES).and_then(Self::decoded).map_err(|error| error.in_file(path))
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
            TranscriptFormat::Json => json::has_words(&self.text),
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
        let bytes = self.write(format, &timeline.clone().into(), &Layout::default(), warn)?;
        String::from_utf8(bytes)
            .map_err(|_| Error::setting("format", 0.0, "is no text", "get its bytes from `Transcript::write`"))
    }

    /// The bytes of a file, with all that is known of the speakers. Words that count samples are found to do so, and in
    /// another format they get the player's times.
    ///
    /// # Errors
    /// The same, and if the layout does not [suit](Layout::check) the format.
    pub fn write(
        &self,
        format: TranscriptFormat,
        speakers: &Speakers,
        layout: &Layout,
        warn: impl FnMut(Warning),
    ) -> Result<Vec<u8>> {
        layout.check(format)?;
        let is_anew = format != self.format() || layout.rewrites();
        let mut aligned = self.aligned(speakers, is_anew, warn)?;
        if is_anew {
            return document::write(aligned.said(speakers), speakers, format, layout);
        }
        let Aligned { words, speakers, mut roster, .. } = aligned;
        roster.decide(
            words.into_iter().zip(speakers).filter(|(word, _)| word.is_timed).map(|(word, who)| (word.span, who)),
        );
        let text = self.in_own_format(&roster, &mut Reading::default())?;
        Ok(if self.has_mark { format!("\u{feff}{text}") } else { text }.into_bytes())
    }

    /// Its cues, each with one speaker, as [`Transcript::label_as`] would write them anew.
    ///
    /// # Errors
    /// The same.
    pub fn utterances(&self, timeline: &Timeline, warn: impl FnMut(Warning)) -> Result<Vec<Utterance>> {
        let speakers = &timeline.clone().into();
        let mut aligned = self.aligned(speakers, true, warn)?;
        Ok(document::cues(&aligned.said(speakers)).into_iter().map(document::utterance).collect())
    }

    /// Each of its words with its speaker. [`Transcript::write_words`] takes them back.
    ///
    /// # Errors
    /// The same.
    pub fn words(&self, speakers: &Speakers, warn: impl FnMut(Warning)) -> Result<Vec<Spoken>> {
        let mut aligned = self.aligned(speakers, true, warn)?;
        let spoken = |(Said { word, speaker, .. }, left): (&Said, usize)| Spoken {
            text: word.text.clone(),
            span: word.span.clone(),
            speaker: (*speaker).into(),
            ends_cue: left == 0,
        };
        Ok(document::cues(&aligned.said(speakers))
            .into_iter()
            .flat_map(|cue| cue.iter().zip((0..cue.len()).rev()))
            .map(spoken)
            .collect())
    }

    /// The bytes of a file for words whose speakers are settled. The turns give the talk times and the confidence.
    ///
    /// # Errors
    /// If the layout does not [suit](Layout::check) the format.
    pub fn write_words(
        words: &[Spoken],
        format: TranscriptFormat,
        speakers: &Speakers,
        layout: &Layout,
    ) -> Result<Vec<u8>> {
        layout.check(format)?;
        let roster = Roster::new(&speakers.timeline);
        let mut said = Vec::new();
        for Spoken { text, span, speaker, ends_cue } in words.iter().filter(|word| !word.text.trim().is_empty()) {
            let span = span.start..span.end.max(span.start);
            let confidence =
                roster.number(speaker).map_or(0.0, |who| roster.share(who, &span) * speakers.confidence_in(&span));
            said.push(Said {
                word: Word { text: text.clone(), span, is_timed: true, ends_passage: *ends_cue },
                speaker,
                confidence,
            });
        }
        document::write(said, speakers, format, layout)
    }

    /// Whether anything in it has a speaker, even one that a program made up.
    #[cfg(feature = "tasks")]
    pub(crate) fn has_speakers(&self) -> bool {
        use super::formats::{prefix::named, vtt::voices};
        let is_named = |words: &str| named(words).is_some() || !voices(words).is_empty();
        match self.format() {
            TranscriptFormat::Json => self
                .text
                .split("\"speaker\"")
                .skip(1)
                .any(|rest| !rest.trim_start_matches([' ', ':']).starts_with("null")),
            _ => cues(&self.text, is_vtt(&self.text)).into_iter().flatten().any(|cue| is_named(&self.text[cue.words])),
        }
    }

    /// Whether it names people whom the timeline lacks, and who would be lost in labelling it.
    #[cfg(feature = "tasks")]
    pub(crate) fn has_other_names(&self, timeline: &Timeline) -> Result<bool> {
        let roster = Roster::new(timeline);
        Ok(self.read(&roster, Vec::new())?.names.iter().any(|name| roster.known(name).is_none()))
    }

    /// If it `is_anew`, every cue must be read.
    fn aligned(&self, speakers: &Speakers, is_anew: bool, warn: impl FnMut(Warning)) -> Result<Aligned> {
        if is_anew && self.format() != TranscriptFormat::Json {
            cues(&self.text, is_vtt(&self.text)).into_iter().try_for_each(|cue| cue.map(drop))?;
        }
        let evenly = self.read(&Roster::new(&speakers.timeline), Vec::new())?;
        let counted = speakers.on_counted_clock(&evenly.words);
        let is_guess = counted.is_some() && speakers.gaps.is_none();
        let (turns, clock) = counted.unwrap_or_else(|| (speakers.timeline.clone(), Clock::default()));
        let (roster, is_timed) = (Roster::new(&turns), evenly.words.iter().all(|word| word.is_timed));
        let kept = Some(evenly).filter(|_| is_timed);
        let reading = kept.map_or_else(|| self.read(&roster, turns.speech()), Ok)?;
        let broken = "some bytes are not UTF-8, as when a letter is cut in two, and became \u{fffd}";
        let late =
            "its words start before the turns, and fit them when the sound is taken to start late, as in a video";
        let doubts = [(self.has_broken_letters, broken), (is_guess, late)].into_iter().filter(|own| own.0);
        doubts.map(|own| Warning::content(own.1)).chain(reading.warnings(&turns)).for_each(warn);
        let speakers = align::speakers(&reading.words, &roster, speakers.are_exact)?;
        Ok(Aligned { words: reading.words, speakers, roster, clock })
    }

    /// The words are found by labelling it by time alone, so that each format has one reader.
    fn read(&self, roster: &Roster, speech: Vec<Span>) -> Result<Reading> {
        let mut reading = Reading::of_words(speech);
        self.in_own_format(roster, &mut reading).map(|_| reading)
    }

    fn in_own_format(&self, roster: &Roster, reading: &mut Reading) -> Result<String> {
        match self.format() {
            TranscriptFormat::Json => json::label(&self.text, roster, reading),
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
