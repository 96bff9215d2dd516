//! The segmentation model's file.

use super::Segmentation;
use super::pyannet::PyanNet;
use crate::frontend::onnx::{Pinned, sha256};
use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

const PINNED: Pinned = Pinned {
    parameter: "overlap_model",
    repository: "onnx-community/pyannote-segmentation-3.0",
    commit: "733a93b6473d019a773298e08cefa686894b1854",
    file: "onnx/model.onnx",
    sha256: "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    bytes: 5_986_908,
};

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
            let (Pinned { repository, file, sha256: wanted, .. }, mut bytes) = (PINNED, Vec::new());
            std::fs::File::open(path)?.take(PINNED.bytes + 1).read_to_end(&mut bytes)?;
            if sha256(&bytes) != wanted {
                let cause = format!("it is not the overlap model, or is damaged (its SHA-256 is not {wanted:.12}…)");
                let remedy = format!("copy {file} of {repository}, which `whospoke fetch` downloads");
                return Err(Error::unusable(cause, remedy));
            }
            Ok(Self(PyanNet::load(&bytes).expect("the pinned model loads").into()))
        };
        load(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    pub(crate) fn shared(&self) -> Arc<dyn Segmentation> {
        self.0.clone()
    }
}

#[cfg(feature = "fetch")]
impl OverlapModel {
    /// Loads the model from the Hugging Face cache, after downloading its 6 MB if it is not there.
    ///
    /// It honours the Hub's variables for the cache, the endpoint, the token and offline use, HTTP proxies, and the
    /// system's certificates. A server that is busy is asked up to five times.
    ///
    /// # Errors
    /// If the download fails or has the wrong SHA-256, or the cache cannot be written.
    pub fn fetch() -> Result<Self> {
        Self::load(Self::fetch_file(|_, _, _| {})?)
    }

    /// The same, but gives the path of the file in the cache, and does not load it.
    ///
    /// If there is a download, `progress` is told its URL, the bytes so far, and the bytes in all.
    ///
    /// # Errors
    /// As for [`OverlapModel::fetch`].
    pub fn fetch_file(progress: impl FnMut(&str, u64, u64)) -> Result<std::path::PathBuf> {
        PINNED.fetch(progress)
    }
}

impl std::fmt::Debug for OverlapModel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("OverlapModel").field(&PINNED.repository).finish()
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
