//! Editors' formats, the report and the manual. `scripts/checks/formats.py` and `scripts/checks/report.py` try them in
//! other programs.

use crate::common::*;
use serde_json::Value;

/// A file's name that is markup, a formula, a place to fill and the end of a string.
const HOSTILE: &str = "=1+1,\"<img>&%%data%%';";

fn embedded(page: &str) -> Value {
    let (_, data) = page.split_once("<script id=\"data\" type=\"application/json\">").unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_extension_picks_the_format_in_any_case() {
    let folder = Folder::new();
    folder.wav("a.wav", &voice("S1")[0]);
    let (start, end, _) = turns(&folder.ok("diarize a.wav")).remove(0);
    for (file, format, opening) in [
        ("x.CSV", "csv", format!("id,start,end,duration,speaker\na,{start:.3},{end:.3},{:.3},S1\n", end - start)),
        ("x.txt", "Audacity", format!("{start:.3}\t{end:.3}\tS1\n")),
        ("x.textgrid", "TextGrid", "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n".into()),
        ("x.srt", "srt", format!("1\n00:00:{start:06.3} --> 00:00:{end:06.3}\nS1:\n\n").replace('.', ",")),
        ("x.Vtt", "vtt", format!("WEBVTT\n\n00:00:{start:06.3} --> 00:00:{end:06.3}\n<v S1>")),
    ] {
        folder.ok(&format!("diarize a.wav -o {file}"));
        assert!(folder.read(file).starts_with(&opening), "{}", folder.read(file));
        assert_eq!(folder.read(file), folder.ok(&format!("diarize a.wav --format {format}")));
    }
}

#[test]
fn several_recordings_share_a_csv_header_but_no_textgrid() {
    let folder = Folder::new();
    ["in/a.wav", "in/b.wav"].iter().for_each(|name| folder.wav(name, &voice("S1")[0]));
    let table = folder.ok("diarize in --format csv -q");
    assert_eq!(table.lines().map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>(), ["id", "a", "b"]);
    folder.fails("diarize in --format textgrid", 2, &["one recording", "-o"]);
    folder.ok("diarize in --format textgrid -q -o out");
    assert_eq!(folder.read("out/b.TextGrid"), folder.ok("diarize in/b.wav --format textgrid"));
}

#[test]
#[cfg(unix)]
fn a_hostile_file_name_stays_text_in_every_format() {
    let (folder, input) = (Folder::new(), format!("./{HOSTILE}.wav"));
    folder.wav(&input, &voice("S1")[0]);
    let text = |format: &str| folder.ok(&format!("diarize {input} --format {format}"));
    let row = csv::Reader::from_reader(text("csv").as_bytes()).records().next().unwrap().unwrap();
    assert_eq!((row.len(), &row[0]), (5, &*format!("'{HOSTILE}")));
    assert_eq!(turns(&text("rttm")).len(), 1);
    assert_eq!(folder.json(&format!("diarize {input}"))["id"], HOSTILE);
    assert!(["audacity", "textgrid", "vtt", "srt"].iter().all(|format| !text(format).contains("img")));

    folder.write("ref.rttm", "SPEAKER x 1 0 5 <NA> <NA> </script><!--<img> <NA> <NA>\n");
    let run = folder.run(&format!("report {input} --ref ref.rttm -o page.html"));
    assert!(run.stderr.starts_with("ref.rttm: warning: its turns are of the recording x"), "{}", run.stderr);
    let page = folder.read("page.html");
    assert!(!page.contains("<img") && page.contains("<title>=1+1,\"&lt;img&gt;&amp;%%data%%'; "));
    assert_eq!(embedded(&page)["reference"]["speakers"][0]["name"], "</script><!--<img>");
}

#[test]
fn the_report_holds_what_diarize_and_score_say() {
    let folder = Folder::new();
    folder.write("ref.rttm", include_str!("../../fixtures/conversation.rttm"));
    folder.ok("report SAMPLE --ref ref.rttm --speakers 2 -o page.html");
    folder.ok("diarize SAMPLE --speakers 2 -o hyp.rttm");
    let (data, found) = (embedded(&folder.read("page.html")), folder.json("diarize SAMPLE --speakers 2"));
    assert!(["turns", "talk", "posterior"].iter().all(|&key| data[key] == found[key]));
    let der = 100.0 * data["reference"]["rates"][0]["der"].as_f64().unwrap();
    assert!(der > 20.0 && folder.ok("score --ref ref.rttm --hyp hyp.rttm --collar 0").contains(&format!("{der:.2}")));
    assert!(folder.read("page.html").contains("src=\"data:audio/wav;base64,UklGR"));
}

#[test]
fn a_long_recording_is_linked() {
    let folder = Folder::new();
    folder.wav_as("audio/a#1.wav", &vec![0.0; 26 * 60 * 4000], 4000, 1);
    folder.path("pages/page.html");
    let run = folder.run("report audio/a#1.wav -o pages/page.html");
    assert!(run.status == 0 && run.stderr.contains("links to it"), "{}", run.stderr);
    assert!(folder.read("pages/page.html").contains("src=\"../audio/a%231.wav\""));

    // A browser would play the mix of the file's channels.
    assert!(folder.run("report audio/a#1.wav --channel 1 -o pages/page.html").stderr.contains("links to a copy"));
    let copy = embedded(&folder.read("pages/page.html"))["audio"]["name"].as_str().unwrap().to_owned();
    assert_eq!(hound::WavReader::open(folder.path(&format!("pages/{copy}"))).unwrap().duration(), 26 * 60 * 16_000);
}

#[test]
fn a_report_that_fails_leaves_nothing() {
    let folder = Folder::new();
    folder.write("ref.rttm", "SPEAKER a 1 zero 5 <NA> <NA> x <NA> <NA>\n");
    folder.fails("report SAMPLE --ref ref.rttm -o page.html", 1, &["ref.rttm", "line 1"]);
    folder.write("ref.rttm", "SPEAKER a 1 0 5 <NA> <NA> x <NA> <NA>\n");
    folder.fails("report SAMPLE --ref ref.rttm -o ref.rttm", 2, &["overwrite"]);
    folder.fails("report missing.wav -o page.html", 1, &["missing.wav"]);
    assert_eq!(folder.files(), ["ref.rttm"]);
    assert_eq!(folder.read("ref.rttm"), "SPEAKER a 1 0 5 <NA> <NA> x <NA> <NA>\n");
}

#[test]
fn the_manual_and_the_completions_know_every_command() {
    let (folder, commands) = (
        Folder::new(),
        ["diarize", "changes", "count", "score", "report", "label", "split", "fetch", "link", "convert", "stats"],
    );
    let page = folder.ok("man");
    assert!(commands.iter().all(|command| page.contains(&format!(".SH \"WHOSPOKE {}\"", command.to_uppercase()))));
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.ok(&format!("completions {shell}"));
        assert!(commands.iter().chain(&["per-turn"]).all(|word| script.contains(word)), "{shell}");
        assert!(!script.contains("stages"), "{shell} offers the benchmarks' hidden command");
    }
}
