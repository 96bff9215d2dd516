//! Audio on its own timeline: `split --full-length` and `whospoke mute`

use crate::common::*;
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

const TURNS: &str = "0\t1\tAnn\n1\t4.5\tBo\n2.25\t2.5\tAnn\n4.5\t5.75\tAnn\n";
const HERTZ: u32 = 22_050;

/// Six seconds and a sample of stereo noise, none of whose samples is zero.
fn prepared(bits_per_sample: u16) -> (Folder, WavSpec, Vec<i32>) {
    let (folder, spec) =
        (Folder::new(), WavSpec { channels: 2, sample_rate: HERTZ, bits_per_sample, sample_format: SampleFormat::Int });
    let whole = |sample: &f32| (sample * 2f32.powi(i32::from(bits_per_sample) - 1)) as i32 | 1;
    let samples = Vec::from_iter(hiss(17, 0.5)[..12 * HERTZ as usize + 2].iter().map(whole));
    let mut writer = WavWriter::create(folder.path("t.wav"), spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    folder.write("turns.txt", TURNS);
    (folder, spec, samples)
}

fn read(folder: &Folder, name: &str, spec: WavSpec) -> Vec<i32> {
    let reader = WavReader::open(folder.path(name)).unwrap();
    assert_eq!(reader.spec(), spec);
    reader.into_samples().map(Result::unwrap).collect()
}

fn part(samples: &[i32], start: f64, end: f64) -> &[i32] {
    let place = |time: f64| 2 * (time * f64::from(HERTZ)).round() as usize;
    &samples[place(start)..place(end)]
}

#[test]
fn a_full_length_track_has_the_sources_samples_in_its_turns_and_fades_outside() {
    for bits in [16, 24] {
        let (folder, spec, source) = prepared(bits);
        folder.ok("split t.wav --turns turns.txt -o out --full-length");
        let [ann, bo] = ["Ann", "Bo"].map(|name| read(&folder, &format!("out/t_{name}.wav"), spec));
        assert_eq!([ann.len(), bo.len()], [source.len(); 2]);
        for (track, start, end) in [(&ann, 0.0, 1.0), (&ann, 2.25, 2.5), (&ann, 4.5, 5.75), (&bo, 1.0, 4.5)] {
            assert!(part(track, start, end) == part(&source, start, end), "{start}");
        }
        for (track, start, end) in [(&ann, 1.011, 2.239), (&ann, 5.761, 6.0), (&bo, 0.0, 0.989), (&bo, 4.511, 6.0)] {
            assert!(part(track, start, end).iter().all(|&sample| sample == 0), "{start}");
        }
        let level = |samples: &[i32]| part(samples, 1.004, 1.006).iter().map(|&own| f64::from(own.abs())).sum::<f64>();
        assert!((0.4..0.6).contains(&(level(&ann) / level(&source))));
        folder.fails("split t.wav -o out --full-length --per-turn", 2, &["--full-length", "--per-turn"]);
    }
}

#[test]
fn nothing_of_the_source_is_left_in_a_muted_speakers_turns() {
    let (folder, spec, source) = prepared(24);
    folder.ok("mute t.wav --turns turns.txt --speaker ann -o silent.wav -q");
    folder.ok("mute t.wav --turns turns.txt --speaker Ann -o bleeped.wav --bleep -q");
    let [silent, bleeped] = ["silent.wav", "bleeped.wav"].map(|name| read(&folder, name, spec));
    assert_eq!([silent.len(), bleeped.len()], [source.len(); 2]);
    for (start, end) in [(0.0, 1.2), (2.1, 2.6), (4.4, 6.0)] {
        assert!(part(&silent, start, end).iter().all(|&sample| sample == 0), "{start}");
        let time = |index: usize| ((start * f64::from(HERTZ)).round() + (index / 2) as f64) / f64::from(HERTZ);
        let tone = |index: usize| 0.1 * 8_388_608.0 * (std::f64::consts::TAU * 1000.0 * time(index)).sin();
        assert!(
            part(&bleeped, start, end)
                .iter()
                .enumerate()
                .all(|(index, &sample)| (f64::from(sample) - tone(index)).abs() < 1.0)
        );
    }
    assert!([&silent, &bleeped].iter().all(|own| part(own, 3.3, 3.7) == part(&source, 3.3, 3.7)));
}

#[test]
fn by_our_own_turns_one_person_is_gone_and_the_others_stay() {
    let (folder, sample) = (Folder::new(), sample());
    folder.ok("mute SAMPLE --name S2=John --speaker John -o out.wav");
    let muted =
        Vec::from_iter(WavReader::open(folder.path("out.wav")).unwrap().into_samples::<i16>().map(Result::unwrap));
    for (start, end, who) in reference() {
        let own = (start * RATE as f64) as usize..(end * RATE as f64) as usize;
        let kept = own.clone().filter(|&at| muted[at] != 0).count() as f64
            / own.clone().filter(|&at| sample[at] != 0.0).count() as f64;
        assert!(if who == "S2" { kept == 0.0 } else { kept > 0.6 }, "{who} at {start}: {kept}");
    }
}

#[test]
fn a_doubt_is_listed_and_no_mistake_passes_for_a_muted_file() {
    let folder = Folder::new();
    let mut all = reference();
    let missed = all.iter().rposition(|turn| turn.2 == "S2").unwrap();
    all[missed].2 = "S1".into();
    folder
        .write("turns.txt", String::from_iter(all.iter().map(|(start, end, who)| format!("{start}\t{end}\t{who}\n"))));
    let doubts = folder.ok("mute SAMPLE --turns turns.txt --speaker S2 -o out.wav");
    assert!(doubts.starts_with(&format!("{:.3}\t", all[missed].0)) && doubts.contains("taken for S1"), "{doubts}");
    folder.fails("mute SAMPLE --speaker S2 Jon -o other.wav", 1, &["no speaker Jon", "S1, S2, S3"]);
    folder.fails("mute SAMPLE --speaker S2 -o other.mp3", 2, &[".wav"]);
    folder.fails("mute out.wav --speaker S1 -o out.wav --force", 2, &["overwrite an input"]);
    folder.wav("mine.wav", &[0.5]);
    folder.fails("mute SAMPLE --speaker S2 -o mine.wav", 1, &["mine.wav", "--force"]);
    assert_eq!(folder.files(), ["mine.wav", "out.wav", "turns.txt"]);
}
