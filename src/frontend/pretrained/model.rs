//! An embedding model's file, and what its metadata asks for.

use super::fbank::{BANDS, Fbank};
use super::{CALIBRATED, Embedder};
use crate::audio::RATE;
use crate::frontend::onnx::{Onnx, Pinned, sha256};
use crate::{Error, Result};
use std::path::Path;
use std::sync::Arc;

const CAMPPLUS: Pinned = Pinned {
    parameter: "embedding_model",
    repository: "csukuangfj/speaker-embedding-models",
    commit: "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    file: "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    sha256: "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    bytes: 28_281_164,
};
/// How its embedding of the [probe] begins. Two exports of one model differ in their bytes, but not in this.
const CAMPPLUS_ON_PROBE: [f32; 8] = [-0.876, -0.292, 0.489, -0.829, -0.478, 0.275, -0.392, 0.037];
const MOST_BYTES: u64 = 1 << 30;
/// The fewest samples that are embedded, which is a tenth of a second.
const SHORTEST: usize = 1600;

/// A pretrained speaker embedding model, for a second opinion on who is who.
///
/// With it in [`Options::embedding_model`](crate::Options::embedding_model), it hears up to 20 s of each cluster, and
/// gives the [voices](crate::Voice).
///
/// ```no_run
/// use whospoke::{Diarizer, EmbeddingModel, Options};
///
/// let mut options = Options::default();
/// options.embedding_model = Some(EmbeddingModel::load("campplus.onnx")?.into());
/// let found = Diarizer::default().diarize_file("meeting.wav", &options)?;
/// # Ok::<(), whospoke::Error>(())
/// ```
pub struct EmbeddingModel {
    onnx: Onnx,
    fbank: Fbank,
    name: String,
}

impl EmbeddingModel {
    /// Loads an ONNX file that was exported as sherpa-onnx exports the models of 3D-Speaker and WeSpeaker.
    ///
    /// # Errors
    /// If the file cannot be read, has over 1 GB, or is no such model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let load = |path: &Path| {
            let bytes = (path.metadata()?.len() <= MOST_BYTES).then(|| std::fs::read(path)).transpose()?;
            bytes.ok_or("it has over 1 GB".into()).and_then(Self::of_bytes).map_err(|cause| {
                let remedy = format!("give a model of 3D-Speaker or WeSpeaker from {}", CAMPPLUS.repository);
                Error::unusable(format!("it is no speaker embedding model that we can run: {cause}"), remedy)
            })
        };
        load(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    fn of_bytes(bytes: Vec<u8>) -> std::result::Result<Self, String> {
        let (name, onnx) = (format!("onnx-{:.12}", sha256(&bytes)), Onnx::load(bytes)?);
        let one_of = |key: &str, known: &[&str]| match onnx.metadata(key).unwrap_or("") {
            value if known.contains(&value) => Ok(value == known[0]),
            "" => Err(format!("its metadata has no {key}")),
            value => Err(format!("its {key} is {value:.40}, and not {}", known[0])),
        };
        one_of("framework", &["3d-speaker", "wespeaker"])?;
        one_of("sample_rate", &["16000"])?;
        let fbank = Fbank::new(
            one_of("normalize_samples", &["1", "0"])?,
            one_of("feature_normalize_type", &["global-mean", ""])?,
        );
        let model = Self { onnx, fbank, name };
        let probed = model.run(&probe())?;
        if model.onnx.metadata("output_dim") != Some(&probed.len().to_string()) {
            return Err(format!("it gives {} numbers, which is not its output_dim", probed.len()));
        }
        let is_near = |(found, known): (&f32, f32)| (found - known).abs() < 0.02;
        let is_calibrated = probed.len() == 192 && probed.iter().zip(CAMPPLUS_ON_PROBE).all(is_near);
        Ok(if is_calibrated { Self { name: CALIBRATED.into(), ..model } } else { model })
    }

    /// What [voices](crate::Voice::embedding_model) call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The model's own output for mono samples at 16 kHz, with full scale at ±1.
    ///
    /// # Errors
    /// If they last under a tenth of a second, or the model fails on them.
    pub fn embed(&self, samples: &[f32]) -> Result<Vec<f32>> {
        if samples.len() < SHORTEST {
            return Err(Error::invalid("too few samples to embed", "give a tenth of a second or more"));
        }
        let failed = |cause| Error::unusable(format!("the embedding model failed: {cause}"), "try another model");
        self.run(samples).map_err(failed)
    }

    fn run(&self, samples: &[f32]) -> std::result::Result<Vec<f32>, String> {
        let frames = self.fbank.of(samples);
        let embedding = self.onnx.run([1, frames.len(), BANDS], frames.as_flattened())?;
        embedding.iter().all(|x| x.is_finite()).then_some(embedding).ok_or("its output is not finite".into())
    }

    pub(crate) fn shared(self: &Arc<Self>) -> Arc<dyn Embedder> {
        self.clone()
    }
}

#[cfg(feature = "fetch")]
impl EmbeddingModel {
    /// Loads CAM++ from the Hugging Face cache, after downloading its 28 MB if it is not there.
    ///
    /// # Errors
    /// As for [`OverlapModel::fetch`](crate::OverlapModel::fetch).
    pub fn fetch() -> Result<Self> {
        Self::load(Self::fetch_file(|_, _, _| {})?)
    }

    /// The same, in the manner of [`OverlapModel::fetch_file`](crate::OverlapModel::fetch_file).
    ///
    /// # Errors
    /// The same.
    pub fn fetch_file(progress: impl FnMut(&str, u64, u64)) -> Result<std::path::PathBuf> {
        CAMPPLUS.fetch(progress)
    }
}

/// Two seconds of a buzz that rises and swells, over hiss that fills every band.
fn probe() -> Vec<f32> {
    let sample = |i: u32| {
        let (time, hiss) = (f64::from(i) / f64::from(RATE), f64::from((i * i).wrapping_mul(2_654_435_761) >> 16));
        (((110.0 + 40.0 * time) * time).fract() - 0.5) * (3.0 * time).fract() + (hiss / 65536.0 - 0.5) / 20.0
    };
    (0..2 * RATE).map(|i| sample(i) as f32).collect()
}

impl Embedder for EmbeddingModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, samples: &[f32]) -> Result<Vec<f32>> {
        Self::embed(self, samples)
    }
}

impl std::fmt::Debug for EmbeddingModel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("EmbeddingModel").field(&self.name).finish()
    }
}
