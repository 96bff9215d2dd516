//! The result of scoring, as a table, JSON and CSV.

use super::json;
use crate::annotation::Score;
use crate::annotation::text::cell;
use crate::tasks::Scores;
use serde::Serialize;

fn region(has_uem: bool) -> &'static str {
    if has_uem { "UEM" } else { "first to last reference turn" }
}

pub fn table(scores: &Scores) -> String {
    let Scores { protocol, has_regions, recordings: files } = scores;
    let (collar, overlap) = (protocol.collar.as_secs_f64(), if protocol.skip_overlap { "skipped" } else { "scored" });
    let width = files.iter().map(|(id, _)| id.chars().count()).max().unwrap_or(0).max("recording".len());
    let line =
        |id: &str, cells: [String; 9]| format!("{id:width$}{}\n", cells.map(|cell| format!("{cell:>10}")).concat());
    let row = |id: &str, score: &Score, count: String| {
        let (precision, recall) = (score.change_precision(), score.change_recall());
        let rates = [score.der(), score.miss(), score.false_alarm(), score.confusion(), score.jer(), precision, recall];
        let [der, miss, false_alarm, confusion, jer, precision, recall] =
            rates.map(|rate| rate.map_or("-".into(), |rate| format!("{:.2}", 100.0 * rate)));
        line(id, [format!("{:.1}", score.speech), der, miss, false_alarm, confusion, jer, count, precision, recall])
    };
    let total = scores.total();
    let mut table = format!(
        "Protocol: collar ±{collar} s around each reference boundary; overlap {overlap}; region: {}.\n",
        region(*has_regions)
    );
    table += "Rates are percentages. Count is speakers found/true, and in the total, exact counts/recordings.\n\n";
    table += &line(
        "recording",
        ["speech s", "DER", "miss", "false", "confusion", "JER", "count", "change P", "change R"].map(String::from),
    );
    table.extend(
        files
            .iter()
            .map(|(id, score)| row(id, score, format!("{}/{}", score.hypothesis_speakers, score.reference_speakers))),
    );
    table + &row("total", &total, format!("{}/{}", total.exact_counts, total.recordings))
}

/// Rates are fractions, as in JSON. The last row is the total.
pub fn csv(scores: &Scores) -> String {
    let files = &scores.recordings;
    let row = |id: &str, score: &Score, counts: String| {
        let Rates { der, miss, false_alarm, confusion, jer, count_accuracy, change_precision, change_recall, speech } =
            Rates::of(score);
        let rates = [der, miss, false_alarm, confusion, jer, Some(count_accuracy), change_precision, change_recall];
        let rates = rates.map(|rate| rate.map_or(String::new(), |rate| format!("{rate:.6}"))).join(",");
        format!("{},{speech:.3},{rates},{counts}\n", cell(id))
    };
    let header = "id,speech,der,miss,false_alarm,confusion,jer,count_accuracy,change_precision,change_recall,\
                  reference_speakers,hypothesis_speakers\n";
    let counts = |score: &Score| format!("{},{}", score.reference_speakers, score.hypothesis_speakers);
    let rows: String = files.iter().map(|(id, score)| row(id, score, counts(score))).collect();
    header.to_owned() + &rows + &row("total", &scores.total(), ",".into())
}

#[derive(Serialize)]
struct Report<'a> {
    protocol: Terms,
    files: Vec<File<'a>>,
    total: Rates,
}

#[derive(Serialize)]
struct Terms {
    collar: f64,
    collar_sides: &'static str,
    skip_overlap: bool,
    region: &'static str,
}

#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    rates: Rates,
    id: &'a str,
    reference_speakers: usize,
    hypothesis_speakers: usize,
}

#[derive(Serialize)]
struct Rates {
    der: Option<f64>,
    miss: Option<f64>,
    false_alarm: Option<f64>,
    confusion: Option<f64>,
    jer: Option<f64>,
    count_accuracy: f64,
    change_precision: Option<f64>,
    change_recall: Option<f64>,
    speech: f64,
}

impl Rates {
    fn of(score: &Score) -> Self {
        Self {
            der: score.der(),
            miss: score.miss(),
            false_alarm: score.false_alarm(),
            confusion: score.confusion(),
            jer: score.jer(),
            count_accuracy: score.exact_counts as f64 / score.recordings as f64,
            change_precision: score.change_precision(),
            change_recall: score.change_recall(),
            speech: score.speech,
        }
    }
}

pub fn json<'a>(scores: &'a Scores) -> String {
    let Scores { protocol, has_regions, recordings: files } = scores;
    let file = |&(ref id, score): &'a (String, Score)| {
        let Score { reference_speakers, hypothesis_speakers, .. } = score;
        File { rates: Rates::of(&score), id, reference_speakers, hypothesis_speakers }
    };
    let (collar, skip_overlap) = (protocol.collar.as_secs_f64(), protocol.skip_overlap);
    json::line(&Report {
        protocol: Terms { collar, collar_sides: "both", skip_overlap, region: region(*has_regions) },
        files: files.iter().map(file).collect(),
        total: Rates::of(&scores.total()),
    })
}
