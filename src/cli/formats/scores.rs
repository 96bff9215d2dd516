//! The result of scoring, as a table and as JSON.

use crate::annotation::score::{Protocol, Tally};
use serde_json::{Value, json};

fn region(has_uem: bool) -> &'static str {
    if has_uem { "UEM" } else { "first to last reference turn" }
}

fn total(files: &[(&str, Tally)]) -> Tally {
    files.iter().map(|(_, tally)| *tally).sum()
}

pub fn table(protocol: Protocol, has_uem: bool, files: &[(&str, Tally)]) -> String {
    let (collar, overlap) = (protocol.collar.as_secs_f64(), if protocol.skip_overlap { "skipped" } else { "scored" });
    let width = files.iter().map(|(id, _)| id.chars().count()).max().unwrap_or(0).max("recording".len());
    let line =
        |id: &str, cells: [String; 9]| format!("{id:width$}{}\n", cells.map(|cell| format!("{cell:>10}")).concat());
    let row = |id: &str, tally: &Tally, count: String| {
        let [der, miss, false_alarm, confusion, jer, precision, recall] =
            tally.rates().map(|rate| rate.map_or("-".into(), |rate| format!("{:.2}", 100.0 * rate)));
        line(id, [format!("{:.1}", tally.speech), der, miss, false_alarm, confusion, jer, count, precision, recall])
    };
    let total = total(files);
    let mut table = format!(
        "Protocol: collar ±{collar} s around each reference boundary; overlap {overlap}; region: {}.\n",
        region(has_uem)
    );
    table += "Rates are percentages. Count is speakers found/true, and in the total, exact counts/recordings.\n\n";
    table += &line(
        "recording",
        ["speech s", "DER", "miss", "false", "confusion", "JER", "count", "change P", "change R"].map(String::from),
    );
    table.extend(
        files.iter().map(|(id, tally)| row(id, tally, format!("{}/{}", tally.found_speakers, tally.true_speakers))),
    );
    table + &row("total", &total, format!("{}/{}", total.exact_counts, total.recordings))
}

pub fn json(protocol: Protocol, has_uem: bool, files: &[(&str, Tally)]) -> String {
    let object = |tally: &Tally| {
        let [der, miss, false_alarm, confusion, jer, precision, recall] = tally.rates();
        json!({
            "der": der, "miss": miss, "false_alarm": false_alarm, "confusion": confusion, "jer": jer,
            "count_accuracy": tally.exact_counts as f64 / tally.recordings as f64,
            "change_precision": precision, "change_recall": recall, "speech": tally.speech,
        })
    };
    let file = |(id, tally): &(&str, Tally)| {
        let mut file = object(tally);
        (file["id"], file["reference_speakers"], file["hypothesis_speakers"]) =
            (json!(id), json!(tally.true_speakers), json!(tally.found_speakers));
        file
    };
    let protocol = json!({"collar": protocol.collar.as_secs_f64(), "collar_sides": "both", "skip_overlap": protocol.skip_overlap, "region": region(has_uem)});
    format!(
        "{}\n",
        json!({"protocol": protocol, "files": files.iter().map(file).collect::<Value>(), "total": object(&total(files))})
    )
}
