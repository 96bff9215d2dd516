//! Diarizes a file, writes the turns as RTTM, and scores them against a reference.
//!
//! cargo run --no-default-features --example diarize_and_score -- AUDIO REFERENCE.rttm OUTPUT.rttm

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;
use whospoke::annotation::{Format, Protocol, Timeline};
use whospoke::{Diarizer, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [audio, reference, output] = &paths[..] else {
        return Err("give AUDIO REFERENCE.rttm OUTPUT.rttm".into());
    };
    let reference = Timeline::open(reference)?;

    let found = Diarizer::default().diarize_file(audio, &Options::default())?;
    found.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let id = audio.file_stem().unwrap_or_default().to_string_lossy();
    std::fs::write(output, found.to_text(Format::Rttm, &id))?;

    let mut protocol = Protocol::default();
    protocol.collar = Duration::from_millis(250);
    let score = protocol.score(&reference, &found.timeline, Some(&[Duration::ZERO..found.duration]))?;
    let der = score.der().ok_or("the reference has no speech to score")?;
    println!("DER {:.1}%, with {} speakers for {}", 100.0 * der, score.hypothesis_speakers, score.reference_speakers);
    Ok(())
}
