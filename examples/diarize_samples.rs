//! Diarizes samples that are already in memory, as they would come from a microphone or your own decoder.

use std::error::Error;
use whospoke::{Audio, Diarizer, Options, Settings};

fn main() -> Result<(), Box<dyn Error>> {
    let wav = hound::WavReader::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conversation.wav"))?;
    let rate = wav.spec().sample_rate;
    let samples: Vec<f32> =
        wav.into_samples::<i16>().map(|sample| sample.map(|x| f32::from(x) / 32768.0)).collect::<Result<_, _>>()?;

    let mut settings = Settings::default();
    settings.max_speakers = Some(5);
    let found = Diarizer::new(settings)?.diarize_audio(&Audio::from_samples(&samples, rate)?, &Options::default())?;

    for turn in found.timeline.turns() {
        println!("{:6.2} to {:6.2} s  speaker {}", turn.start.as_secs_f64(), turn.end.as_secs_f64(), turn.speaker + 1);
    }
    for count in &found.posterior {
        println!("{} speakers: probability {:.3}", count.speakers, count.probability);
    }
    Ok(())
}
