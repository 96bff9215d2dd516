//! `--voices`, `--name`, `--embeddings` and `whospoke link`

use crate::common::*;

fn speakers(rttm: &str) -> Vec<String> {
    let mut all: Vec<String> = turns(rttm).into_iter().map(|turn| turn.2).collect();
    all.dedup();
    all
}

/// Two recordings without a word in common: S1 and S2 speak in `a`, and S3, S2 and S1 in `b`.
fn episodes() -> Folder {
    let (folder, [first, second, third]) = (Folder::new(), ["S1", "S2", "S3"].map(voice));
    folder.wav("in/a.wav", &[&first[0][..], &second[0]].concat());
    folder.wav("in/b.wav", &[third.concat(), second[1..].concat(), first[1..].concat()].concat());
    folder
}

#[test]
fn known_voices_get_their_names_and_a_stranger_gets_none() {
    let folder = episodes();
    folder.wav("voices/Zoë O'Neil.wav", &voice("S1")[0]);
    folder.wav("voices/John/monday/1.WAV", &voice("S2")[0]);
    folder.write("voices/notes.txt", "no sample");
    assert_eq!(speakers(&folder.ok("diarize in/b.wav --voices voices")), ["S1", "John", "Zoë_O'Neil"]);
    let talk = &folder.json("diarize in/b.wav --voices voices")["talk"];
    assert!(talk[0].get("probability").is_none() && talk[0].get("embedding").is_none());
    assert!(talk[2]["speaker"] == "Zoë O'Neil" && talk[2]["probability"].as_f64() > Some(0.8), "{talk}");
    assert_eq!(folder.ok("count . --voices voices -q").lines().count(), 2, "the samples are no inputs");
}

#[test]
fn a_doubtful_sample_gets_a_message() {
    let folder = episodes();
    folder.wav("voices/Ann.wav", &voice("S1")[0]);
    folder.wav("voices/Twin.wav", &voice("S1")[1..].concat());
    folder.wav("voices/Brief.wav", &voice("S2")[0][..RATE]);
    folder.wav("voices/Crowd.wav", &sample());
    let run = folder.run("count in/a.wav --voices voices");
    let wanted = ["Brief.wav: warning: it has too little", "Crowd.wav: warning: it seems to hold 3", "Twin and Ann"];
    assert!(run.status == 0 && wanted.iter().all(|words| run.stderr.contains(words)), "{}", run.stderr);
    folder.write("voices/Bad.wav", "not audio");
    folder.fails("count in/a.wav --voices voices", 1, &["Bad.wav"]);
    folder.write("empty/notes.txt", "");
    folder.fails("count in/a.wav --voices empty", 1, &["empty: it has no samples"]);
}

#[test]
fn other_samples_or_names_make_results_stale() {
    let folder = episodes();
    let summary = |flags: &str| folder.run(&format!("diarize in --voices voices -o out {flags}")).stderr;
    folder.wav("voices/Ann.wav", &voice("S1")[0]);
    assert!(summary("").starts_with("2 done") && summary("").starts_with("0 done"));
    folder.wav("voices/Ann.wav", &voice("S2")[0]);
    assert!(summary("").starts_with("2 done") && summary("--name S1=Bo").starts_with("2 done"));
    assert_eq!(speakers(&folder.read("out/a.rttm")), ["Bo", "Ann"]);
}

#[test]
fn one_name_for_two_speakers_merges_them() {
    let folder = Folder::new();
    let found = folder.json("diarize SAMPLE --name s1=Ann --name S3=Ann --name S2=a=b");
    let names: Vec<_> =
        found["talk"].as_array().unwrap().iter().map(|talk| talk["speaker"].as_str().unwrap()).collect();
    assert_eq!((names, found["speakers"].as_u64()), (vec!["Ann", "a=b"], Some(2)));
    assert!(folder.run("diarize SAMPLE --name S9=Ann").stderr.contains("no speaker S9"));
    folder.fails("diarize SAMPLE --name Ann", 2, &["S1=Ann"]);
    folder.fails("diarize SAMPLE --name S1=Ann --name s1=Bo", 2, &["two names"]);
}

#[test]
fn embeddings_are_nearest_for_one_person() {
    let folder = episodes();
    let [a, b] = ["a", "b"].map(|name| folder.json(&format!("diarize in/{name}.wav --embeddings")));
    let cosine = |i: usize, j: usize| -> f64 {
        let [a, b] = [&a["talk"][i], &b["talk"][j]].map(|talk| talk["embedding"].as_array().unwrap());
        a.iter().zip(b).map(|(a, b)| a.as_f64().unwrap() * b.as_f64().unwrap()).sum()
    };
    assert!(cosine(0, 2) > cosine(0, 0).max(cosine(0, 1)) + 0.2 && cosine(0, 2) < 1.0);
    assert_eq!(a["embedding_model"], whospoke::Voice::model());
    folder.fails("diarize in/a.wav --embeddings -o a.rttm", 2, &["JSON"]);
}

#[test]
fn link_gives_one_label_to_each_person_in_any_order_and_resumes() {
    let folder = episodes();
    assert!(folder.run("link in/a.wav -o out").stderr.is_empty());
    let run = folder.run("link in/b.wav in/a.wav -o out");
    assert!(run.status == 0 && run.stderr.starts_with("1 done, 1 skipped"), "{}", run.stderr);
    assert_eq!(["a", "b"].map(|id| speakers(&folder.read(&format!("out/{id}.rttm"))).join(" ")), ["S1 S2", "S3 S2 S1"]);
    assert_eq!(folder.ok("link in -o other -q"), run.stdout);
    for file in ["a.rttm", "b.rttm", "speakers.csv"] {
        assert_eq!(folder.read(&format!("out/{file}")), folder.read(&format!("other/{file}")));
    }
    let table = folder.read("out/speakers.csv");
    let mut rows: Vec<&str> = table.lines().skip(1).map(|row| &row[..4]).collect();
    rows.sort();
    assert_eq!(rows, ["S1,a", "S1,b", "S2,a", "S2,b", "S3,b"]);
    assert_errors_under(0.07, &turns(&folder.ok("diarize SAMPLE --voices out/voices")));
    assert!(folder.run("link in/a.wav -o out").stderr.contains("1 of the recordings linked here before"));
}

#[test]
fn a_name_given_once_spreads_and_stays() {
    let folder = episodes();
    folder.ok("link in -o out -q");
    folder.write("out/a.rttm", folder.read("out/a.rttm").replace("S2", "John"));
    let refused = folder.run("link in -o out -q");
    assert!(refused.status == 1 && refused.stderr.starts_with("out/a.rttm: it was edited; give --turns out"));
    assert!(folder.run("link in -o out --turns out").stderr.starts_with("0 done, 2 skipped"));
    std::fs::rename(folder.path("out/voices/S1.wav"), folder.path("out/voices/Ann Lee.wav")).unwrap();
    // Other settings need a new analysis, which keeps the corrections.
    assert!(folder.run("link in -o out --max-speakers 5").stderr.starts_with("2 done"));
    assert_eq!(speakers(&folder.read("out/b.rttm")), ["S3", "John", "Ann_Lee"]);
    let samples: Vec<String> = folder.files().into_iter().filter(|file| file.starts_with("out/voices")).collect();
    assert_eq!(samples, ["out/voices/Ann Lee.wav", "out/voices/John.wav", "out/voices/S3.wav"]);
}

#[test]
fn stored_turns_outlive_their_model_and_a_later_format_is_kept() {
    let folder = episodes();
    folder.write("a.txt", "0\t3\tAnn\n");
    folder.ok("link in/a.wav -o out --turns a.txt");
    let name = folder.files().into_iter().find(|file| file.contains("analyses")).unwrap();
    folder.write(&name, folder.read(&name).replace(whospoke::Voice::model(), "older"));
    folder.ok("link in/a.wav -o out");
    assert_eq!(turns(&folder.read("out/a.rttm")), [(0.0, 3.0, "Ann".into())]);
    assert!(folder.read(&name).contains(whospoke::Voice::model()));
    folder.write(&name, r#"{"format": 2}"#);
    folder.fails("link in/a.wav -o out", 1, &["later version"]);
}

#[test]
fn labels_stay_with_their_people_when_an_earlier_recording_is_added() {
    let folder = episodes();
    folder.ok("link in/b.wav -o out");
    let before = folder.read("out/b.rttm");
    folder.ok("link in -o out -q");
    assert_eq!((folder.read("out/b.rttm"), speakers(&folder.read("out/a.rttm")).join(" ")), (before, "S3 S2".into()));
}

#[test]
fn corrections_outlast_a_new_tag_a_damaged_analysis_and_diarize() {
    let folder = episodes();
    folder.ok("link in/a.wav -o out");
    folder.write("out/a.rttm", "SPEAKER a 1 0.250 3.125 <NA> <NA> Ann <NA> <NA>\n");
    folder.ok("link in/a.wav -o out --turns out");
    let (corrected, analysis) =
        (folder.read("out/a.rttm"), folder.files().into_iter().find(|file| file.contains("analyses")));
    folder.fails("diarize in/a.wav -o out/", 1, &["out/a.rttm", "corrections"]);
    folder.write("in/a.wav", [&std::fs::read(folder.path("in/a.wav")).unwrap()[..], b"LIST\x04\0\0\0INFO"].concat());
    folder.ok("link in/a.wav -o out");
    assert_eq!(folder.read("out/a.rttm"), corrected);
    folder.write(&analysis.unwrap(), "{");
    folder.run("link in/a.wav -o out");
    assert!(folder.read("out/a.rttm") == corrected && corrected.contains(" 0.250 3.125 <NA> <NA> Ann "));
}

#[test]
fn a_name_is_the_same_however_its_accents_are_stored() {
    let folder = Folder::new();
    folder.write("t.txt", "0\t1\tZoe\u{308}\n1\t2\tZoë\n2\t3\tS1\n");
    assert_eq!(folder.json("convert t.txt --name S1=Zoe\u{308}")["speakers"], 1);
    folder.fails("convert t.txt --name S1=Ann,S2=Bo", 2, &["each pair by itself"]);
}
