//! What the extension of `-o` says about the format.

use crate::annotation::Format;
use crate::cli::failure::say;
use crate::cli::options::Listing;
use crate::tasks::has_extension;
use clap::ValueEnum;
use std::path::Path;

/// Extensions that promise a format, so that a program will open the file as that.
const FORMATS: [&str; 26] = [
    "rttm", "json", "csv", "textgrid", "vtt", "srt", "html", "ass", "ssa", "ttml", "eaf", "xml", "yaml", "md", "doc",
    "docx", "odt", "rtf", "pdf", "xls", "xlsx", "ods", "parquet", "svg", "zip", "gz",
];

/// The format that was asked for, or else the one that the output's extension names.
pub fn format_for<F: ValueEnum>(asked: Option<F>, output: Option<&Path>) -> Option<F> {
    asked.or_else(|| F::from_str(output?.extension()?.to_str()?, true).ok())
}

/// The same for a table, with a warning if the name promises another.
pub fn listing_for(asked: Option<Listing>, output: Option<&Path>, quiet: bool) -> Listing {
    let listing = format_for(asked, output).unwrap_or_default();
    let extension = match listing {
        Listing::Text => "txt",
        Listing::Json => "json",
        Listing::Csv => "csv",
    };
    warn_if_misnamed(output.filter(|_| !quiet), extension, false);
    listing
}

/// The output, if it is a folder for turns. For `many` recordings, any name without a format's extension is.
pub fn folder_of(output: Option<&Path>, many: bool) -> Option<&Path> {
    let is_folder = |output: &Path| {
        let is_one_file = Format::of(output).is_some() || !many;
        !is_one_file || output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator)
    };
    output.filter(|&output| output != "-" && is_folder(output))
}

pub fn promises_format(path: &Path) -> bool {
    has_extension(path, &FORMATS)
}

/// Warns unless `output` can be the name of a file of the format `extension`. If that `is_guess`, any other word is wrong.
pub fn warn_if_misnamed(output: Option<&Path>, extension: &str, is_guess: bool) {
    let Some(path) = output.filter(|path| !has_extension(path, &[extension])) else { return };
    let own = path.extension().unwrap_or_default().to_string_lossy();
    if promises_format(path) || (is_guess && !own.is_empty() && own.chars().all(char::is_alphabetic)) {
        say(format!(
            "{}: warning: its format will be .{extension}, not .{own}; give it that extension, or see --help for the formats",
            path.display()
        ));
    }
}
