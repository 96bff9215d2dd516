//! The public API, as another program uses it.

use crate::common::*;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use whospoke::annotation::{Format, Protocol, Timeline, Transcript, uem};
use whospoke::audio::{Channel, Reader, Source};
use whospoke::{Clustering, Detector, Diarizer, Error, Options, Recording, Settings, Warning};

/// The first 16 s, in which three people speak.
fn opening() -> Vec<f32> {
    sample()[..16 * RATE].to_vec()
}

/// Checks that the error names this file.
#[track_caller]
fn cause<T: std::fmt::Debug>(outcome: whospoke::Result<T>, name: &str) -> Error {
    match outcome {
        Err(Error::File { path, cause, .. }) if path.ends_with(name) => *cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn it_writes_what_the_command_line_writes_and_reads_that_back() {
    let folder = Folder::new();
    folder.wav("talk.wav", &opening());
    let found = Diarizer::default().diarize_file(folder.path("talk.wav"), &Options::default()).unwrap();
    assert!(found.timeline.speakers() > 1);
    for name in ["x.rttm", "x.json", "x.csv", "x.txt", "x.textgrid", "x.vtt"] {
        folder.ok(&format!("diarize talk.wav -o {name}"));
        assert_eq!(found.to_text(Format::of(name).unwrap(), "talk"), folder.read(name));
        assert_eq!(Timeline::open(folder.path(name)).unwrap(), found.timeline, "{name}");
    }
}

#[test]
fn regions_in_any_order_and_a_count_hold_for_one_call() {
    let (at, mut options) = (Duration::from_secs, Options::default());
    options.speech = Some(vec![at(10)..Duration::MAX, at(2)..at(5), at(9)..at(8), at(4)..at(6)]);
    options.speakers = Some(4..=4);
    let channels = [options.decode_samples(&opening(), 16_000).unwrap()];
    let mut settings = Settings::default();
    settings.speakers = Some(1);
    let diarizer = Diarizer::new(settings).unwrap();
    let timeline = diarizer.diarize_with(&channels, &options).unwrap().timeline;
    assert_eq!((timeline.speech(), timeline.speakers()), (vec![at(2)..at(6), at(10)..at(16)], 4));
    assert_eq!(diarizer.diarize(&channels[0]).timeline.speakers(), 1);
    assert_eq!(diarizer.diarize_with(&[], &options).unwrap().timeline, Timeline::default());

    for (least, most, at_fault) in [(0, 2, 0.0), (3, 2, 3.0), (1, 1001, 1001.0)] {
        options.speakers = Some(least..=most);
        let error = diarizer.diarize_with(&channels, &options).unwrap_err();
        assert!(matches!(error, Error::Setting { name: "speakers", value, .. } if value == at_fault), "{error:?}");
    }
}

#[test]
fn progress_rises_to_one_and_cancelling_stops_either_step() {
    let (mut options, seen) = (Options::default(), Arc::new(Mutex::new(Vec::new())));
    let record = seen.clone();
    options.progress = Some(Arc::new(move |done| record.lock().unwrap().push(done)));
    Diarizer::default().diarize_file(SAMPLE, &options).unwrap();
    let shares = std::mem::take(&mut *seen.lock().unwrap());
    assert!(shares.is_sorted() && shares[0] < 0.1 && shares.ends_with(&[1.0]), "{shares:?}");
    assert!(shares.iter().any(|share| (0.4..0.99).contains(share)), "{shares:?}");

    for threshold in [0.1, 0.4] {
        let mut options = Options::default();
        let (cancel, record) = (options.cancel.clone(), seen.clone());
        options.progress = Some(Arc::new(move |done| {
            record.lock().unwrap().push(done);
            cancel.store(done > threshold, Relaxed);
        }));
        assert!(matches!(Diarizer::default().diarize_file(SAMPLE, &options), Err(Error::Cancelled)));
        assert!(seen.lock().unwrap().pop().unwrap() < threshold + 0.1);
        // In two steps, the first threshold lies in decoding and the second in the networks.
        options.cancel.store(false, Relaxed);
        let decoded = options.decode(Source::open(SAMPLE).unwrap());
        let found = decoded.and_then(|channels| Diarizer::default().diarize_with(&channels, &options));
        assert!(matches!(found, Err(Error::Cancelled)));
        let last = seen.lock().unwrap().pop().unwrap();
        assert!(last < if threshold < 0.3 { 0.2 } else { 1.0 }, "{last}");
        assert!(matches!(options.decode_samples(&[0.0], 16_000), Err(Error::Cancelled)));
        let silence = Recording::from_samples(&[], 16_000).unwrap();
        assert!(matches!(Diarizer::default().change_curve(&silence, Detector::Bic, &options), Err(Error::Cancelled)));
    }
}

#[test]
fn summarising_while_decoding_gives_what_a_kept_recording_does() {
    let (folder, samples) = (Folder::new(), opening());
    let pairs = samples.iter().zip(samples.iter().rev()).flat_map(|(&left, &right)| [left, right]);
    folder.wav_as("two.wav", &pairs.collect::<Vec<_>>(), 16_000, 2);
    for (case, clustering) in (0..4).flat_map(|case| [(case, Clustering::Elbo), (case, Clustering::Bic)]) {
        let (mut settings, mut options) = (Settings::default(), Options::default());
        (settings.clustering, settings.fast_overlap, options.embeddings) = (clustering, case == 1, case == 1);
        options.speech = (case == 2).then(|| vec![Duration::ZERO..Duration::from_secs(30)]);
        options.channel = if case == 3 { Channel::Split } else { Channel::Mix };
        let (diarizer, path) =
            (Diarizer::new(settings).unwrap(), if case == 3 { folder.path("two.wav") } else { SAMPLE.into() });
        let kept = diarizer.diarize_with(&options.decode(Source::open(&path).unwrap()).unwrap(), &options).unwrap();
        let passing = diarizer.diarize_file(&path, &options).unwrap();
        assert_eq!(passing.to_text(Format::Json, "a"), kept.to_text(Format::Json, "a"), "{case} {clustering:?}");
        assert!(passing.timeline.speakers() > 1);
    }
}

#[test]
fn bytes_in_memory_give_the_samples_and_the_warnings() {
    let cut = std::fs::read(SAMPLE).unwrap()[..44 + 2 * 11 * RATE].to_vec();
    let source = || Source::from_reader(std::io::Cursor::new(cut.clone())).unwrap();
    let (mut reader, mut samples) = (Reader::new(source(), Channel::Mix).unwrap(), Vec::new());
    let length = reader.resample(|signals| samples.extend_from_slice(&signals[0])).unwrap();
    assert!(length > Duration::from_millis(10_900) && samples == sample()[..samples.len()]);
    assert_eq!(length.as_millis() as usize, samples.len() / 16);
    assert_eq!(reader.read().unwrap(), None);
    let warnings = reader.finish().unwrap();
    assert!(matches!(&warnings[..], [Warning::CutOff { at, stated: Some(_) }] if at.as_secs() >= 10), "{warnings:?}");

    let options = Options::default();
    let found = Diarizer::default().diarize_with(&options.decode(source()).unwrap(), &options).unwrap();
    assert_eq!((found.warnings, found.duration), (warnings, length));
}

#[test]
fn errors_carry_the_path_the_line_or_the_value() {
    let (folder, mut options) = (Folder::new(), Options::default());
    folder.wav_as("opposed.wav", &hiss(1, 0.5).iter().flat_map(|&x| [x, -x]).collect::<Vec<_>>(), 16_000, 2);
    let fails =
        |name: &str, options: &Options| cause(Diarizer::default().diarize_file(folder.path(name), options), name);
    assert!(matches!(fails("gone.wav", &options), Error::Io(error) if error.kind() == std::io::ErrorKind::NotFound));
    assert!(matches!(fails("opposed.wav", &options), Error::ChannelsCancel));
    for number in [0, 3] {
        options.channel = Channel::One(number);
        let error = fails("opposed.wav", &options);
        assert!(matches!(error, Error::NoSuchChannel { channel, channels: 2, .. } if channel == number), "{error:?}");
    }

    folder.write("two.csv", "id,start,end,speaker\na,0,1,x\nb,0,1,x\n");
    folder.write("latin.csv", b"start,end,speaker\n0,1,Zo\xeb\n");
    folder.write("bad.uem", "a 1 0 5\r\n\r\nb 1 5 x\r\n");
    for (name, words) in [("two.csv", "2 recordings"), ("latin.csv", "UTF-8"), ("bad.uem", "extension")] {
        assert!(cause(Timeline::open(folder.path(name)), name).to_string().contains(words), "{name}");
    }
    assert!(matches!(cause(uem::read(folder.path("bad.uem")), "bad.uem"), Error::Line { number: 3, .. }));
    let label = |text: &str| Transcript::new(text).label(&Timeline::default());
    assert!(matches!(label("1\n00:00:01,000 --> 00:00:02,000\nhi\n"), Err(Error::NoTurns)));
    assert!(matches!(label("1\n00:00:01,000 -> 00:00:02,000\nhi\n"), Err(Error::Line { number: 2, .. })));
}

#[test]
fn every_way_in_gives_the_same_variants() {
    let (folder, mut settings) = (Folder::new(), Settings::default());
    settings.min_gap = Some(-1.0);
    let error = Diarizer::new(settings).unwrap_err();
    assert!(matches!(error, Error::Setting { name: "min_gap", value: -1.0, .. }));
    assert_eq!(error.to_string(), "min_gap is -1.0; give a value from 0.0 to 3600.0");

    folder.write("empty.wav", "");
    folder.wav_as("opposed.wav", &hiss(1, 0.5).iter().flat_map(|&x| [x, -x]).collect::<Vec<_>>(), 16_000, 2);
    let open = |name: &str| cause(Recording::open(folder.path(name)), name);
    assert!(matches!(
        ["gone.wav", "empty.wav", "opposed.wav"].map(open),
        [Error::Io(_), Error::Empty, Error::ChannelsCancel]
    ));
}

#[test]
fn any_regions_and_any_collar_can_be_scored() {
    let (at, mut protocol) = (Duration::from_secs, Protocol::default());
    let reference = Timeline::from_turns([(at(2)..at(6), "Ann")]).unwrap();
    let hypothesis = Timeline::from_turns([(at(3)..at(9), "S1")]).unwrap();
    let regions = [at(8)..at(1), at(0)..Duration::MAX];
    let score = protocol.score(&reference, &hypothesis, Some(&regions)).unwrap();
    assert_eq!([score.miss(), score.false_alarm(), score.der()], [Some(0.25), Some(0.75), Some(1.0)]);
    protocol.collar = Duration::MAX;
    assert_eq!(protocol.score(&reference, &hypothesis, Some(&regions)).unwrap().der(), None);
}
