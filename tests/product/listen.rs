//! `listen` and `Listener`: what is decided, when, and whatever the sender and the reader do.

use crate::common::{BINARY, Folder, RATE, SAMPLE, Turn, assert_errors_under, hiss, sample, turns, voice};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use whospoke::{Diarizer, Error, ListenOptions, Listener, LiveTurn};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn pieces(text: &str) -> Vec<Turn> {
    let at = |line: &Value, key: &str| line[key].as_f64().unwrap();
    lines(text)
        .iter()
        .map(|line| (at(line, "start"), at(line, "end"), line["speaker"].as_str().unwrap().into()))
        .collect()
}

fn speakers(turns: &[Turn]) -> Vec<&str> {
    turns.iter().map(|turn| &*turn.2).collect::<BTreeSet<_>>().into_iter().collect()
}

fn raw(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| ((sample * 32768.0) as i16).to_le_bytes()).collect()
}

/// With no length, as a recorder writes it into a pipe.
fn header(size: u32) -> Vec<u8> {
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data";
    [b"RIFF", &size.to_le_bytes()[..], format, &size.to_le_bytes()].concat()
}

fn started(flags: &[&str]) -> Child {
    Command::new(BINARY).arg("listen").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn heard(samples: &[f32], rate: u32, delay: Duration, piece: usize) -> Vec<LiveTurn> {
    let mut options = ListenOptions::default();
    options.delay = delay;
    let mut listener = Diarizer::default().listen(rate, &options).unwrap();
    let turns: Vec<_> = samples.chunks(piece).flat_map(|piece| listener.push(piece).unwrap()).collect();
    [turns, listener.finish()].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn lines_keep_the_delay_and_depend_on_neither_the_pieces_nor_what_follows(
        rate in prop::sample::select(vec![11_025, 16_000, 16_000, 17_777, 22_050]),
        delay in prop_oneof![1000..2500u64, 1000..=30_000u64],
        piece in prop_oneof![1..9usize, 1..50_000usize],
        cut in 0..320_000usize,
    ) {
        let (samples, delay) = (&sample()[..320_000], Duration::from_millis(delay));
        let whole = heard(samples, rate, delay, samples.len());
        prop_assert!(!whole.is_empty());
        prop_assert_eq!(&heard(samples, rate, delay, piece), &whole);
        let short = heard(&samples[..cut], rate, delay, piece);
        for turns in [&whole, &short] {
            prop_assert!(turns.iter().all(|turn| turn.start < turn.end && turn.end <= turn.at && turn.at - turn.start < delay));
            prop_assert!(turns.windows(2).all(|pair| pair[0].end <= pair[1].start && pair[0].at <= pair[1].at));
        }
        let is_before = |turn: &LiveTurn| (turn.at.as_millis() as usize) < cut * 1000 / rate as usize;
        let [whole, short] = [whole, short].map(|turns| turns.into_iter().filter(is_before).collect::<Vec<_>>());
        prop_assert_eq!(short, whole);
    }
}

#[test]
fn the_sample_has_its_three_speakers_in_every_format() {
    let folder = Folder::new();
    let found = pieces(&folder.ok(&format!("listen {SAMPLE}")));
    assert_eq!(speakers(&found), ["S1", "S2", "S3"]);
    assert_errors_under(0.1, &found);

    let mut joined = found.clone();
    joined.dedup_by(|next, last| {
        let goes_on = next.2 == last.2 && next.0 == last.1;
        last.1 = if goes_on { next.1 } else { last.1 };
        goes_on
    });
    let rttm = folder.ok(&format!("listen {SAMPLE} --format rttm"));
    let rounded =
        |turns: &[Turn]| turns.iter().map(|turn| format!("{:.3} {:.3} {}", turn.0, turn.1, turn.2)).collect::<Vec<_>>();
    assert_eq!(rounded(&turns(&rttm)), rounded(&joined));
    assert!(rttm.starts_with("SPEAKER conversation 1 "));

    joined.dedup_by(|next, last| next.2 == last.2);
    let line = |turn: &Turn| format!("   0:{:02}  {}\n", turn.0.round(), turn.2.replace("S2", "John"));
    assert_eq!(
        folder.ok(&format!("listen {SAMPLE} --format text --name S2=John")),
        joined.iter().map(line).collect::<String>()
    );
}

#[test]
fn bounds_and_known_voices_steer_the_labels() {
    let folder = Folder::new();
    assert_eq!(speakers(&pieces(&folder.ok(&format!("listen {SAMPLE} --max-speakers 2")))), ["S1", "S2"]);
    assert_eq!(speakers(&pieces(&folder.ok(&format!("listen {SAMPLE} --speakers 1")))), ["S1"]);
    folder.wav("voices/John.wav", &voice("S2")[1..].concat());
    let named = pieces(&folder.ok(&format!("listen {SAMPLE} --voices voices")));
    assert_eq!(speakers(&named), ["John", "S1", "S2"]);
    let numbered = |turn: Turn| (turn.0, turn.1, turn.2.replace("S2", "S3").replace("John", "S2"));
    assert_errors_under(0.1, &named.into_iter().map(numbered).collect::<Vec<_>>());
}

#[test]
fn each_channel_keeps_its_own_speaker_through_bleed() {
    let folder = Folder::new();
    let (first, second) = (voice("S1").concat(), voice("S2").concat());
    let frames = first.iter().flat_map(|&x| [x, 0.1 * x]).chain(second.iter().flat_map(|&x| [0.1 * x, x]));
    let noisy: Vec<f32> = frames.zip(hiss(120, 1e-4)).map(|(x, noise)| x + noise).collect();
    folder.wav_as("call.wav", &noisy, RATE as u32, 2);
    let found = lines(&folder.ok("listen call.wav --channel split"));
    let pairs: BTreeSet<String> = found.iter().map(|line| format!("{} {}", line["speaker"], line["channel"])).collect();
    assert_eq!(Vec::from_iter(pairs), ["\"S1\" 1", "\"S2\" 2"]);
}

#[test]
fn fast_overlap_adds_a_second_speaker_where_two_talk() {
    let (folder, first, second) = (Folder::new(), voice("S1").concat(), voice("S2").concat());
    let both = first[5 * RATE..8 * RATE].iter().zip(&second[5 * RATE..]).map(|(a, b)| (a + b) / 1.5);
    folder.wav("both.wav", &[&first[..5 * RATE], &second[..5 * RATE], &both.collect::<Vec<_>>()].concat());
    let doubled = |flag: &str| {
        let found = pieces(&folder.ok(&format!("listen both.wav {flag}")));
        let shared =
            |a: &Turn| found.iter().filter(|b| b.2 < a.2).map(|b| (a.1.min(b.1) - a.0.max(b.0)).max(0.0)).sum::<f64>();
        found.iter().filter(|turn| turn.0 > 9.0).map(shared).sum::<f64>()
    };
    assert_eq!(doubled("--quiet"), 0.0);
    assert!(doubled("--overlap=fast") > 1.0);
}

/// A line that waited for more input would hang this test.
#[cfg(unix)]
#[test]
fn a_stalled_sender_holds_nothing_back_and_ctrl_c_writes_the_rest() {
    // This ends exactly with a tick.
    let (folder, samples) = (Folder::new(), &sample()[..80 * 16 + 10 * 320 * 16]);
    folder.wav("start.wav", samples);
    let expected = folder.ok("listen start.wav");
    let on_time = heard(&sample(), RATE as u32, Duration::from_secs(2), 999);
    let on_time = on_time.iter().filter(|turn| turn.at <= Duration::from_millis(3280)).count();
    assert!((1..expected.lines().count()).contains(&on_time));
    for (flags, head) in [(&["--rate", "16000"][..], Vec::new()), (&[], header(0)), (&["-"], header(u32::MAX))] {
        let mut child = started(flags);
        let mut sender = child.stdin.take().unwrap();
        sender.write_all(&[head, raw(samples)].concat()).unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut found: Vec<String> = output.by_ref().take(on_time).collect();
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        found.extend(output);
        assert!(child.wait().unwrap().success());
        assert_eq!(found, expected.lines().collect::<Vec<_>>());
    }
}

#[test]
fn a_reader_that_has_gone_ends_it_quietly() {
    let mut child = started(&["--rate", "16000"]);
    let mut sender = child.stdin.take().unwrap();
    drop(child.stdout.take());
    assert!((0..20).any(|_| sender.write_all(&raw(&sample())).is_err()));
    assert!(child.wait().unwrap().success());
}

#[test]
fn speakers_are_known_again_after_a_long_silence() {
    let samples = [sample(), vec![0.0; 300 * RATE], sample()].concat();
    let (found, length) =
        (heard(&samples, RATE as u32, Duration::from_secs(2), 4000), sample().len() as f64 / RATE as f64);
    let again = |turn: LiveTurn| {
        let [start, end] = [turn.start, turn.end].map(|time| time.as_secs_f64() - length - 300.0);
        assert!(!(-299.0..-1.0).contains(&start));
        (start, end, turn.speaker)
    };
    assert_errors_under(0.05, &found.into_iter().map(again).collect::<Vec<_>>());
}

#[test]
fn a_refused_piece_is_not_heard() {
    let (mut listener, samples) = (Listener::new(RATE as u32).unwrap(), &sample()[..5 * RATE]);
    let error = listener.push(&[samples, &[f32::NAN]].concat()).unwrap_err();
    assert!(error.to_string().contains("5.000 s is NaN"), "{error}");
    let found = [listener.push(samples).unwrap(), listener.finish()].concat();
    assert_eq!(found, heard(samples, RATE as u32, Duration::from_secs(2), 1000));
    assert!(matches!(Listener::new(0), Err(Error::Setting { name: "rate", .. })));
    assert_eq!(Listener::new(8000).unwrap().finish(), []);
}

#[test]
fn wrong_flags_and_inputs_are_named() {
    let folder = Folder::new();
    folder.write("talk.raw", raw(&sample()[..RATE]));
    for flags in ["--delay 0.9", "--delay 31", "--delay nan", "--rate 100", "--overlap", "--max-speakers 0"] {
        folder.fails(&format!("listen talk.raw {flags}"), 2, &[flags[2..].split(' ').next().unwrap()]);
    }
    folder.fails("listen talk.raw", 1, &["talk.raw", "--rate"]);
    folder.fails(&format!("listen {SAMPLE} --rate 16000"), 1, &["conversation.wav", "has a header"]);
    folder.fails("listen talk.raw --rate 16000 --channel 2", 1, &["talk.raw", "--channel"]);
}
