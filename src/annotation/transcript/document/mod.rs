//! A transcript written anew, from its words with their times and speakers. Each format has a writer.

mod docx;
mod layout;
mod script;
mod subtitles;
mod table;
mod text;
mod tiers;
mod wrap;

pub use layout::Layout;
pub use script::{Said, Spoken, Utterance, cues, utterance};

use super::{Speakers, TranscriptFormat};
use crate::Result;
use crate::annotation::formats::{eaf, textgrid};

pub fn write(all: Vec<Said>, speakers: &Speakers, format: TranscriptFormat, layout: &Layout) -> Result<Vec<u8>> {
    let words = &all[..];
    let text = match format {
        TranscriptFormat::Docx => return docx::write(words, &speakers.timeline, &layout.title),
        TranscriptFormat::Text => text::plain(words),
        TranscriptFormat::Markdown => text::marked(words),
        TranscriptFormat::Srt => subtitles::srt(words, layout),
        TranscriptFormat::Vtt => subtitles::vtt(words, layout),
        TranscriptFormat::Json => table::json(words),
        TranscriptFormat::Csv => table::csv(words, layout),
        TranscriptFormat::Podcast => table::podcast(words, layout),
        TranscriptFormat::Eaf => eaf::document(&tiers::of(all), layout.media.as_ref()),
        TranscriptFormat::TextGrid => {
            textgrid::grid(tiers::of(all), speakers.duration.max(speakers.timeline.extent().end))
        }
    };
    Ok(text.into_bytes())
}
