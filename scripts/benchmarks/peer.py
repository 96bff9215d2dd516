"""Diarizes with sherpa-onnx on one thread, by the two models of `--accurate`, and prints the number of turns.

peer.py FILE.wav SEGMENTATION.onnx CAMPPLUS.onnx
"""

import sys
import tempfile
from pathlib import Path

import onnx
import sherpa_onnx
import soundfile

# What sherpa-onnx's own export of the segmentation model says of it.
METADATA = {
    "sample_rate": 16000,
    "window_size": 160000,
    "receptive_field_size": 991,
    "receptive_field_shift": 270,
    "num_speakers": 3,
    "powerset_max_classes": 2,
    "num_classes": 7,
}


def turns(audio: str, segmentation: str, campplus: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        model, described = onnx.load(segmentation, format="protobuf"), str(Path(folder, "segmentation.onnx"))
        onnx.helper.set_model_props(model, {key: str(value) for key, value in METADATA.items()})
        onnx.save(model, described)
        pyannote = sherpa_onnx.OfflineSpeakerSegmentationPyannoteModelConfig(model=described)
        config = sherpa_onnx.OfflineSpeakerDiarizationConfig(
            segmentation=sherpa_onnx.OfflineSpeakerSegmentationModelConfig(pyannote=pyannote, num_threads=1),
            embedding=sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=campplus, num_threads=1),
            clustering=sherpa_onnx.FastClusteringConfig(),
        )
        diarizer = sherpa_onnx.OfflineSpeakerDiarization(config)
    return int(diarizer.process(soundfile.read(audio, dtype="float32")[0]).num_segments)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(turns(*sys.argv[1:]))
