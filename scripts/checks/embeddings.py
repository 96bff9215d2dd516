"""Compares the embeddings that we get from a model with those that sherpa-onnx gets from it.

embeddings.py JUDGE MODEL...      JUDGE is examples/tune.rs, built
"""

import json
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
import onnx
import sherpa_onnx

SAMPLE = Path(__file__).parents[2] / "fixtures/conversation.wav"
# Each clip's first sample, its length, and what its samples are divided by.
WHOLE = [(20_000, 32_000, 1), (150_000, 64_079, 1), (300_000, 160_000, 1), (500_000, 96_000, 50)]
RAGGED = [(16_000, 8_000, 1), (20_000, 33_333, 1), (300_000, 160_080, 1), (500_000, 48_000, 50)]
LEAST_COSINE = 0.999


def without_counted_pads(model: str, work: Path) -> str:
    """The same model, since its pools have no pads.

    CAM++ pools over 2 s. Where that leaves a rest, sherpa-onnx 2.0's runtime divides it by the whole 2 s, unless it is
    told not to count pads. PyTorch, onnxruntime 1.32 and rten divide it by its own length.
    """
    graph = onnx.load(model)
    for node in (node for node in graph.graph.node if node.op_type == "AveragePool"):
        attributes = {attribute.name: attribute for attribute in node.attribute}
        if "count_include_pad" in attributes and not any(attributes["pads"].ints):
            attributes["count_include_pad"].i = 0
    onnx.save(graph, copy := str(work / "copy.onnx"))
    return copy


def least_cosine(judge: str, model: str, theirs: str, places: list[tuple[int, int, int]], work: Path) -> float:
    with wave.open(str(SAMPLE)) as source:
        layout, whole = source.getparams(), np.frombuffer(source.readframes(-1), "<i2")
    clips = {str(work / f"{first}.wav"): whole[first:][:length] // divisor for first, length, divisor in places}
    for path, samples in clips.items():
        with wave.open(path, "wb") as clip:
            clip.setparams(layout)
            clip.writeframes(samples.tobytes())
    ours = json.loads(subprocess.check_output([judge, "embed", model], input=json.dumps(list(clips)), text=True))
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=theirs))
    cosines = []
    for samples, found in zip(clips.values(), ours, strict=True):
        stream = extractor.create_stream()
        stream.accept_waveform(layout.framerate, samples / 32768)
        stream.input_finished()
        expected = np.array(extractor.compute(stream))
        cosines.append(expected @ found / np.linalg.norm(expected) / np.linalg.norm(found))
    return float(np.min(cosines))


def main(judge: str, model: str, work: Path) -> None:
    whole = least_cosine(judge, model, model, WHOLE, work)
    ragged = least_cosine(judge, model, without_counted_pads(model, work), RAGGED, work)
    print(f"{model}: the least cosine is {whole:.6f} on multiples of 2 s, and {ragged:.6f} on other lengths")
    if not (whole >= LEAST_COSINE and ragged >= LEAST_COSINE):
        sys.exit(1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:]:
            main(sys.argv[1], name, Path(folder))
