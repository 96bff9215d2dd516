//! The labels that stand in for names.

/// `S1`, `S2`, … without those that are taken.
pub fn numbered_labels(is_taken: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    (1usize..).map(|number| format!("S{number}")).filter(move |label| !is_taken(label))
}

/// `name`, or it with the first number with which it `is_new`.
pub fn unused(name: &str, mut is_new: impl FnMut(&str) -> bool) -> String {
    std::iter::once(name.to_owned())
        .chain((2..).map(|number| format!("{name}_{number}")))
        .find(|name| is_new(name))
        .unwrap_or_default()
}

/// A label of RTTM as people write it: `Ann_Lee` gets its space back, and `SPEAKER_00` and `host_mic` stay.
#[cfg(feature = "tasks")]
pub fn with_spaces(label: &str) -> String {
    let is_code =
        label.contains(|c: char| c.is_ascii_digit()) || label.chars().all(|c| c == '_' || c.is_ascii_uppercase());
    let is_name = !is_code && !label.starts_with(char::is_lowercase) && !label.split('_').any(str::is_empty);
    if is_name && !is_anonymous(label) { label.replace('_', " ") } else { label.to_owned() }
}

/// Whether a label is one that a diarizer makes up, such as `S1`, `SPEAKER_00`, `spk 2`, `3` or `B`.
pub fn is_anonymous(label: &str) -> bool {
    let label = label.to_lowercase();
    let word = label.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_letter = |rest: &str| rest.len() == 1 && rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_numbered = word.len() < label.len()
        && ["", "s", "sp", "spk", "spkr", "speaker"].contains(&word.trim_end_matches(['_', '-', ' ']));
    is_numbered || is_letter(label.trim_start_matches("speaker").trim_start_matches(['_', '-', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_labels_are_told_from_names() {
        assert!(["S1", "s12", "SPEAKER_00", "Speaker 2", "spk-3", "0", "B", "Speaker A"].into_iter().all(is_anonymous));
        assert!(!["Ann", "Bo", "P07", "host", "libri116", "Guest 2", "李"].into_iter().any(is_anonymous));
    }
}
