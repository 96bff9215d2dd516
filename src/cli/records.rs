//! RTTM or UEM from a file or a folder, by recording.

use super::failure::{Failure, Outcome};
use crate::batch::{files, safe};
use crate::formats::lines::{MOST_MEBIBYTES, read};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each recording's records, and the file that they came from.
pub type Records<T> = BTreeMap<String, (PathBuf, Vec<T>)>;
type Parser<T> = fn(&str) -> crate::Result<Vec<(String, T)>>;

/// A file without records stands for the recording that has its name, in which nobody speaks.
pub fn load<T>(root: &Path, extension: &str, parse: Parser<T>) -> Outcome<Records<T>> {
    let (mut all, mut empty) = (Records::new(), Vec::new());
    for file in files(root, &extension.to_uppercase(), &[extension]) {
        let path = file.map_err(|(path, error)| Failure::of_file(&path, error))?;
        let records = read(&path, MOST_MEBIBYTES)
            .and_then(|text| parse(&text))
            .map_err(|error| Failure::of_file(&path, error))?;
        if records.is_empty() {
            empty.push(path.clone());
        }
        for (id, record) in records {
            let (source, records) = all.entry(safe(id.as_ref())).or_insert_with(|| (path.clone(), Vec::new()));
            if *source != path {
                return Err(Failure::of_file(
                    &path,
                    format!("the recording {id} is in {} too; keep it in one file", source.display()),
                ));
            }
            records.push(record);
        }
    }
    for path in empty {
        all.entry(safe(path.file_stem().unwrap_or_default())).or_insert((path, Vec::new()));
    }
    Ok(all)
}
