//! A Word file that NVivo, MAXQDA and ATLAS.ti can code by speaker.
//!
//! They take a paragraph that starts with a name and a colon for that person's. So each turn does, and nothing else.

use super::script::{Said, turns, utterance};
use super::text::stamp;
use crate::annotation::Timeline;
use crate::annotation::text::{is_unspaced, printable};
use crate::{Error, Result};
use docx_rs::{Docx, LineSpacing, Paragraph, Run, RunFonts, Style, StyleType};
use std::io::{self, Cursor};
use std::time::Duration;
use unicode_bidi::{Level, ParagraphBidiInfo};

/// The ids of styles, with the names that Word shows.
const TITLE: [&str; 2] = ["Title", "Title"];
const HEADING: [&str; 2] = ["Heading1", "heading 1"];
const TALK_TIME: [&str; 2] = ["TalkTime", "Talk Time"];
const TURN: [&str; 2] = ["Turn", "Turn"];
const SPEAKER: [&str; 2] = ["Speaker", "Speaker"];
const TIMESTAMP: [&str; 2] = ["Timestamp", "Timestamp"];
/// The crate cannot mark a run as right to left, so that is put behind this hint, which Word gives such runs too.
const COMPLEX_SCRIPT: &str = r#"<w:rFonts w:hint="cs" />"#;

pub fn write(words: &[Said], timeline: &Timeline, title: &str) -> Result<Vec<u8>> {
    let heading = |text: &str| paragraph(HEADING, &[(text, None)], text);
    let title = if title.is_empty() { "Transcript" } else { title };
    let turn = |run: &[Said]| {
        let own = utterance(run);
        let (name, time) = (format!("{}:", own.speaker), format!(" {}", stamp(&own)));
        paragraph(
            TURN,
            &[(&name, Some(SPEAKER)), (&time, Some(TIMESTAMP)), (&format!(" {}", own.text), None)],
            &own.text,
        )
    };
    let head = [paragraph(TITLE, &[(title, None)], title), heading("Speakers")];
    let all = head
        .into_iter()
        .chain(talk_times(timeline))
        .chain([heading("Transcript")])
        .chain(turns(words).into_iter().map(turn));
    // With ids of our own, the bytes are the same on any thread.
    let numbered = all.zip(1u32..).map(|(paragraph, number)| paragraph.id(format!("{number:08x}")));
    let mut parts = numbered.fold(styled(), Docx::add_paragraph).build();
    parts.document =
        String::from_utf8_lossy(&parts.document).replace(COMPLEX_SCRIPT, &format!("{COMPLEX_SCRIPT}<w:rtl />")).into();
    let mut file = Cursor::new(Vec::new());
    parts.pack(&mut file).map_err(|error| Error::Write(io::Error::other(error)))?;
    Ok(file.into_inner())
}

fn styled() -> Docx {
    let style = |[id, name]: [&str; 2], kind| Style::new(id, kind).name(name);
    let block = |own, before, after| {
        style(own, StyleType::Paragraph).based_on("Normal").line_spacing(LineSpacing::new().before(before).after(after))
    };
    let styles = [
        block(TITLE, 0, 240).size(44),
        block(HEADING, 320, 120).size(28).bold().outline_lvl(0),
        block(TALK_TIME, 0, 40),
        block(TURN, 0, 160),
        style(SPEAKER, StyleType::Character).bold(),
        style(TIMESTAMP, StyleType::Character).color("666666"),
    ];
    let fonts = RunFonts::new().ascii("Calibri").hi_ansi("Calibri").cs("Arial");
    styles.into_iter().fold(Docx::new().default_fonts(fonts).default_size(22), Docx::add_style)
}

fn talk_times(timeline: &Timeline) -> Vec<Paragraph> {
    let mut times = vec![Duration::ZERO; timeline.speakers()];
    timeline.turns().iter().for_each(|turn| times[turn.speaker] += turn.duration());
    let all: Duration = times.iter().sum();
    let line = |(name, time): (&String, Duration)| {
        let (seconds, share) =
            (time.as_secs_f64().round() as u64, 100.0 * time.div_duration_f64(all.max(Duration::from_nanos(1))));
        let talk = format!("{} min {} s ({share:.0}%) – ", seconds / 60, seconds % 60);
        paragraph(TALK_TIME, &[(&talk, None), (name, Some(SPEAKER))], "")
    };
    timeline.labels().iter().zip(times).map(line).collect()
}

/// Of `parts` that may have a style each. It runs from right to left if most letters of its `main` text do.
fn paragraph([style, _]: [&str; 2], parts: &[(&str, Option<[&str; 2]>)], main: &str) -> Paragraph {
    let is_rtl = |letter: &char| {
        unicode_bidi::get_base_direction(&*letter.encode_utf8(&mut [0; 4])) == unicode_bidi::Direction::Rtl
    };
    let letters = || main.chars().filter(|letter| letter.is_alphabetic());
    let base = if 2 * letters().filter(is_rtl).count() > letters().count() { Level::rtl() } else { Level::ltr() };
    let mut paragraph = Paragraph::new().style(style);
    paragraph.property.bidi = base.is_rtl().then_some(true);
    for (index, (text, style)) in parts.iter().enumerate() {
        let text = printable(text);
        // A name in the other direction would carry the time after it along, which this mark stops.
        let is_led = index > 0
            && parts[index - 1].1 == Some(SPEAKER)
            && parts[index - 1]
                .0
                .chars()
                .rfind(|own| own.is_alphabetic())
                .is_some_and(|last| is_rtl(&last) != base.is_rtl());
        let text =
            if is_led { text.replacen(' ', if base.is_rtl() { " \u{200f}" } else { " \u{200e}" }, 1) } else { text };
        let (levels, mut start) = (ParagraphBidiInfo::new(&text, Some(base)).levels, 0);
        for same in levels.chunk_by(|a, b| a.is_rtl() == b.is_rtl()) {
            let own = &text[start..start + same.len()];
            start += same.len();
            let hint = if same[0].is_rtl() { Some("cs") } else { own.contains(is_unspaced).then_some("eastAsia") };
            let run =
                hint.into_iter().fold(Run::new().add_text(own), |run, hint| run.fonts(RunFonts::new().hint(hint)));
            paragraph = paragraph.add_run(style.iter().fold(run, |run, [id, _]| run.style(id)));
        }
    }
    paragraph
}
