//! Audio as it comes: other rates, levels and channels, and files that are broken.

use crate::common::*;

/// The sample at another rate, through a windowed sinc that cuts at `cutoff` hertz.
fn resampled(rate: usize, cutoff: f32) -> Vec<f32> {
    let (sample, band) = (sample(), std::f32::consts::TAU * cutoff / RATE as f32);
    let at = |i: usize| {
        let (whole, fraction) = (i * RATE / rate, (i * RATE % rate) as f32 / rate as f32);
        let tap = |j: usize| {
            let distance = (j as isize - whole as isize) as f32 - fraction + 1e-4;
            sample[j] * (band * distance).sin() / distance * (distance / 21.0).cos().powi(4)
        };
        (whole.saturating_sub(31)..sample.len().min(whole + 33)).map(tap).sum::<f32>() / std::f32::consts::PI
    };
    (0..sample.len() * rate / RATE).map(at).collect()
}

#[test]
fn level_offset_rate_and_channels_do_not_change_the_answer() {
    let (folder, sample) = (Folder::new(), sample());
    folder.wav("quiet.wav", &sample.iter().map(|x| x / 1000.0).collect::<Vec<_>>());
    folder.wav("offset.wav", &sample.iter().map(|x| x + 0.3).collect::<Vec<_>>());
    folder.wav("padded.wav", &[sample.clone(), vec![0.0; 120 * RATE]].concat());
    folder.wav_as("right.wav", &sample.iter().flat_map(|&x| [0.0, x]).collect::<Vec<_>>(), 16_000, 2);
    folder.wav_as("fast.wav", &resampled(22_050, 7_600.0), 22_050, 1);
    for name in folder.files() {
        let rttm = folder.ok(&format!("diarize {name}"));
        assert_errors_under(0.07, &turns(&rttm));
        assert!(!rttm.contains("S4"), "{rttm}");
    }
}

#[test]
fn a_telephone_band_is_noticed_at_any_rate() {
    let folder = Folder::new();
    let narrow = resampled(RATE, 3_400.0);
    folder.wav_as("8k.wav", &resampled(8_000, 3_400.0), 8_000, 1);
    folder.wav("16k.wav", &narrow);
    folder.wav("hissing.wav", &narrow.iter().zip(hiss(60, 2e-3)).map(|(a, b)| a + b).collect::<Vec<_>>());
    for name in folder.files() {
        let found = folder.json(&format!("diarize {name}"));
        assert_eq!((found["telephone"].as_bool(), found["speakers"].as_u64()), (Some(true), Some(3)), "{name}");
    }
}

#[test]
fn two_seconds_of_each_voice_are_enough_on_the_telephone() {
    let (folder, narrow) = (Folder::new(), resampled(8_000, 3_900.0));
    // Each clip holds one change of speaker.
    for (start, end) in [(26, 31), (32, 37)] {
        folder.wav_as("call.wav", &narrow[start * 8_000..end * 8_000], 8_000, 1);
        assert_eq!(folder.json("count call.wav")["speakers"], 2, "from {start} s");
    }
}

#[test]
fn a_bad_file_gets_one_line_with_its_name_and_the_cause() {
    let (folder, wav) = (Folder::new(), std::fs::read(SAMPLE).unwrap());
    folder.write("empty.wav", "");
    folder.write("page.wav", "<!DOCTYPE html><title>404 Not Found</title>\n".repeat(30));
    folder.write("half.wav", &wav[..30]);
    folder.wav("nan.wav", &[vec![0.1; RATE], vec![f32::NAN]].concat());
    folder.wav("infinite.wav", &[f32::INFINITY; 9]);
    folder.wav_as("slow.wav", &[0.0; 9], 100, 1);
    folder.wav_as("opposed.wav", &sample().iter().flat_map(|&x| [x, -x]).collect::<Vec<_>>(), 16_000, 2);
    for (name, cause) in [
        ("missing.wav", "check the path"),
        ("empty.wav", "is empty"),
        ("page.wav", "not audio"),
        ("half.wav", "ffmpeg"),
        ("nan.wav", "1.000 s is NaN"),
        ("infinite.wav", "is inf"),
        ("slow.wav", "100 Hz"),
        ("opposed.wav", "cancel when mixed; take one with --channel 1"),
    ] {
        for command in ["diarize", "count", "changes"] {
            folder.fails(&format!("{command} {name}"), 1, &[&format!("{name}: "), cause]);
        }
    }
}

#[test]
fn a_cut_file_gives_what_is_there_with_a_warning() {
    let folder = Folder::new();
    folder.write("cut.wav", &std::fs::read(SAMPLE).unwrap()[..44 + 2 * 12 * RATE + 1]);
    let run = folder.run("diarize cut.wav");
    assert!(run.status == 0 && run.stderr.starts_with("cut.wav: warning: the audio ends at 1"), "{}", run.stderr);
    assert!((11.9..=12.0).contains(&turns(&run.stdout).last().unwrap().1), "{}", run.stdout);
    assert_eq!(folder.ok("diarize cut.wav --quiet"), run.stdout);
}
