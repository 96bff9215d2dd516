//! Reads x and y from CSV as spreadsheets save it.

use crate::tasks::table::{Row, rows, separator};
use crate::{Error, Result};
use std::path::Path;

pub const MOST_ROWS: usize = 100_000;
const MOST_MEBIBYTES: u32 = 32;

/// The columns headed x and y, or else the only two. `-` is standard input.
pub fn read(path: &Path) -> Result<(Vec<f64>, Vec<f64>)> {
    parse(&crate::annotation::text::read(path, MOST_MEBIBYTES)?)
}

fn parse(text: &str) -> Result<(Vec<f64>, Vec<f64>)> {
    let separator = separator(text);
    let rows: Vec<Row> = rows(text, separator).take(2 * MOST_ROWS).collect();
    let (columns, width, data) = layout(&rows)?;
    if data.len() > MOST_ROWS {
        return Err(Error::unusable(
            format!("it has more than the limit of {MOST_ROWS} rows"),
            "take a sample of them",
        ));
    }
    let mark = decimal_mark(data, columns, separator)?;
    let point = |row: &Row| {
        if let Some(extra) = row.filled().find(|&column| column >= width) {
            return Err(row.error(
                extra,
                "lies outside the table",
                "remove it, or quote numbers that have a decimal comma",
            ));
        }
        let [x, y] = columns.map(|column| match row.cells.get(column).map_or("", String::as_str) {
            "" => Err(row.error(column, "is empty", "fill it in, or remove the row")),
            cell if cell.contains(if mark == '.' { ',' } else { '.' }) => Err(row.error(
                column,
                "mixes points and commas with the other numbers",
                "use one decimal mark and no thousands separator",
            )),
            cell => number(cell)
                .ok_or_else(|| row.error(column, "is not a number within ±1e100", "correct it, or remove the row")),
        });
        Ok((x?, y?))
    };
    data.iter().map(point).collect()
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|value: &f64| value.abs() <= 1e100)
}

/// The columns of x and y, the table's width, and the rows under any title and header.
fn layout(rows: &[Row]) -> Result<([usize; 2], usize, &[Row])> {
    let header = rows.iter().enumerate().find_map(|(index, row)| {
        let named = |name: &'static str| {
            (0..row.cells.len()).filter(move |&column| row.cells[column].eq_ignore_ascii_case(name))
        };
        Some((index, [named("x").next()?, named("y").next()?], named("x").nth(1).or(named("y").nth(1))))
    });
    let (columns, width, start) = match header {
        Some((index, _, Some(again))) => return Err(rows[index].error(again, "heads two columns", "rename one")),
        Some((index, columns, None)) => (columns, rows[index].cells.len(), index + 1),
        None => {
            // A row with a number and anything else is data, so that a typing error in the first is not taken for a title.
            let is_data = |row: &Row| row.filled().count() >= 2 && row.cells.iter().any(|cell| number(cell).is_some());
            let no_table =
                || Error::unusable("it has no rows with two numbers", "save it as CSV with the columns x and y");
            let start = rows.iter().position(is_data).ok_or_else(no_table)?;
            let filled: Vec<usize> = rows[start].filled().collect();
            if let Some(&third) = filled.get(2) {
                return Err(rows[start].error(third, "is in a third column", "head the two to use x and y"));
            }
            let columns = [filled[0], filled[1]];
            let half_filled = |row: &Row| {
                columns.iter().any(|&column| row.cells.get(column).is_some_and(|cell| number(cell).is_some()))
            };
            (columns, filled[1] + 1, rows.iter().position(half_filled).unwrap_or(start).min(start))
        }
    };
    Ok((columns, width, &rows[start..]))
}

/// That of the first number that has one. A comma that could always be a thousands separator is refused.
fn decimal_mark(data: &[Row], columns: [usize; 2], separator: u8) -> Result<char> {
    let cells = || {
        data.iter()
            .flat_map(|row| columns.map(|column| (row, column, row.cells.get(column).map_or("", String::as_str))))
    };
    let Some((row, column, _)) =
        cells().find(|(_, _, cell)| cell.contains(['.', ','])).filter(|(_, _, cell)| !cell.contains('.'))
    else {
        return Ok('.');
    };
    let grouped =
        |(whole, rest): (&str, &str)| rest.len() == 3 && matches!(whole.trim_start_matches('-').parse(), Ok(1..1000));
    // Spreadsheets save semicolons where the comma is the decimal mark.
    if separator != b';' && cells().filter_map(|(_, _, cell)| cell.split_once(',')).all(grouped) {
        return Err(row.error(
            column,
            "may have a decimal comma or a thousands separator",
            "write it with a point or without",
        ));
    }
    Ok(',')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_forms_give_the_same_points() {
        for text in [
            "x,y\n0.5,-2\n1.25,3e2\n",
            "0.5,-2\n1.25,300",
            "Run 7, by day\n\n X ; Y \n0,5;-2\n;\n1,25;300,0\n",
            "sep=;\nnote;y;x;\na;−2;0,5;\n\"b;c\";300;1,25;\n",
            "time\theight\n0,5\t-2\n1,25\t+300\n",
            ",x,y\n0,\"0,5\",-2\n1,\"1,25\",\"300\"\n",
            "  0.5   -2\n 1.25  300\n",
            "\"x\", \"y\"\n0.5, -2\n1.25, 300\n",
        ] {
            assert_eq!(parse(text).unwrap(), (vec![0.5, 1.25], vec![-2.0, 300.0]), "{text}");
        }
    }

    #[test]
    fn a_bad_cell_is_named_by_line_and_column() {
        for (text, message) in [
            ("x,y\n\n\n1,2\n\n3,four\n", "line 6, column 2: \"four\" is not a number"),
            ("1,tw0\n3,4\n5,6\n", "line 1, column 2: \"tw0\""),
            ("1,\n3,4\n5,6\n", "line 1, column 2: \"\" is empty"),
            ("x;y\n1;2\nNaN;4\n", "line 3, column 1: \"NaN\""),
            ("x,y\n1,2\n3\n5,6\n", "line 3, column 2: \"\" is empty"),
            ("x,y\n1,5,2,5\n", "line 2, column 3: \"2\" lies outside"),
            ("1,2,3\n4,5,6\n", "line 1, column 3: \"3\" is in a third column"),
            ("x,y,X\n1,2,3\n", "line 1, column 3: \"X\" heads two columns"),
            ("x;y\n1,5;2\n3;1.234\n", "line 3, column 2: \"1.234\" mixes"),
            ("x,y\n1,\"1,234\"\n2,999\n", "line 2, column 2: \"1,234\" may have"),
            ("only words\n", "it has no rows"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
    }

    #[test]
    fn the_limit_on_rows_holds() {
        assert_eq!(parse(&"1,2\n".repeat(MOST_ROWS)).unwrap().0.len(), MOST_ROWS);
        assert!(parse(&"1,2\n".repeat(MOST_ROWS + 1)).unwrap_err().to_string().contains("limit of 100000 rows"));
    }
}
