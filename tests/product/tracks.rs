//! A microphone for each person: `--channel split` and `--multitrack`

use crate::common::*;

/// A track for each of the sample's speakers, which has the others 20 dB down and a little late.
fn tracks() -> [Vec<f32>; 3] {
    let (sample, noise) = (sample(), hiss(52, 1e-4));
    ["S1", "S2", "S3"].map(|speaker| {
        let mut track: Vec<f32> = (0..sample.len()).map(|i| 0.1 * sample[i.saturating_sub(60)] + noise[i]).collect();
        for (start, end, _) in reference().into_iter().filter(|turn| turn.2 == speaker) {
            let own = ((start - 0.1) * RATE as f64) as usize..((end + 0.1) * RATE as f64) as usize;
            track[own.clone()].copy_from_slice(&sample[own]);
        }
        track
    })
}

fn interleaved(channels: &[&Vec<f32>]) -> Vec<f32> {
    (0..channels[0].len()).flat_map(|i| channels.iter().map(move |channel| channel[i])).collect()
}

#[test]
fn each_sound_goes_to_the_channel_or_the_track_that_it_came_from() {
    let (folder, [ann, bo, cy]) = (Folder::new(), tracks());
    folder.wav_as("show.wav", &interleaved(&[&cy, &ann, &bo]), RATE as u32, 3);
    let found = folder.json("diarize show.wav --channel split");
    let channels: Vec<_> = found["talk"].as_array().unwrap().iter().map(|talk| talk["channel"].as_u64()).collect();
    assert_eq!((channels, &found["turns"][0]["channel"]), (vec![Some(2), Some(3), Some(1)], &2.into()));
    let split = folder.ok("diarize show.wav --channel split");
    assert_errors_under(0.05, &turns(&split));

    for (name, own) in [("Ann Lee", &ann), ("Bo", &bo), ("Cy", &cy)] {
        folder.wav(&format!("show/{name}.wav"), own);
    }
    let named = split.replace("S1", "Ann_Lee").replace("S2", "Bo").replace("S3", "Cy");
    assert_eq!(folder.ok("diarize show --multitrack"), named);

    folder.ok("split show --multitrack -o clips");
    let peak = |name: &str| {
        let samples = hound::WavReader::open(folder.path(name)).unwrap().into_samples::<f32>();
        samples.map(|sample| sample.unwrap().abs()).fold(0.0, f32::max)
    };
    assert_eq!(peak("clips/show_Cy.wav"), peak("show/Cy.wav"));
    folder.ok("report show --multitrack -o show.html");
}

#[test]
fn a_copy_gets_a_warning_and_no_speakers() {
    let (folder, sample) = (Folder::new(), sample());
    let quieter = sample.iter().map(|x| x / 2.0).collect();
    folder.wav_as("twice.wav", &interleaved(&[&sample, &quieter]), RATE as u32, 2);
    let run = folder.run("count twice.wav --channel split");
    assert!(run.stdout.starts_with("twice: 3 speakers") && run.stderr.contains("channel 2 is a copy of channel 1"));
    folder.wav("a.wav", &sample);
    folder.wav("b.wav", &quieter);
    assert!(folder.run("count a.wav b.wav --multitrack").stderr.contains("b.wav is a copy of a.wav"));
    folder.fails("count a.wav --multitrack", 2, &["--channel split"]);
    folder.fails("count a.wav missing.wav --multitrack", 1, &["missing.wav"]);
}

#[test]
fn a_late_recorder_is_aligned_and_a_mix_takes_nobodys_turns() {
    let (folder, [first, second, third]) = (Folder::new(), tracks());
    [("S1", &first[..]), ("S2", &second[RATE / 2..]), ("S3", &third)]
        .iter()
        .for_each(|(name, own)| folder.wav(&format!("late/{name}.wav"), own));
    [("S1", first), ("S2", second), ("S3", third), ("mix", sample())]
        .iter()
        .for_each(|(name, own)| folder.wav(&format!("mixed/{name}.wav"), own));
    for (name, message) in [("late", "it starts 0.50 s after another"), ("mixed", "mix")] {
        let run = folder.run(&format!("diarize {name} --multitrack"));
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_errors_under(0.05, &turns(&run.stdout));
    }
}
