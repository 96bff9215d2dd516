//! The scorer, on timelines small enough to work by hand. `scripts/checks/scorer.py` compares it with other tools.

use crate::common::*;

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
    let run = folder.run("score --ref ref --hyp hyp");
    assert!(run.status == 1 && run.stderr.starts_with("hyp/again.rttm: line 2: ") && run.stdout.contains("\na "));
    folder.fails("score --ref ref --hyp ref --collar -1", 2, &["collar is -1"]);
}

/// The rates are md-eval's.
#[test]
fn the_references_other_lines_say_what_is_scored() {
    let folder = Folder::new();
    folder.write("hyp", rttm("a", &[(0.0, 7.0, "x"), (7.0, 12.0, "y")]));
    let line = |kind: &str, times: &str, subtype: &str| format!("{kind} a 1 {times} <NA> {subtype} <NA> <NA>\n");
    for (lines, speech, der) in [
        (String::new(), 8.0, 2.0 / 8.0),
        (line("NOSCORE", "5.5 1", "<NA>"), 7.0, 1.0 / 7.0),
        (line("SEGMENT", "0 11", "eval"), 8.0, 5.0 / 8.0),
        // Half a second more on each side, but not into another turn or a word.
        (line("NON-LEX", "6 0.25", "laugh"), 6.75, 0.75 / 6.75),
        (line("NON-LEX", "5.25 0.75", "cough"), 6.5, 0.5 / 6.5),
        (line("NON-LEX", "5.25 0.75", "cough") + &line("LEXEME", "6.25 1", "lex"), 6.75, 0.75 / 6.75),
    ] {
        folder.write("ref", rttm("a", &[(1.0, 5.0, "ann"), (5.0, 9.0, "bo")]) + &lines);
        check(&folder, "", &[("speech", speech), ("der", der)]);
    }
}

#[test]
fn a_uem_may_name_the_audio_and_a_dotted_id_stays() {
    let folder = Folder::new();
    for name in ["ref", "hyp"] {
        folder.write(name, ["a", "b.Mix", "c"].map(|id| rttm(id, &[(0.0, 9.0, "x")])).concat());
    }
    folder.write(
        "uem",
        "Regions of 3 March\naudio/a.sph 1 0 1*\nb.Mix 1 0 2 good\nC:\\audio\\c.wav 1 0 3\nc.part2 1 5 6\n",
    );
    check(&folder, "--uem uem", &[("speech", 6.0)]);
    folder.write("uem", "a 1 0:00 0:05\nc 1 0 5\n");
    folder.fails("score --ref ref --hyp hyp --uem uem", 1, &["uem: line 1"]);
}

#[test]
fn names_in_another_encoding_stay_apart() {
    let folder = Folder::new();
    folder.write("ref", b"SPEAKER a 1 0 2 <NA> <NA> Zo\xeb <NA>\nSPEAKER a 1 2 7 <NA> <NA> Zo\xe9 <NA>\n");
    folder.write("hyp", rttm("a", &[(0.0, 2.0, "x"), (2.0, 9.0, "y")]));
    check(&folder, "", &[("der", 0.0), ("count_accuracy", 1.0)]);
}

#[test]
fn the_most_speakers_are_mapped_even_if_all_talk_at_once() {
    let folder = Folder::new();
    let crowd = |count: u32, shift: f64| -> String {
        (0..count)
            .map(|i| rttm("a", &[(f64::from(i) + shift, f64::from(i + 4000), &format!("{shift}-{}", i * 7 % count))]))
            .collect()
    };
    folder.write("ref", crowd(2000, 0.0));
    folder.write("hyp", crowd(2000, 0.5));
    check(&folder, "", &[("miss", 0.5 / 4000.0), ("false_alarm", 0.0), ("confusion", 0.0)]);
    folder.write("hyp", crowd(2001, 0.5));
    folder.fails("score --ref ref --hyp hyp", 1, &["limit of 2000"]);
}
