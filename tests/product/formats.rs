//! Each kind of audio file, channels, given speech regions, and the limits.

use crate::common::*;

fn chunk(tag: &[u8], size: usize, body: &[u8]) -> Vec<u8> {
    [tag, &(size as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// A WAV file's start, up to its samples. `code` is 1 for integers and 3 for floats.
fn header(code: u16, channels: u16, bits: u16, data_size: usize) -> Vec<u8> {
    let (rate, block) = (RATE as u32, channels * bits / 8);
    let format = [code, channels, rate as u16, 0, 0, 0, block, bits].map(u16::to_le_bytes).concat();
    let size = if data_size == u32::MAX as usize { data_size } else { data_size + 48 };
    [
        chunk(b"RIFF", size, b"WAVE"),
        chunk(b"fmt ", 16, &format),
        chunk(b"note", 3, b"odd"),
        chunk(b"data", data_size, b""),
    ]
    .concat()
}

fn pcm(samples: &[f32], bytes: usize) -> Vec<u8> {
    samples.iter().flat_map(|x| ((x * 2f32.powi(31)) as i32).to_le_bytes()[4 - bytes..].to_vec()).collect()
}

#[test]
fn every_depth_and_header_gives_the_same_turns() {
    let (folder, sample) = (Folder::new(), sample());
    let whole =
        |code: u16, channels: u16, bits: u16, data: Vec<u8>| [header(code, channels, bits, data.len()), data].concat();
    folder.write("u8.wav", whole(1, 1, 8, sample.iter().map(|x| (x * 128.0 + 128.5) as u8).collect()));
    folder.write("s24.wav", whole(1, 1, 24, pcm(&sample, 3)));
    folder.write("s32.mp3", whole(1, 1, 32, pcm(&sample, 4)));
    folder.write("f64", whole(3, 1, 64, sample.iter().flat_map(|&x| f64::from(x).to_le_bytes()).collect()));
    folder.write(
        "six.wav",
        whole(1, 6, 16, pcm(&sample.iter().flat_map(|&x| [0.0, 0.0, x, 0.0, 0.0, 0.0]).collect::<Vec<_>>(), 2)),
    );
    folder.write("clipped.wav", whole(1, 1, 16, pcm(&sample.iter().map(|x| x * 12.0).collect::<Vec<_>>(), 2)));
    folder.write("ffmpeg.wav", [header(1, 1, 16, u32::MAX as usize), pcm(&sample, 2)].concat());
    folder.write("sox.wav", [header(1, 1, 16, 0x7fff_f000), pcm(&sample, 2)].concat());
    folder.write("tagged.wav", [whole(1, 1, 16, pcm(&sample, 2)), chunk(b"id3 ", 50_000, &[7; 50_000])].concat());
    for name in folder.files() {
        let rttm = folder.ok(&format!("diarize {name}"));
        assert_errors_under(0.07, &turns(&rttm));
        assert!(!rttm.contains("S4"), "{rttm}");
    }
    let piped = folder.command("diarize -").write_stdin(std::fs::read(folder.path("ffmpeg.wav")).unwrap()).unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), folder.ok("diarize ffmpeg.wav").replace("ffmpeg", "stdin"));
}

#[test]
fn every_codec_is_known_by_its_content_or_refused_with_a_remedy() {
    let folder = Folder::new();
    folder.write("clip.wav", include_bytes!("../../fixtures/formats/clip.flac"));
    let start = turns(&folder.ok("diarize clip.wav"))[0].0;
    assert!((start - 0.3).abs() < 0.15, "{start}");
    for (name, bytes) in format_clips() {
        folder.write("clip.wav", &bytes);
        if name == "gsm.wav" {
            folder.run_alone("diarize clip.wav").fails(1, &["clip.wav: ", "ffmpeg -i"]);
            continue;
        }
        let found = turns(&folder.ok("diarize clip.wav"));
        // A lossy codec may move the start by one step of the network.
        assert!(found.len() == 1 && (found[0].0 - start).abs() < 0.041 && found[0].1 > 1.3, "{name}: {found:?}");

        // An MP4 keeps its index at the end, so nothing can be read from a cut one.
        folder.write("cut.wav", &bytes[..bytes.len() * 9 / 10]);
        let run = folder.run_alone("diarize cut.wav");
        assert_eq!(
            (run.status, run.stdout.lines().count()),
            if name == "clip.m4a" { (1, 0) } else { (0, 1) },
            "{name}: {}",
            run.stderr
        );
        assert!(run.stderr.starts_with("cut.wav: "), "{name}");
    }
}

#[test]
fn samples_in_an_unknown_wrapping_never_pass_as_silence() {
    let folder = Folder::new();
    for (magic, samples) in [("RF64", sample()), ("NIST_1A", sample()), ("", sample()), ("", hiss(60, 1.0))] {
        folder.write("odd.wav", [magic.as_bytes(), &pcm(&samples, 2)].concat());
        folder.fails("diarize odd.wav", 1, &["odd.wav: ", "ffmpeg -i"]);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_by_its_size() {
    let folder = Folder::new();
    folder.write("long.wav", header(1, 1, 8, 49 * 3600 * RATE));
    assert_eq!(folder.ok("diarize long.wav --quiet"), "");
    std::fs::File::options()
        .write(true)
        .open(folder.path("long.wav"))
        .unwrap()
        .set_len(49 * 3600 * RATE as u64)
        .unwrap();
    folder.fails("diarize long.wav", 1, &["long.wav: ", "limit of 48 hours"]);
}

#[test]
fn each_channel_can_have_its_own_speakers() {
    let (folder, right) = (Folder::new(), voice("S2").concat());
    let left = [vec![0.0; RATE], voice("S1").concat(), voice("S3").concat()].concat();
    folder.wav_as(
        "call.wav",
        &left.iter().enumerate().flat_map(|(i, &x)| [x, *right.get(i).unwrap_or(&0.0), 0.0]).collect::<Vec<_>>(),
        16_000,
        3,
    );
    let count = |flags: &str| folder.json(&format!("count call.wav --channel {flags}"))["speakers"].as_u64().unwrap();
    assert_eq!(["1", "2", "3", "split"].map(count), [2, 1, 0, 3]);
    assert_eq!(
        ["--speakers 2", "--speakers 5", "--speakers 1", "--min-speakers 4"]
            .map(|flags| count(&format!("split {flags}"))),
        [2, 5, 2, 4]
    );

    let split = turns(&folder.ok("diarize call.wav --channel split"));
    assert!(split[0].2 == "S1" && split[1].2 == "S2" && split[1].0 < split[0].1, "{split:?}");
    assert_eq!(
        split.into_iter().filter(|turn| turn.2 == "S1").collect::<Vec<_>>(),
        turns(&folder.ok("diarize call.wav --channel 2"))
    );
    folder.fails("count call.wav --channel 4", 1, &["call.wav: it has no channel 4, only 3; give --channel"]);
    folder.fails("count call.wav --channel 0", 2, &["mix, split"]);
}

#[test]
fn given_speech_is_covered_exactly() {
    let folder = Folder::new();
    // Across a change, in silence, too short for a frame, and past the end.
    let regions = [(0.0, 0.3), (2.0, 20.5), (20.601, 20.604), (35.0, 99.0)];
    folder.write(
        "speech.rttm",
        regions.map(|(a, b)| format!("SPEAKER conversation 1 {a} {:.3} <NA> <NA> x <NA> <NA>\n", b - a)).concat(),
    );
    for criterion in ["elbo", "bic"] {
        let mut found = turns(&folder.ok(&format!("diarize SAMPLE --speech speech.rttm --criterion {criterion}")));
        assert!(found.iter().any(|turn| (turn.0 - 14.2).abs() < 0.4), "{found:?}");
        found.dedup_by(|next, last| ((next.0 - last.1).abs() < 1e-6).then(|| last.1 = next.1).is_some());
        assert_eq!(
            found.iter().map(|turn| format!("{:.3}-{:.3}", turn.0, turn.1)).collect::<Vec<_>>(),
            ["0.000-0.300", "2.000-20.500", "20.601-20.604", "35.000-50.622"]
        );
    }
    folder.wav("silent.wav", &[0.0; 3 * RATE]);
    assert_eq!(turns(&folder.ok("diarize silent.wav --speech speech.rttm -q")).len(), 2);
    let run = folder.run("count SAMPLE silent.wav --speech speech.rttm");
    assert!(
        run.status == 1 && run.stderr.starts_with("silent.wav: --speech has no recording silent"),
        "{}",
        run.stderr
    );
}
