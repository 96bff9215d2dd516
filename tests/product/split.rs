//! `whospoke split`

use crate::common::*;
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

const SPEC: WavSpec =
    WavSpec { channels: 2, sample_rate: 44_100, bits_per_sample: 16, sample_format: SampleFormat::Int };

/// Three seconds in `t.wav`, which hold every 16-bit value, and these turns in `t.rttm`.
fn prepared(turns: &[(f64, f64, &str)]) -> (Folder, Vec<i16>) {
    let (folder, samples) = (Folder::new(), (0..6 * 44_100i64).map(|i| (i * 7919) as i16).collect::<Vec<_>>());
    let mut writer = WavWriter::create(folder.path("t.wav"), SPEC).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    let line =
        |(start, length, name): &(f64, f64, &str)| format!("SPEAKER t 1 {start} {length} <NA> <NA> {name} <NA> <NA>\n");
    folder.write("t.rttm", turns.iter().map(line).collect::<String>());
    (folder, samples)
}

fn clip(folder: &Folder, name: &str) -> (WavSpec, Vec<i16>) {
    let reader = WavReader::open(folder.path(name)).unwrap();
    (reader.spec(), reader.into_samples().map(Result::unwrap).collect())
}

fn visible(folder: &Folder) -> Vec<String> {
    folder.files().into_iter().filter(|file| !file.contains("/.")).collect()
}

#[test]
fn clips_hold_the_very_samples_of_overlapping_turns() {
    let (folder, source) = prepared(&[(0.1, 1.0, "Ann"), (0.5, 1.5, "Bo"), (2.5, 9.0, "Ann")]);
    let part = |from: usize, to: usize| source[2 * 4410 * from..2 * 4410 * to].to_vec();
    folder.ok("split t.wav --turns t.rttm -o out");
    assert!(clip(&folder, "out/t_Ann.wav") == (SPEC, [part(1, 11), part(25, 30)].concat()));
    assert!(clip(&folder, "out/t_Bo.wav") == (SPEC, part(5, 20)));
    assert_eq!(
        folder.read("out/t_speakers.csv"),
        "file,speaker,start,end,duration\nt_Ann.wav,Ann,0.100,3.000,1.500\nt_Bo.wav,Bo,0.500,2.000,1.500\n"
    );
    folder.ok("split t.wav --turns t.rttm -o out --per-turn --channel 2");
    let right: Vec<i16> = part(25, 30).into_iter().skip(1).step_by(2).collect();
    assert!(clip(&folder, "out/t_0003_Ann.wav") == (WavSpec { channels: 1, ..SPEC }, right));
    assert_eq!(folder.read("out/t_turns.csv").lines().count(), 4);
}

#[test]
fn without_turns_it_diarizes_and_each_clip_is_one_person() {
    let folder = Folder::new();
    let piped = Run::of(folder.command("split - -o out").pipe_stdin(SAMPLE).unwrap());
    assert_eq!((piped.status, &*piped.stderr), (0, ""));
    let counts = folder.ok("count out -q --format csv");
    assert_eq!(counts.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect::<Vec<_>>(), ["1"; 3]);
}

#[test]
fn hostile_names_stay_in_the_folder_and_apart() {
    let names = ["../../up", "/root", "a\\b", "=cmd|x", "ann", "ANN", &"长".repeat(200)];
    let (folder, _) = prepared(&names.map(|name| (0.0, 1.0, name)));
    folder.ok("split t.wav --turns t.rttm -o deep/out");
    let rows = csv::Reader::from_path(folder.path("deep/out/t_speakers.csv")).unwrap().into_records();
    let rows: Vec<csv::StringRecord> = rows.map(Result::unwrap).collect();
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with('=')) && rows.iter().any(|row| &row[1] == "'=cmd|x"));
    let mut listed: Vec<String> = rows.iter().map(|row| format!("deep/out/{}", &row[0])).collect();
    assert!(listed.iter().all(|file| file.matches(['/', '\\']).count() == 2));
    assert_eq!(listed.iter().map(|file| file.to_lowercase()).collect::<std::collections::HashSet<_>>().len(), 7);
    listed.extend(["deep/out/t_speakers.csv", "t.rttm", "t.wav"].map(String::from));
    listed.sort();
    assert_eq!(visible(&folder), listed);
}

#[test]
fn a_foreign_file_is_kept_and_wrong_turns_are_refused() {
    let (folder, _) = prepared(&[(0.0, 1.0, "Ann")]);
    folder.write("out/t_Ann.wav", "mine");
    folder.fails("split t.wav --turns t.rttm -o out", 1, &["t_Ann.wav", "--force"]);
    assert_eq!(folder.read("out/t_Ann.wav"), "mine");
    folder.ok("split t.wav --turns t.rttm -o out --force");
    folder.ok("split t.wav --turns t.rttm -o out");
    folder.write("late.rttm", "SPEAKER t 1 60 1 <NA> <NA> Bo <NA> <NA>\n");
    folder.fails("split t.wav --turns late.rttm -o out", 1, &["late.rttm", "past the end"]);
    assert_eq!(visible(&folder), ["late.rttm", "out/t_Ann.wav", "out/t_speakers.csv", "t.rttm", "t.wav"]);
}

#[test]
fn clean_clips_hold_one_person_within_the_bounds_and_replace_older_ones() {
    let folder = Folder::new();
    folder.ok("split SAMPLE -o out --per-turn");
    folder.ok("split SAMPLE -o out --clean --min-length 1.5 --max-length 4");
    let rows = csv::Reader::from_path(folder.path("out/conversation_turns.csv")).unwrap().into_deserialize();
    let rows: Vec<(String, String, f64, f64, f64)> = rows.map(Result::unwrap).collect();
    for (_, speaker, start, end, length) in &rows {
        assert!((1.5..=4.0).contains(length), "{length}");
        assert!(reference().iter().all(|turn| turn.2 == *speaker || turn.1 <= *start || *end <= turn.0), "{start}");
    }
    assert_errors_under(0.4, &rows.iter().map(|row| (row.2, row.3, row.1.clone())).collect::<Vec<_>>());
    assert_eq!(visible(&folder).len(), rows.len() + 1);
    folder.fails("split SAMPLE -o out --clean --min-length 5 --max-length 2", 2, &["max-length"]);
}

#[test]
fn a_folder_becomes_a_data_set_and_resumes() {
    let (folder, _) = prepared(&[(0.0, 1.0, "S1"), (1.0, 2.0, "=Ann-Lee")]);
    for name in ["in/t.wav", "in/deep/u.wav"] {
        std::fs::copy(folder.path("t.wav"), folder.path(name)).unwrap();
    }
    folder.write("t.rttm", folder.read("t.rttm") + &folder.read("t.rttm").replace(" t ", " u "));
    let summary =
        |kind: &str| folder.run(&format!("split in --turns t.rttm -o in/out --per-turn --manifest {kind}")).stderr;
    assert!(summary("kaldi").starts_with("2 done") && summary("kaldi").starts_with("0 done, 2 skipped"));
    // Kaldi's clips have 16 bits whatever their source has, so NeMo's are others.
    assert!(summary("nemo").starts_with("2 done"));
    let manifest = folder.read("in/out/manifest.json");
    let lines: Vec<serde_json::Value> = manifest.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines.iter().map(|line| &line["label"]).collect::<Vec<_>>(), ["t_S1", "=Ann-Lee", "u_S1", "=Ann-Lee"]);
    for line in lines {
        let clip = WavReader::open(line["audio_filepath"].as_str().unwrap()).unwrap();
        assert_eq!((clip.spec().channels, Some(f64::from(clip.duration()) / 44_100.0)), (1, line["duration"].as_f64()));
    }
    assert_eq!(
        folder.read("in/out/spk2utt"),
        "_Ann_Lee _Ann_Lee-t_0002__Ann-Lee _Ann_Lee-u_0002__Ann-Lee\nt_S1 t_S1-t_0001_S1\nu_S1 u_S1-u_0001_S1\n"
    );
    assert!(folder.read("in/out/wav.scp").ends_with("/in/out/deep/u_0001_S1.wav\n"));
    std::fs::remove_file(folder.path("in/out/t_0001_S1.wav")).unwrap();
    assert!(summary("nemo").starts_with("1 done, 1 skipped"));
}

#[test]
fn a_kaldi_folder_has_one_form_and_keeps_earlier_recordings() {
    let folder = Folder::new();
    folder.write("turns.txt", "0\t1\tAnn\n");
    for (name, rate) in [("a", 48_000), ("b", 8_000)] {
        folder.wav_as(&format!("{name}.wav"), &hiss(4, 0.1), rate, 1);
        folder.ok(&format!("split {name}.wav --turns turns.txt -o out --manifest kaldi"));
    }
    assert_eq!(folder.read("out/text"), "Ann-a_Ann\nAnn-b_Ann\n");
    for line in folder.read("out/wav.scp").lines() {
        let clip = WavReader::open(line.split_once(' ').unwrap().1).unwrap();
        assert_eq!((clip.spec().sample_rate, clip.spec().bits_per_sample, clip.duration()), (48_000, 16, 48_000));
    }
}
