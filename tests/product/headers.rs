//! WAV, AIFF and CAF headers that are unusual, unfinished or wrong.

use crate::common::*;

fn chunk(tag: &[u8], size: usize, body: &[u8]) -> Vec<u8> {
    [tag, &(size as u32).to_le_bytes(), body].concat()
}

fn format(code: u16, channels: u16, width: u16, bits: u16, extra: &[u8]) -> Vec<u8> {
    let (rate, block) = (RATE as u32, channels * width);
    let rates = [rate, rate * u32::from(block)].map(u32::to_le_bytes).concat();
    let [kind, sizes] = [[code, channels], [block, bits]].map(|pair| pair.map(u16::to_le_bytes).concat());
    chunk(b"fmt ", 16 + extra.len(), &[&kind, &rates, &sizes, extra].concat())
}

/// The size of the whole is left at 0, since nothing may depend on it.
fn wav(chunks: &[&[u8]]) -> Vec<u8> {
    [chunk(b"RIFF", 0, b"WAVE"), chunks.concat()].concat()
}

fn speech() -> Vec<f32> {
    sample()[RATE..3 * RATE].to_vec()
}

fn coded<const WIDTH: usize>(code: impl Fn(i16) -> [u8; WIDTH]) -> Vec<u8> {
    speech().iter().flat_map(|x| code((x * 32768.0) as i16)).collect()
}

fn data(samples: &[u8]) -> Vec<u8> {
    chunk(b"data", samples.len(), samples)
}

fn caf(size: i64, samples: &[u8]) -> Vec<u8> {
    let form = [u32::from_be_bytes(*b"lpcm"), 0, 2, 1, 1, 16].map(u32::to_be_bytes).concat();
    let description = [&b"desc"[..], &32u64.to_be_bytes(), &(RATE as f64).to_be_bytes(), &form].concat();
    [&b"caff\0\x01\0\0"[..], &description, b"data", &size.to_be_bytes(), &[0; 4], samples].concat()
}

fn aiff(size: usize, samples: &[u8], is_format_first: bool) -> Vec<u8> {
    let format = b"COMM\0\0\0\x12\0\x01\0\0\0\0\0\x10\x40\x0c\xfa\0\0\0\0\0\0\0".to_vec();
    let sound = [&b"SSND"[..], &(size as u32).to_be_bytes(), &[0; 8], samples].concat();
    [b"FORM\0\0\0\0AIFF".to_vec(), if is_format_first { [format, sound] } else { [sound, format] }.concat()].concat()
}

#[test]
fn each_gives_exactly_its_samples_and_no_warning() {
    let (folder, plain, samples) = (Folder::new(), format(1, 1, 2, 16, b""), coded(i16::to_le_bytes));
    let (wide, tags) = (format(1, 1, 4, 24, b""), chunk(b"LIST", 20_000, &[b'x'; 20_000]));
    let extensible = format(0xfffe, 1, 4, 32, b"\x16\0\x18\0\0\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71");
    let (high, low) = (coded(|x| (i32::from(x) << 16).to_le_bytes()), coded(|x| (i32::from(x) << 8).to_le_bytes()));
    let rf64 = |size: usize, rest: &[u8]| {
        let sizes = chunk(b"ds64", 28, &[&[0; 8][..], &(size as u64).to_le_bytes(), &[0; 12]].concat());
        [b"RF64\xff\xff\xff\xffWAVE", &sizes[..], &plain, b"data\xff\xff\xff\xff", &samples, rest].concat()
    };
    let swapped = coded(i16::to_be_bytes);
    let half = |samples: &[u8]| wav(&[&plain, &data(samples), &tags]);
    for (name, bytes) in [
        ("size_zero", wav(&[&plain, &chunk(b"data", 0, &samples)])),
        ("streamed", wav(&[&plain, &chunk(b"fact", 4, &[9; 4]), &chunk(b"data", 0x7fff_ffff, &samples)])),
        ("header_counted", wav(&[&plain, &chunk(b"data", samples.len() + 44, &samples)])),
        ("unpadded", wav(&[&plain, &chunk(b"note", 3, b"odd"), &data(&samples)])),
        ("long_format", wav(&[&format(1, 1, 2, 16, &[0; 4]), &data(&samples), &tags])),
        ("12_bits", wav(&[&format(1, 1, 2, 12, b""), &data(&samples), &[0; 70_000]])),
        ("tagged_first", [b"ID3\x03\0\0\0\0\0\x04abcd".to_vec(), wav(&[&plain, &data(&samples)])].concat()),
        ("24_high", wav(&[&wide, &data(&high)])),
        ("24_low", wav(&[&wide, &data(&low), &tags])),
        ("24_low_unsigned", wav(&[&wide, &data(&coded(|x| (i32::from(x) << 8 & 0xff_ffff).to_le_bytes()))])),
        ("24_extensible", wav(&[&extensible, &data(&high)])),
        ("rf64", rf64(samples.len(), &tags)),
        ("rf64_streamed", rf64(0, b"")),
        ("joined", [half(&samples[..9000]), half(&samples[9000..])].concat()),
        ("aiff_streamed", aiff(0, &swapped, true)),
        (
            "aiff_joined",
            [aiff(9008, &swapped[..9000], true), aiff(swapped.len() - 8992, &swapped[9000..], false)].concat(),
        ),
        ("caf", caf(samples.len() as i64 + 4, &swapped)),
        ("caf_unfinished", caf(-1, &swapped)),
    ] {
        folder.write(name, bytes);
        let sound = folder.hear(name);
        assert!(sound.samples == speech() && sound.warnings.is_empty(), "{name}: {}", sound.warnings);
    }
    let piped = Run::of(folder.command("count -").write_stdin(wav(&[&wide, &data(&low)])));
    piped.fails(1, &["24 bits in 4 bytes", "give a file"]);
}

#[test]
fn samples_past_a_size_that_is_too_small_are_read_with_a_warning() {
    let folder = Folder::new();
    folder.write("died.wav", wav(&[&format(1, 1, 2, 16, b""), &chunk(b"data", RATE, &coded(i16::to_le_bytes))]));
    let sound = folder.hear("died.wav");
    assert!(sound.samples == speech() && sound.warnings.contains("gives 0.50 s of samples, but more follow"));
}

#[test]
fn up_to_64_channels_are_read() {
    let folder = Folder::new();
    let last_of = |channels: u16| {
        let frame = |sample: &[u8]| [&vec![0; 2 * usize::from(channels - 1)], sample].concat();
        let samples: Vec<u8> = coded(i16::to_le_bytes).chunks(2).flat_map(frame).collect();
        wav(&[&format(1, channels, 2, 16, b""), &data(&samples)])
    };
    folder.write("64.wav", last_of(64));
    assert!(folder.hear("64.wav --channel 64").samples == speech());
    assert_eq!(folder.hear("64.wav").channels, 64);
    folder.write("65.wav", last_of(65));
    folder.run_alone("count 65.wav").fails(1, &["65.wav: ", "65 channels are past the limit of 64"]);
}

#[test]
fn what_only_looks_like_our_formats_is_heard_rightly_or_refused() {
    let (folder, wav) = (Folder::new(), std::fs::read(SAMPLE).unwrap());
    let samples = &wav[wav.len() - 2 * sample().len()..];
    let swapped = Vec::from_iter(samples.chunks(2).flat_map(|pair| [pair[1], pair[0]]));
    let size = |extra: usize| ((swapped.len() + extra) as u32).to_be_bytes();
    let format = b"WAVEfmt \0\0\0\x10\0\x01\0\x01\0\0\x3e\x80\0\0\x7d\0\0\x02\0\x10data";
    folder.write("big.wav", [&b"RIFX"[..], &size(36), format, &size(0), &swapped].concat());
    assert!(folder.hear("big.wav").samples == sample());
    // Both keep the header of the WAV that they were made of.
    for magic in [&b"wvpk"[..], b"MAC "] {
        folder.write("packed", [magic, &[0; 28], &wav].concat());
        folder.run_alone("count packed").fails(1, &["packed: ", "ffmpeg"]);
    }
    folder.write("floats", Vec::from_iter(sample().into_iter().flat_map(f32::to_le_bytes)));
    let run = Run::of(folder.command("listen - --rate 16000").pipe_stdin(folder.path("floats")).unwrap());
    assert!(run.stderr.contains("float"), "{}", run.stderr);
}
