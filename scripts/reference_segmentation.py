"""Stores what onnxruntime makes of the sample's first two windows, for the test of the overlap model.

reference_segmentation.py MODEL.onnx        needs numpy, onnxruntime and soundfile; `whospoke fetch` prints the path
"""

import json
import sys
from pathlib import Path

import onnxruntime
import soundfile

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def main(model: str) -> None:
    samples = soundfile.read(FIXTURES / "conversation.wav", frames=320_000, dtype="float32")[0]
    (output,) = onnxruntime.InferenceSession(model).run(None, {"input_values": samples.reshape(2, 1, -1)})
    frames = output.reshape(-1, 7)[::19].astype(float).round(4).tolist()
    (FIXTURES / "segmentation.json").write_text(json.dumps({"every_19th_frame": frames}) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
