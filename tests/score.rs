//! The scorer, on timelines small enough to work by hand. `scripts/check_scorer.py` compares it with other tools.

mod common;

use common::*;

fn rttm(id: &str, turns: &[(f64, f64, &str)]) -> String {
    turns
        .iter()
        .map(|(start, end, who)| format!("SPEAKER {id} 1 {start} {} <NA> <NA> {who} <NA> <NA>\n", end - start))
        .collect()
}

#[track_caller]
fn check(folder: &Folder, flags: &str, expected: &[(&str, f64)]) {
    let total = &folder.json(&format!("score --ref ref --hyp hyp {flags}"))["total"];
    assert!(
        expected.iter().all(|(key, value)| (total[key].as_f64().unwrap() - value).abs() < 1e-9),
        "{flags}: {total}"
    );
}

#[test]
fn each_protocol_by_hand() {
    let folder = Folder::new();
    folder.write("ref", rttm("a", &[(0.0, 10.0, "ann"), (8.0, 14.0, "bo"), (16.0, 20.0, "ann")]));
    folder.write("hyp", rttm("a", &[(0.0, 8.25, "2"), (8.25, 18.0, "1"), (18.0, 30.0, "2")]));
    let jer = (1.0 - 10.25 / 14.0 + 1.0 - 5.75 / 10.0) / 2.0;
    let parts =
        [("miss", 0.1), ("false_alarm", 0.1), ("confusion", 0.1), ("der", 0.3), ("jer", jer), ("count_accuracy", 1.0)];
    check(&folder, "", &parts);
    check(&folder, "", &[("change_precision", 0.5), ("change_recall", 0.5)]);
    check(&folder, "--skip-overlap", &[("der", 4.0 / 16.0)]);
    check(&folder, "--collar 0.5", &[("speech", 15.0), ("der", 3.5 / 15.0)]);
    folder.write("uem", "\u{feff}a\t1\t12\t25\r\n\r\n");
    check(&folder, "--uem uem", &[("speech", 6.0), ("false_alarm", 7.0 / 6.0)]);
    folder.write("uem", "");
    folder.fails("score --ref ref --hyp hyp --uem uem", 1, &["uem: has no regions"]);
    assert!(folder.ok("score --ref ref --hyp hyp --collar 0.25").starts_with("Protocol: collar ±0.25 s"));
}

#[test]
fn collars_follow_the_lines_and_come_after_the_mapping() {
    let folder = Folder::new();
    // Before the collars are cut, ann shares most with x. After, she would with y.
    folder.write("ref", rttm("a", &[(0.0, 2.0, "ann"), (1.0, 3.0, "ann"), (3.0, 6.0, "ann")]));
    folder.write("hyp", rttm("a", &[(0.0, 4.0, "x"), (4.0, 6.0, "y")]));
    check(&folder, "", &[("speech", 6.0), ("der", 2.0 / 6.0)]);
    check(&folder, "--collar 0.5", &[("speech", 2.0), ("confusion", 0.75)]);
}

#[test]
fn folders_are_pooled_and_a_missing_recording_is_missed() {
    let folder = Folder::new();
    folder.write("ref/a.rttm", rttm("a", &[(0.0, 6.0, "ann")]));
    folder.write("ref/deep/b.RTTM", rttm("b", &[(0.0, 2.0, "bo")]));
    folder.write("hyp/all.rttm", rttm("a", &[(0.0, 6.0, "S1")]) + &rttm("c", &[(0.0, 1.0, "S1")]));
    check(&folder, "--quiet", &[("miss", 0.25), ("jer", 0.5), ("count_accuracy", 0.5)]);
    let warnings = folder.run("score --ref ref --hyp hyp").stderr;
    assert!(warnings.contains("b is missing") && warnings.contains("c has no reference"), "{warnings}");

    folder.write("hyp/again.rttm", rttm("a", &[(0.0, 6.0, "S1")]));
    folder.fails("score --ref ref --hyp hyp", 1, &["all.rttm: the recording a is in", "again.rttm"]);
    folder.write("hyp/again.rttm", "\nSPEAKER z 1 one 2 <NA> <NA> x <NA>\n");
    folder.fails("score --ref ref --hyp hyp", 1, &["again.rttm: line 2: "]);
    folder.fails("score --ref ref --hyp ref --collar -1", 2, &["collar is -1"]);
}
