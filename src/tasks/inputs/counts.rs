//! Lists of how many speak in each recording: an id and a number on each line, or a table with headings.

use super::list::MOST_MEBIBYTES;
use crate::annotation::{Format, text};
use crate::tasks::file_names::aliases;
use crate::tasks::file_names::safe;
use crate::tasks::table::{Row, rows, separator};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::path::Path;

const MOST_SPEAKERS: f64 = 1000.0;
const IDS: [&str; 6] = ["id", "file", "filename", "recording", "uri", "path"];
const COUNTS: [&str; 5] = ["speakers", "count", "num_speakers", "n_speakers", "speaker_count"];

/// From a list, or else from turns.
pub fn read(path: &Path) -> Result<BTreeMap<String, usize>> {
    let text = text::read(path, MOST_MEBIBYTES)?;
    let mut all = match (parse(&text), Format::recognise(&text)) {
        (Err(_), Some(format)) => {
            let all = format.parse(&text, &path.file_stem().unwrap_or_default().to_string_lossy());
            all.map(|all| all.into_iter().map(|(id, turns)| (safe(id), turns.speakers())).collect())
        }
        (listed, _) => listed,
    }
    .map_err(|error| error.in_file(path))?;
    for (name, count) in all.clone() {
        aliases(&name).for_each(|id| _ = all.entry(id.to_owned()).or_insert(count));
    }
    Ok(all)
}

fn parse(text: &str) -> Result<BTreeMap<String, usize>> {
    let separator = separator(text);
    let rows: Vec<Row> = rows(text, separator).filter(|row| !row.cells[0].starts_with('#')).collect();
    let heading = |row: &Row, names: &[&str]| {
        row.cells.iter().position(|cell| names.contains(&&*cell.to_lowercase().replace(' ', "_")))
    };
    let header = (1..).zip(&rows).find_map(|(next, row)| Some((next, heading(row, &IDS)?, heading(row, &COUNTS)?)));
    // Without a header, the rows above the first with a digit are a title.
    let has_digit = |row: &Row| row.cells.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit()));
    let first = header.map_or_else(|| rows.iter().position(has_digit).unwrap_or(0), |header| header.0);
    let mut counts = BTreeMap::new();
    for row in &rows[first..] {
        let last = row.filled().last().unwrap_or(0).max(1);
        let (id, column) = match header {
            Some((_, id, column)) => (row.cells.get(id).cloned().unwrap_or_default(), column),
            None if last == 1 || separator == b' ' => (row.cells[..last].join(" "), last),
            None => return Err(row.error(last, "is in a third column", "head the two to use id and speakers")),
        };
        let count = row.cells.get(column).and_then(|cell| cell.replace(',', ".").parse::<f64>().ok());
        let is_count = |count: &f64| count.fract() == 0.0 && (0.0..=MOST_SPEAKERS).contains(count) && !id.is_empty();
        let count = count.filter(is_count).map(|count| count as usize);
        let count = count.ok_or_else(|| row.error(column, "is no count from 0 to 1000 beside an id", "correct it"))?;
        if counts.insert(safe(&id), count).is_some_and(|other| other != count) {
            return Err(row.error(column, &format!("is a second count for {id:.40}"), "keep one"));
        }
    }
    match counts.is_empty() {
        true => Err(Error::unusable("it lists no counts", "give an id and a number on each line")),
        false => Ok(counts),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_forms_give_the_same_counts() {
        for text in [
            "my talk 3\n007 12\n",
            "My counts\n\nmy talk,3\n,\n007,12",
            "id,speakers,probability\nmy_talk,3,0.9\n007,12,0.5\n",
            "Study 7\nNote;Speakers;FILE\nx;3.0;my talk\n;12;007\n",
            "# by ear\nmy talk\t3\t\n007\t12\t\n",
        ] {
            assert_eq!(parse(text).unwrap(), [("my_talk".into(), 3), ("007".into(), 12)].into(), "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_named() {
        for (text, message) in [
            ("a 1\nb two\nc 3\n", "line 2, column 2: \"two\" is no count"),
            ("a,1\nb,2.5\n", "line 2, column 2: \"2.5\" is no count"),
            ("a 1\na 2\n", "line 2, column 2: \"2\" is a second count"),
            ("a,1,2\n", "line 1, column 3: \"2\" is in a third column"),
            ("", "it lists no counts"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
    }
}
