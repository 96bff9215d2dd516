//! SRT and WebVTT, in cues that have one speaker each and never overlap.

use super::Layout;
use super::script::{Said, Utterance, cues, cues_up_to, in_milliseconds, utterance};
use super::wrap::Frame;
use crate::annotation::Span;
use crate::annotation::formats::srt::{plain, plain_name};
use crate::annotation::text::{clock, markup, printable};
use std::collections::HashSet;
use std::time::Duration;
use unicode_width::UnicodeWidthStr;

/// Where people talk at once, each cue is shown this long before the next takes over.
const GLIMPSE: Duration = Duration::from_millis(500);
/// Broadcasters' four come first. All can be read on black.
const COLOURS: [&str; 8] = ["#ffffff", "#ffff00", "#00ffff", "#00ff00", "#ff9cff", "#ffb060", "#9cb8ff", "#ff8c8c"];

struct Cue<'a> {
    span: Span,
    speaker: &'a str,
    lines: Vec<String>,
}

/// `columns` measures text as it is shown, and `indent` what stands before a speaker's.
fn laid_out<'a>(
    words: &'a [Said],
    layout: &Layout,
    columns: fn(&str) -> usize,
    indent: fn(&str) -> usize,
) -> Vec<Cue<'a>> {
    let of_run = |run: &'a [Said]| {
        let speaker = run[0].speaker;
        let parts = layout.limits().map_or_else(
            || {
                let Utterance { span, text, .. } = utterance(run);
                vec![(span, vec![text])]
            },
            |(width, count)| Frame { width, count, indent: indent(speaker), columns }.cut(run),
        );
        parts.into_iter().map(move |(span, lines)| Cue { span: in_milliseconds(&span), speaker, lines })
    };
    let runs = if layout.limits().is_some() { cues_up_to(words, usize::MAX) } else { cues(words) };
    let mut all: Vec<Cue> = Vec::new();
    for mut cue in runs.into_iter().flat_map(of_run) {
        let Span { mut start, end } = cue.span;
        let least = end.saturating_sub(start).clamp(Duration::from_millis(1), GLIMPSE);
        if let Some(last) = all.last_mut().map(|last| &mut last.span).filter(|last| last.end > start) {
            start = start.max(last.end.min(last.start + GLIMPSE));
            last.end = start;
        }
        cue.span = start..end.max(start + least);
        all.push(cue);
    }
    all
}

fn timing(span: &Span, mark: char) -> String {
    format!("{} --> {}", clock(span.start, mark), clock(span.end, mark))
}

pub fn srt(words: &[Said], layout: &Layout) -> String {
    let block = |(Cue { span, speaker, lines }, number): (Cue, usize)| {
        let text = Vec::from_iter(lines.iter().map(|line| plain(line))).join("\n");
        let space = if text.starts_with('\n') { "" } else { " " };
        format!("{number}\n{}\n{}:{space}{text}\n", timing(&span, ','), plain_name(speaker))
    };
    let cues = laid_out(words, layout, |text| plain(text).width(), |name| plain_name(name).width() + 2);
    Vec::from_iter(cues.into_iter().zip(1..).map(block)).join("\n")
}

pub fn vtt(words: &[Said], layout: &Layout) -> String {
    let block = |Cue { span, speaker, lines }| {
        let text = Vec::from_iter(lines.iter().map(|line| markup(line))).join("\n");
        format!("{}\n<v {}>{text}\n", timing(&span, '.'), markup(speaker))
    };
    let styles = (layout.colours && !words.is_empty()).then(|| styles(words));
    let blocks = styles.into_iter().chain(laid_out(words, layout, str::width, |_| 0).into_iter().map(block));
    format!("WEBVTT\n\n{}", Vec::from_iter(blocks).join("\n"))
}

fn styles(words: &[Said]) -> String {
    let escaped =
        |c: char| if c.is_alphanumeric() || c == ' ' { c.to_string() } else { format!("\\{:x} ", u32::from(c)) };
    let rule = |(name, colour): (&str, &&str)| {
        // A player joins the white space in a voice tag.
        let name: String =
            Vec::from_iter(printable(name).split_ascii_whitespace()).join(" ").chars().map(escaped).collect();
        format!("::cue(v[voice=\"{name}\"]) {{ color: {colour} }}\n")
    };
    let mut seen = HashSet::new();
    let names = words.iter().map(|said| said.speaker).filter(|name| seen.insert(*name));
    "STYLE\n".to_owned() + &names.zip(COLOURS.iter().cycle()).map(rule).collect::<String>()
}
