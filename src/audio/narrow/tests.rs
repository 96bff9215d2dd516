//! Full decoders give the right answers.

use super::celt::Celt;
use crate::audio::codec::{Codec, Wanted};
use crate::audio::containers::{Packet, Parameters, of_source};
use crate::audio::resample::Resampler;
use crate::audio::{Channel, RATE, Reader, Source};
use crate::testing::seeded;
use opus_rs::OpusDecoder;
use proptest::prelude::*;
use std::path::Path;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;

fn packets(path: impl AsRef<Path>) -> (Parameters, Vec<Packet>) {
    let mut opened = of_source(&mut Source::open(path.as_ref()).unwrap()).unwrap();
    (opened.parameters, std::iter::from_fn(|| opened.demuxer.next().unwrap()).collect())
}

fn decoded(parameters: &Parameters, packets: &[Packet], wanted: Wanted) -> Vec<Vec<f32>> {
    let (mut codec, mut planes, mut all) = (Codec::new(parameters.clone(), wanted).unwrap(), Vec::new(), Vec::new());
    for packet in packets {
        assert_eq!(codec.decode(packet, &mut planes).unwrap(), None);
        all.resize(planes.len(), Vec::new());
        all.iter_mut().zip(&planes).for_each(|(all, plane)| all.extend(plane));
    }
    all
}

fn resampled(samples: &[f32], rate: u32, lag: f64) -> Vec<f32> {
    let (mut resampler, mut output) = (Resampler::new(rate, RATE).unwrap().delayed(lag), Vec::new());
    resampler.push(samples, rate, &mut output).unwrap();
    resampler.finish(&mut output);
    output
}

fn power(samples: impl Iterator<Item = f32>) -> f32 {
    samples.map(|sample| sample * sample).sum()
}

/// Each channel and then the mix at the rate of analysis, from the `full` channels and from our decoder.
fn both_ways(mut full: Vec<Vec<f32>>, parameters: &Parameters, packets: &[Packet]) -> Vec<[Vec<f32>; 2]> {
    let narrow = [false, true].map(|mix| decoded(parameters, packets, Wanted { analysis: true, mix })).concat();
    full.push(full[0].iter().zip(&full[full.len() - 1]).map(|(left, right)| (left + right) / 2.0).collect());
    assert!(full.len() == narrow.len() && full[0].len() == 2 * narrow[0].len());
    let rate = parameters.sample_rate.unwrap();
    let lag = Codec::new(parameters.clone(), Wanted { analysis: true, mix: false }).unwrap().lag();
    let both = |(full, narrow): (&Vec<f32>, &Vec<f32>)| [resampled(full, rate, 0.0), resampled(narrow, rate / 2, lag)];
    full.iter().zip(&narrow).map(both).collect()
}

/// The largest error of those, as a share of its power.
fn error_from(full: Vec<Vec<f32>>, parameters: &Parameters, packets: &[Packet]) -> f32 {
    let share = |[full, narrow]: [Vec<f32>; 2]| {
        power(full.iter().zip(narrow).map(|(full, narrow)| full - narrow)) / power(full.into_iter())
    };
    both_ways(full, parameters, packets).into_iter().map(share).max_by(f32::total_cmp).unwrap()
}

fn error(parameters: &Parameters, packets: &[Packet]) -> f32 {
    error_from(decoded(parameters, packets, Wanted::default()), parameters, packets)
}

/// Of MP3, only rounding differs. AAC's windows of half the size leave a little aliasing.
const MOST_ERROR: [(&str, f32); 2] = [("mp3", 1e-8), ("aac", 1e-5)];

#[test]
fn each_channel_and_the_mix_are_those_of_the_full_decoder() {
    for (extension, most) in MOST_ERROR {
        let (parameters, packets) = packets(format!("fixtures/narrow/pair.{extension}"));
        let error = error(&parameters, &packets);
        assert!(error < most, "{extension}: {error}");
    }
}

/// No encoder at hand makes these, so the bits that say so are set afterwards.
#[test]
fn mp3_may_have_intensity_stereo_and_mixed_blocks() {
    let (parameters, plain) = packets("fixtures/narrow/pair.mp3");
    let (mut intense, mut mixed) = (plain.clone(), plain.clone());
    intense.iter_mut().for_each(|packet| packet.data[3] |= 0x10);
    for Packet { data, .. } in &mut mixed {
        for switch in (0..4).map(|granule| 32 + 20 + 59 * granule + 33) {
            if data[switch / 8] & (0x80 >> (switch % 8)) != 0 {
                data[(switch + 3) / 8] |= 0x80 >> ((switch + 3) % 8);
            }
        }
    }
    let full = |packets: &[Packet]| decoded(&parameters, packets, Wanted::default());
    for (name, packets) in [("intensity", intense), ("mixed", mixed)] {
        // These sounds are garbled, and what the resampler lets through from above its band is 80 dB down.
        let error = error(&parameters, &packets);
        assert!(error < 1e-7 && full(&packets) != full(&plain), "{name}: {error}");
    }
}

/// Speech, with clicks and a rising tone that differ between the channels.
const SOUNDS: &str = "amovie=fixtures/conversation.wav,atrim=0:8,aresample=48000,aformat=channel_layouts=mono[a];\
    aevalsrc=(random(0)-0.5)*(0.01+exp(-90*mod(t\\,0.37)))+0.1*sin(9000*t*t):d=8:s=48000:c=mono[b];\
    [a][b]join=channel_layout=stereo,pan=stereo|c0=c0+0.6*c1|c1=0.7*c0+0.2*c1";

fn ffmpeg(line: &str, file: &Path) -> Vec<u8> {
    let words = line.split(' ').map(|word| if word == "FILE" { file } else { Path::new(word) });
    let run = std::process::Command::new("ffmpeg").arg("-y").args(words).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

#[test]
#[ignore = "needs ffmpeg"]
fn they_are_ffmpegs_with_each_tool_of_its_encoders() {
    let folder = tempfile::tempdir().unwrap();
    let mp3 = ["-b:a 48k", "-b:a 320k", "-q:a 4 -joint_stereo 0", "-q:a 7 -ac 1"];
    let aac = ["-b:a 48k", "-b:a 320k", "-b:a 128k -aac_ms 1", "-b:a 96k -aac_coder fast", "-b:a 64k -ac 1"];
    for ((extension, most), options) in MOST_ERROR.into_iter().zip([&mp3[..], &aac]) {
        for (options, rate) in options.iter().flat_map(|own| super::RATES.map(|rate| (own, rate))) {
            // Each decoder makes its own noise for the bands that are coded as that.
            let path = folder.path().join("file").with_extension(extension);
            ffmpeg(&format!("-f lavfi -i {SOUNDS} {options} -ar {rate} -aac_pns 0 -write_xing 0 FILE"), &path);
            let ((parameters, packets), bytes) = (packets(&path), ffmpeg("-i FILE -f f32le -", &path));
            let count = parameters.channels.as_ref().unwrap().count();
            let plane =
                |channel| bytes.as_chunks().0[channel..].iter().step_by(count).map(|own| f32::from_le_bytes(*own));
            let error = error_from((0..count).map(|channel| plane(channel).collect()).collect(), &parameters, &packets);
            assert!(error < most, "{extension} {options} at {rate} Hz: {error}");
        }
    }
}

#[test]
fn aac_that_is_coded_as_noise_has_the_full_decoders_noise() {
    let (parameters, packets) = packets("fixtures/narrow/hiss.aac");
    let error = error(&parameters, &packets);
    assert!(error < MOST_ERROR[1].1, "{error}");
}

/// The MP3 begins after an odd number of samples.
#[test]
fn they_stand_on_the_full_decoders_clock() {
    for (extension, most) in MOST_ERROR {
        let [full, narrow] = [false, true].map(|analysis| {
            let (source, mut all) = (Source::open(format!("fixtures/narrow/pair.{extension}")).unwrap(), Vec::new());
            let mut reader = Reader::decoding(source, Channel::Mix, Wanted { analysis, mix: analysis }).unwrap();
            reader.resample(|blocks| all.extend_from_slice(&blocks[0])).unwrap();
            // Each is cut at one of its own samples, which the filter spreads.
            all[128..19_000].to_vec()
        });
        let error = power(full.iter().zip(narrow).map(|(full, narrow)| full - narrow)) / power(full.into_iter());
        assert!(error < most, "{extension}: {error}");
    }
}

proptest! {
    #![proptest_config(seeded(450))]
    #[test]
    fn damaged_packets_are_refused_or_give_samples(kind in 0..3usize, mix: bool, seed: u64, spacing in 3..200usize) {
        // A packet's header says which decoder it is for.
        let (extension, header) = [("mp3", 3), ("aac", 0), ("opus", 1)][kind];
        let (parameters, mut packets) = packets(format!("fixtures/narrow/pair.{extension}"));
        let (mut codec, mut planes) = (Codec::new(parameters, Wanted { analysis: true, mix }).unwrap(), Vec::new());
        let mut random = (0u64..).map(|place| xxhash_rust::xxh3::xxh3_64_with_seed(&place.to_le_bytes(), seed) as usize);
        for packet in &mut packets {
            let bytes = packet.data.iter_mut().skip(header).zip(&mut random);
            bytes.filter(|(_, own)| own.is_multiple_of(spacing)).for_each(|(byte, own)| *byte = (own >> 16) as u8);
            packet.data.truncate(random.next().unwrap() % 4000);
            if codec.decode(packet, &mut planes).unwrap().is_none() {
                prop_assert!(planes.iter().flatten().all(|sample| sample.is_finite()));
            }
        }
    }
}

/// The channels and the mix, each from the crate at 16 kHz and from our decoder.
fn opus_both_ways(parameters: &Parameters, packets: &[Packet]) -> Vec<[Vec<f32>; 2]> {
    let both = |mix: bool| {
        let (ours, mut theirs) = (decoded(parameters, packets, Wanted { analysis: true, mix }), Vec::new());
        let (mut decoder, mut room) = (OpusDecoder::new(RATE as i32, ours.len()).unwrap(), [0.0; 2 * 960]);
        for packet in packets {
            let length = decoder.decode(&packet.data, 960, &mut room).unwrap();
            theirs.extend_from_slice(&room[..length * ours.len()]);
        }
        let plane = |channel: usize| theirs[channel..].iter().step_by(ours.len()).copied().collect();
        Vec::from_iter(ours.iter().enumerate().map(|(channel, own)| [plane(channel), own.clone()]))
    };
    [false, true].map(both).concat()
}

#[test]
fn celt_gives_the_crates_samples_and_hands_over_at_a_loss() {
    let (parameters, mut packets) = packets("fixtures/narrow/pair.opus");
    assert!(packets.iter().all(|packet| Celt::takes(packet.data[0], &packet.data[1..])));
    assert!(opus_both_ways(&parameters, &packets).iter().all(|[theirs, ours]| theirs == ours));
    packets[30].data.truncate(1);
    for [theirs, ours] in opus_both_ways(&parameters, &packets) {
        // The crate that takes over has heard only the last few frames.
        let error = power(theirs.iter().zip(ours).map(|(a, b)| a - b)) / power(theirs[30 * 320..].iter().copied());
        assert!(error < 1e-4, "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]
    /// Any bytes are a frame, so these reach the rules that an encoder seldom uses.
    #[test]
    fn celt_gives_the_crates_samples_for_any_frames(
        modes in prop::collection::vec(0..16u8, 5),
        frames in prop::collection::vec(prop::collection::vec(any::<u8>(), 2..300), 5),
    ) {
        let packet = |(mode, frame): (u8, Vec<u8>)| {
            Packet::new([vec![0x90 | (mode & 3) << 5 | mode & 12], frame].concat(), 0)
        };
        let packets = Vec::from_iter(modes.into_iter().zip(frames).map(packet));
        let parameters = crate::audio::containers::parameters(CODEC_ID_OPUS, 48_000, 2);
        prop_assert!(opus_both_ways(&parameters, &packets).iter().all(|[theirs, ours]| theirs == ours));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn celt_gives_the_crates_samples_at_each_length_and_bandwidth() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.opus");
    let rates = ["96k", "256k", "48k", "16k", "64k -ac 1", "32k -ac 1", "96k -vbr off"].map(String::from);
    let lengths = [(96, 60.0), (128, 10.0), (160, 5.0), (256, 2.5)];
    let lengths = lengths.map(|(rate, length)| format!("{rate}k -frame_duration {length}"));
    let bandwidths = [4, 8, 12].map(|top| format!("80k -cutoff {top}000"));
    let silenced = format!("{SOUNDS},volume=0:enable=between(t\\,3\\,4)");
    for options in rates.iter().chain(&lengths).chain(&bandwidths) {
        ffmpeg(&format!("-f lavfi -i {silenced} -c:a libopus -application lowdelay -b:a {options} FILE"), &path);
        let (parameters, packets) = packets(&path);
        assert!(opus_both_ways(&parameters, &packets).iter().all(|[theirs, ours]| theirs == ours), "{options}");
    }
}
