//! Batches that resume, survive being killed, and split into shards.

use crate::common::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// That of `out/0/call 0.rttm`, named by the digest of its path under `out`.
const RECORD: &str = "out/.whospoke/records/c359ab96ac3732061b95a5f99a63d3f0.json";

/// Clips of the sample, with equal stems in different folders.
fn corpus(count: usize) -> Folder {
    let (folder, sample) = (Folder::new(), sample());
    (0..count)
        .for_each(|i| folder.wav(&format!("in/{}/call {}.wav", i % 3, i / 3), &sample[i * RATE / 2..][..2 * RATE]));
    folder
}

fn contents(folder: &Folder, under: &str) -> Vec<(String, String)> {
    folder.files().iter().filter_map(|name| Some((name.strip_prefix(under)?.to_owned(), folder.read(name)))).collect()
}

/// The start of the summary.
fn summary(folder: &Folder, line: &str) -> String {
    folder.run(line).stderr.lines().last().unwrap().split(';').next().unwrap().to_owned()
}

#[test]
fn a_rerun_redoes_only_what_changed() {
    let folder = corpus(4);
    let again = |flags: &str| summary(&folder, &format!("diarize in -o out {flags}"));
    assert_eq!(again(""), "4 done, 0 skipped as finished, 0 failed");
    assert_eq!(again("--jobs 1"), "0 done, 4 skipped as finished, 0 failed");

    let (audio, record) =
        (folder.path("in/0/call 0.wav"), folder.files().into_iter().find(|name| name.ends_with(".json")).unwrap());
    let time = audio.metadata().unwrap().modified().unwrap();
    folder.wav("in/0/call 0.wav", &sample()[30 * RATE..32 * RATE]);
    std::fs::File::options().write(true).open(audio).unwrap().set_modified(time).unwrap();
    std::fs::remove_file(folder.path("out/1/call 0.rttm")).unwrap();
    assert_eq!(again(""), "2 done, 2 skipped as finished, 0 failed");

    folder.write(&record, folder.read(&record).replace(env!("CARGO_PKG_VERSION"), "0.0.1"));
    assert_eq!(again(""), "1 done, 3 skipped as finished, 0 failed");
    assert_eq!(again("--speakers 2"), "4 done, 0 skipped as finished, 0 failed");

    let model = format!("\"model\":\"{:016x}\"", whospoke::Diarizer::model_fingerprint());
    folder.write(&record, folder.read(&record).replace(&model, "\"model\":\"0123456789abcdef\""));
    assert_eq!(again("--speakers 2"), "1 done, 3 skipped as finished, 0 failed");
}

#[test]
fn an_edited_file_and_a_later_record_are_replaced_only_by_force() {
    let (folder, output) = (corpus(1), "out/0/call 0.rttm");
    folder.ok("diarize in -o out -q");
    let ours = folder.read(output);
    folder.write(output, "corrected by hand");
    folder.fails("diarize in -o out -q --speakers 2", 1, &["edited since", "--force"]);
    assert_eq!(folder.read(output), "corrected by hand");
    folder.ok("diarize in -o out -q --force");
    assert_eq!(folder.read(output), ours);

    let later = folder.read(RECORD).replace("\"format\":2", "\"format\":3");
    folder.write(RECORD, &later);
    folder.fails("diarize in -o out -q --speakers 2", 1, &["later version", "--force"]);
    assert_eq!((folder.read(output), folder.read(RECORD)), (ours, later));
    folder.ok("diarize in -o out -q --force");
    assert!(folder.read(RECORD).starts_with("{\"format\":2,"));
}

/// The record and the output are those of the release at commit 2fc9a1f, for this audio with this time.
#[test]
fn a_folder_of_format_one_is_ours_but_stale() {
    let (folder, output) = (corpus(1), "out/0/call 0.rttm");
    let audio = std::fs::File::options().write(true).open(folder.path("in/0/call 0.wav")).unwrap();
    audio.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    let restore = |text: &str| {
        folder.write(RECORD, include_str!("../../fixtures/format-1/record.json"));
        folder.write(output, text);
    };
    // Other flags give other content, so the old file must be known as ours to be replaced.
    for flags in ["--speakers 2", ""] {
        restore(include_str!("../../fixtures/format-1/output.rttm"));
        let line = format!("diarize in -o out {flags}");
        assert_eq!(summary(&folder, &line), "1 done, 0 skipped as finished, 0 failed");
        assert_eq!(folder.read(output), folder.ok(&format!("diarize in -q {flags}")));
        assert_eq!(summary(&folder, &line), "0 done, 1 skipped as finished, 0 failed");
    }
    restore("corrected by hand");
    folder.fails("diarize in -o out -q", 1, &["edited since"]);
    assert_eq!(folder.read(output), "corrected by hand");
}

#[test]
fn twenty_kills_end_with_the_bytes_of_an_unbroken_run() {
    let (folder, mut rng) = (corpus(60), ChaCha8Rng::seed_from_u64(0));
    let started = Instant::now();
    folder.ok("diarize in -o whole --quiet");
    let (whole, span) = (contents(&folder, "whole/"), started.elapsed().as_secs_f64() / 8.0);
    for _ in 0..20 {
        let mut child = Command::new(BINARY)
            .current_dir(folder.path(""))
            .args(["diarize", "in", "-o", "broken", "-q"])
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_secs_f64(rng.random_range(0.0..span)));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(
            contents(&folder, "broken/")
                .iter()
                .filter(|(name, _)| name.ends_with(".rttm"))
                .all(|file| whole.contains(file))
        );
    }
    folder.ok("diarize in -o broken --quiet");
    assert_eq!(contents(&folder, "broken/"), whole);
}

#[test]
fn shards_share_a_folder_and_cover_the_corpus_once() {
    let folder = corpus(9);
    folder.ok("diarize in -o whole --quiet");
    std::thread::scope(|scope| {
        for line in ["in --shard 1/3", "in --shard 2/3", "in --shard 0/3"] {
            let folder = &folder;
            scope.spawn(move || {
                assert_eq!(
                    summary(folder, &format!("diarize {line} -o shared")),
                    "3 done, 0 skipped as finished, 0 failed"
                )
            });
        }
    });
    assert_eq!(contents(&folder, "shared/"), contents(&folder, "whole/"));
    let sorted = |line: &str| folder.ok(line).lines().map(String::from).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted("count in/2 in/0 in/1 --shard 3/3 -q"), sorted("count in --shard 0/3 -q"));
    folder.fails("count in --shard 4/3", 2, &["I/N"]);
}

#[test]
fn runs_over_the_same_inputs_into_one_folder_all_finish() {
    let folder = corpus(12);
    std::thread::scope(|scope| {
        for speakers in [1, 2, 1, 2] {
            let (folder, line) = (&folder, format!("diarize in -o out -q --criterion bic --speakers {speakers}"));
            scope.spawn(move || (0..3).for_each(|_| _ = folder.ok(&line)));
        }
    });
    ["whole", "out"].iter().for_each(|output| _ = folder.ok(&format!("diarize in -o {output} -q --criterion bic")));
    assert_eq!(contents(&folder, "out/"), contents(&folder, "whole/"));
}

#[test]
fn a_listed_file_may_look_like_a_comment() {
    let folder = Folder::new();
    ["#1 pilot.wav", ";b.wav", "c d.wav"].iter().for_each(|name| folder.wav(name, &sample()[..RATE]));
    folder.write("list", "# episodes\n#1 pilot.wav\n;b.wav\n#c d.wav\n'c d.wav'\n");
    let counts = folder.ok("count --list list -q");
    assert_eq!(
        counts.lines().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>(),
        ["#1_pilot", ";b", "c_d"]
    );
}

#[cfg(unix)]
#[test]
fn a_pipe_in_a_folder_is_reported_and_one_that_is_named_is_read() {
    let folder = corpus(1);
    let [pipe, audio] = ["in/live.wav", "in/0/call 0.wav"].map(|name| folder.path(name));
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let run = folder.run("count in -q");
    assert!(
        run.status == 1 && run.stdout.starts_with("call_0: ") && run.stderr.starts_with("in/live.wav: it is a pipe")
    );
    std::thread::spawn(move || std::fs::write(pipe, std::fs::read(audio).unwrap()));
    assert_eq!(folder.ok("count in/live.wav in/0 -q"), run.stdout.replace("call_0", "live") + &run.stdout);
}

#[test]
fn a_list_takes_paths_and_kaldi_lines_and_runs_no_command() {
    let folder = corpus(3);
    folder.write("in/wav.scp", "\u{feff}# calls\r\n\r\nin/0/call 0.wav\r\n../escape\t1/call 0.wav\r\nevil touch ran |\r\n\"2/call 0.wav\"\r\ngone no.wav\r\n");
    let run = folder.run("diarize --list in/wav.scp -o out");
    let messages: Vec<&str> = run.stderr.lines().collect();
    assert!(
        run.status == 1
            && messages[0].starts_with("in/wav.scp: line 5: this is a command")
            && messages[1].starts_with("no.wav: "),
        "{messages:?}"
    );
    assert!(messages[2].starts_with("3 done, 0 skipped as finished, 2 failed") && !run.stderr.contains('\u{1b}'));
    let others: Vec<String> =
        folder.files().into_iter().filter(|name| !name.starts_with("in/") && !name.contains(".whospoke")).collect();
    assert_eq!(others, ["out/0_call_0.rttm", "out/2_call_0.rttm", "out/___escape.rttm"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = corpus(6);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(BINARY)
        .arg("diarize")
        .arg(folder.path("in"))
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// A limit of no bytes on files fails each write, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_output_whole() {
    let folder = corpus(2);
    folder.ok("diarize in -o out -q");
    folder.ok("count in -o counts.txt -q");
    let before = (contents(&folder, "out"), folder.read("counts.txt"), folder.files());
    for line in ["diarize in -o out --speakers 2", "count in -o counts.txt --speakers 2"] {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}");
        let output = Command::new("sh").current_dir(folder.path("")).args(["-c", &script, BINARY]).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot be written"),
            "{output:?}"
        );
    }
    assert_eq!((contents(&folder, "out"), folder.read("counts.txt"), folder.files()), before);
}
