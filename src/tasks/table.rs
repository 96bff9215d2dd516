//! Rows of cells, as spreadsheets save them and people type them.

use crate::Error;

/// In order of precedence: a comma may also be a decimal mark, and a space may follow any of the others.
const SEPARATORS: [u8; 4] = *b"\t;, ";

/// A row that is not empty.
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }

    pub fn error(&self, column: usize, cause: &str, remedy: &str) -> Error {
        let cell: String = self.cells.get(column).map_or("", String::as_str).chars().take(40).collect();
        Error::unusable(format!("line {}, column {}: \"{cell}\" {cause}", self.line, column + 1), remedy)
    }
}

/// The first that splits most of the rows that have a digit.
pub fn separator(text: &str) -> u8 {
    let splits = |&separator: &u8| {
        let numeric = rows(text, separator)
            .filter(|row| row.cells.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit())));
        let widths: Vec<bool> = numeric.take(1000).map(|row| row.filled().count() >= 2).collect();
        2 * widths.iter().filter(|&&split| split).count() > widths.len()
    };
    SEPARATORS.into_iter().find(splits).unwrap_or(b',')
}

pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    // Text with rows of any length cannot fail to parse.
    let rows = reader.into_records().flatten().map(move |record| {
        // A record's position is that of the empty lines before it.
        let (line, byte) = record.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
        let line = line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count() as u64;
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned());
        Row { line, cells: cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect() }
    });
    rows.filter(|row| row.filled().next().is_some())
}
