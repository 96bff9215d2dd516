//! The editor: a page to listen to a result and correct it. The report holds it, and so does the page that diarizes.

mod data;
mod waveform;

pub use data::{Content, Count, Reader};
pub use waveform::Waveform;

use crate::annotation::text::markup;

/// It works from disk, and its policy forbids other sites.
const REPORT: &str = include_str!("page.html");
pub const MARKUP: &str = include_str!("editor.html");
pub const STYLE: &str = include_str!("page.css");
/// The function `openEditor`, whose parts share one scope.
pub const SCRIPT: &str = concat!(
    "function openEditor(data, host) {\n",
    include_str!("script/model.js"),
    include_str!("script/common.js"),
    include_str!("script/session.js"),
    include_str!("script/plots.js"),
    include_str!("script/tables.js"),
    include_str!("script/view.js"),
    include_str!("script/player.js"),
    include_str!("script/lanes.js"),
    include_str!("script/words.js"),
    include_str!("script/picking.js"),
    include_str!("script/menus.js"),
    include_str!("script/saving.js"),
    include_str!("script/review.js"),
    include_str!("script/page.js"),
    "}\n",
);

/// With the [content](Content::json), and the URL of its audio if it has any.
pub fn report(id: &str, content: &str, source: Option<&str>) -> String {
    // Filled in one pass, so that a name cannot pass for a place to fill.
    let part = |(index, part): (usize, &str)| match (index % 2, part) {
        (1, "title") => markup(id),
        (1, "style") => STYLE.into(),
        (1, "editor") => MARKUP.into(),
        (1, "script") => SCRIPT.into(),
        (1, "data") => content.replace('<', "\\u003c"),
        (1, "source") => source.map_or(String::new(), |source| format!("src=\"{source}\"")),
        _ => part.into(),
    };
    REPORT.split("%%").enumerate().map(part).collect()
}
