//! The segmentation model's file.

use super::Segmentation;
use super::pyannet::PyanNet;
use crate::{Error, Result};
use sha2::{Digest, Sha256};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub const REPOSITORY: &str = "onnx-community/pyannote-segmentation-3.0";
pub const FILE: &str = "onnx/model.onnx";
pub const SHA256: &str = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25";
pub const BYTES: u64 = 5_986_908;

/// pyannote's segmentation model, which hears people who talk at once.
///
/// With it in [`Options::overlap`](crate::Options::overlap), the turns can overlap.
///
/// ```no_run
/// use whospoke::{Diarizer, Options, OverlapModel};
///
/// let mut options = Options::default();
/// options.overlap = Some(OverlapModel::load("model.onnx")?.into());
/// let found = Diarizer::default().diarize_file("meeting.wav", &options)?;
/// # Ok::<(), whospoke::Error>(())
/// ```
pub struct OverlapModel(Arc<PyanNet>);

impl OverlapModel {
    /// Loads a copy of `onnx/model.onnx` from the Hugging Face repository `onnx-community/pyannote-segmentation-3.0`.
    ///
    /// # Errors
    /// If the file cannot be read, or is not exactly that one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let load = |path: &Path| {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(BYTES + 1).read_to_end(&mut bytes)?;
            if !is_genuine(&bytes) {
                let cause = format!("it is not the overlap model, or is damaged (its SHA-256 is not {SHA256:.12}…)");
                return Err(Error::unusable(
                    cause,
                    format!("copy {FILE} of {REPOSITORY}, which `whospoke fetch` downloads"),
                ));
            }
            Ok(Self(PyanNet::load(&bytes).expect("the pinned model loads").into()))
        };
        load(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    pub(crate) fn shared(&self) -> Arc<dyn Segmentation> {
        self.0.clone()
    }
}

pub fn is_genuine(bytes: &[u8]) -> bool {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == SHA256
}

impl std::fmt::Debug for OverlapModel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("OverlapModel").field(&REPOSITORY).finish()
    }
}

#[cfg(all(test, feature = "fetch"))]
mod tests {
    use super::*;
    use crate::testing::{assert_close, stored};

    #[test]
    #[ignore = "downloads the overlap model"]
    fn the_output_matches_onnxruntime() {
        let reader = hound::WavReader::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conversation.wav"));
        let samples = reader.unwrap().into_samples::<i16>().take(320_000);
        let samples: Vec<f32> = samples.map(|sample| f32::from(sample.unwrap()) / 32768.0).collect();
        let found = OverlapModel::fetch().unwrap().shared().run(&samples, 2);
        let expected = stored(include_str!("../../../fixtures/segmentation.json"), "every_19th_frame");
        assert_eq!((found.len(), expected.len()), (2 * 589, 62 * 7));
        found.iter().step_by(19).flatten().zip(expected).for_each(|(&a, b)| assert_close(a, b, 2e-3));
    }
}
