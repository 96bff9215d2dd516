//! The lines of `listen`.

use super::json::{self, seconds};
use crate::annotation::Format;
use crate::annotation::text::minutes;
use crate::{LiveTurn, Timeline};
use serde::Serialize;
use std::time::Duration;

#[derive(Clone, Copy, Default, Debug)]
pub enum LiveFormat {
    /// A line for each decision
    #[default]
    Json,
    /// A line for each turn, once it has ended
    Rttm,
    /// A line whenever someone else begins to speak
    Text,
}

#[derive(Serialize)]
struct Line<'a> {
    start: f64,
    end: f64,
    speaker: &'a str,
    at: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<usize>,
}

pub struct Lines {
    format: LiveFormat,
    id: String,
    has_channels: bool,
    /// The turns that may still go on.
    open: Vec<LiveTurn>,
    /// Who began a turn last.
    latest: Option<String>,
}

impl Lines {
    pub fn new(format: LiveFormat, id: String, has_channels: bool) -> Self {
        Self { format, id, has_channels, open: Vec::new(), latest: None }
    }

    /// The text for these new pieces, with which everything before the time `decided` is known.
    pub fn of(&mut self, pieces: Vec<LiveTurn>, decided: Duration) -> String {
        let mut text = String::new();
        for piece in pieces {
            let LiveTurn { start, end, at, ref speaker, .. } = piece;
            if let LiveFormat::Json = self.format {
                let (channel, [start, end, at]) =
                    (self.has_channels.then_some(piece.channel), [start, end, at].map(seconds));
                text += &json::line(&Line { start, end, speaker, at, channel });
            } else if let Some(turn) = self.open.iter_mut().find(|turn| turn.speaker == *speaker && turn.end >= start) {
                turn.end = turn.end.max(end);
            } else {
                let is_change = self.latest.replace(speaker.clone()).as_ref() != Some(speaker);
                if is_change && matches!(self.format, LiveFormat::Text) {
                    text += &format!("{:>7}  {}\n", minutes(start), speaker.replace(char::is_control, "?"));
                }
                self.open.push(piece);
            }
        }
        for turn in self.open.extract_if(.., |turn| turn.end < decided) {
            if let (LiveFormat::Rttm, Ok(turn)) =
                (self.format, Timeline::from_turns([(turn.start..turn.end, turn.speaker)]))
            {
                text += &turn.to_text(Format::Rttm, &self.id);
            }
        }
        text
    }
}
