//! Turns that come back in any format: `convert`, `stats`, `score`, `--speech` and `--speakers-from`

use crate::common::*;
use serde_json::json;

const TURNS: &str = "0.5\t5\tZoë \"Z\" <b>&\n4\t8.001\t=Bo, Jr\n10\t12\tZoë \"Z\" <b>&\n";

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("talk.txt", TURNS);
    folder
}

#[test]
fn every_command_reads_every_format() {
    let (folder, subtitles) = (prepared(), "1\n00:00:06,000 --> 00:00:07,000\nHello.\n");
    folder.write("words.srt", subtitles);
    let figures = folder.ok("stats talk.txt --format json");
    for extension in ["json", "csv", "txt", "TextGrid", "vtt", "srt"] {
        let file = format!("{extension}/talk.{extension}");
        folder.ok(&format!("convert talk.txt -o {file}"));
        assert_eq!(folder.ok(&format!("stats {extension} --format json")), figures, "{extension}");
        assert_eq!(folder.json(&format!("score --ref talk.txt --hyp {file}"))["total"]["der"], 0.0);
        assert!(folder.ok(&format!("label words.srt --turns {file}")).ends_with("=Bo, Jr: Hello.\n"));
        let piped = Run::of(folder.command("convert - --format audacity").write_stdin(folder.read(&file)));
        assert_eq!(piped.stdout, folder.ok("convert talk.txt --format audacity"), "{extension}");
    }
}

#[test]
fn the_figures_are_those_counted_by_hand() {
    let folder = prepared();
    folder.write("talk.txt", "0\t5\tS1\n4\t8\tS2\n10\t11\tS3\n");
    let talk = |speaker, seconds, share, turns, longest, interruptions| json!({"speaker": speaker, "seconds": seconds, "share": share, "turns": turns, "longest": longest, "interruptions": interruptions});
    let talk = [talk("Ann", 6.0, 0.6, 2, 5.0, 0), talk("S2", 4.0, 0.4, 1, 4.0, 1)];
    let line = "stats talk.txt --name S1=Ann --name S3=Ann";
    let wanted = json!({"id": "talk", "speech": 9.0, "overlap": 1.0, "pauses": 1, "pause_seconds": 2.0, "talk": talk});
    assert_eq!(folder.json(line), wanted);
    assert!(
        folder.ok(&format!("{line} --format csv")).ends_with("\ntalk,S2,4.000,0.4000,1,4.000,1,9.000,1.000,1,2.000\n")
    );
    assert!(folder.ok(line).contains("\n  Ann         0:06    60%      2     5.0 s              0\n"));
}

#[test]
fn a_folder_gives_its_turns_and_nothing_else() {
    let folder = prepared();
    folder.write("in/a.rttm", "SPEAKER a 1 0 2 <NA> <NA> Ann <NA> <NA>\n");
    folder.write("in/b.txt", "0\t1\tBo\n");
    folder.write("in/notes.txt", "Recorded on 3 May.\n");
    folder.write("in/a.json", json!({"segments": [{"start": 0, "end": 1, "text": "It turns."}]}).to_string());
    folder.write("in/c.srt", "1\n00:00:00,000 --> 00:00:01,000\nNote: these are words.\n");
    let table = "id,start,end,duration,speaker\na,0.000,2.000,2.000,Ann\nb,0.000,1.000,1.000,Bo\n";
    assert_eq!(folder.ok("convert in --format csv"), table);
    folder.fails("convert in --format textgrid", 2, &["one recording", "folder"]);
    folder.ok("convert in --format textgrid -o grids");
    assert_eq!(folder.ok("convert grids --format csv"), table);
    folder.write("in/a.txt", "0\t2\tCorrected\n");
    assert!(folder.run("stats in").stderr.starts_with("in/a.txt: warning: it is not used: in/a.rttm has other turns"));
    folder.fails("convert talk.txt -o talk.txt", 2, &["overwrite"]);
    folder.fails("convert talk.txt -o in/c.srt", 1, &["in/c.srt", "we did not write it"]);
}

#[test]
fn scores_can_be_csv_and_a_file_without_ids_needs_no_matching_name() {
    let folder = Folder::new();
    folder.write("ref.rttm", "SPEAKER a 1 0 4 <NA> <NA> Ann <NA> <NA>\n");
    folder.write("labels.txt", "0\t3\tS1\n");
    let table = folder.ok("score --ref ref.rttm --hyp labels.txt --format csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split(',').take(4).collect()).collect();
    let wanted = [
        ["id", "speech", "der", "miss"],
        ["a", "4.000", "0.250000", "0.250000"],
        ["total", "4.000", "0.250000", "0.250000"],
    ];
    assert_eq!(rows, wanted);
}

#[test]
fn a_batch_takes_its_counts_and_speech_from_files() {
    let folder = Folder::new();
    ["in/a.wav", "in/b.wav"].iter().for_each(|name| folder.wav(name, &sample()));
    folder.write("counts.csv", "File;Speakers\nin/a.wav;2\nb;4\n");
    folder.write("ref/a.txt", "0\t1\tx\n");
    let counts = folder.ok("count in --speakers-from counts.csv --format csv -q");
    assert_eq!(counts, "id,speakers,probability\na,2,1.0000\nb,4,1.0000\n");
    let run = folder.run("count in --speakers-from ref -q");
    assert!(run.status == 1 && run.stdout.starts_with("a: 1 speaker") && run.stderr.contains("no recording b"));
    folder.write("speech/a.lab", "0 1 sil\n1 3.5 speech\n");
    assert_eq!(turns(&folder.ok("diarize in/a.wav --speech speech")), [(1.0, 3.5, "S1".into())]);
}

#[test]
fn a_turn_given_to_the_wrong_speaker_is_the_least_sure() {
    let mut wrong = reference();
    let last = wrong.iter().rposition(|turn| turn.2 == "S1").unwrap();
    wrong[last].2 = "S2".into();
    let at = std::time::Duration::from_secs_f64;
    let mut options = whospoke::Options::default();
    options.turns = whospoke::Timeline::from_turns(wrong.into_iter().map(|(a, b, who)| (at(a)..at(b), who))).ok();
    let mut confidence = whospoke::Diarizer::default().diarize_file(SAMPLE, &options).unwrap().confidence;
    let own = confidence.remove(last);
    assert!(own < 0.5 && confidence.iter().all(|&other| own < other && other <= 1.0), "{own} {confidence:?}");
}
