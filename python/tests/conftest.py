import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

import whospoke

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def sample():
    return ROOT / "fixtures/conversation.wav"


@pytest.fixture(scope="session")
def samples(sample):
    with wave.open(str(sample)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


@pytest.fixture(scope="session")
def found(sample):
    return whospoke.diarize(sample)


@pytest.fixture(scope="session")
def binary():
    """Runs the binary that Cargo built, which is the answer that the package is held against."""
    path = os.environ.get("WHOSPOKE", ROOT / "target/debug/whospoke")
    return lambda *arguments: subprocess.check_output([path, *map(str, arguments)], text=True)


@pytest.fixture
def wav(tmp_path):
    def write(name, samples, rate=16000):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((samples.size // len(samples), 2, rate, 0, "NONE", ""))
            file.writeframes(samples.astype("<i2").tobytes())
        return path

    return write


@pytest.fixture(scope="session")
def voice(sample, samples):
    """The turns of one of the sample's speakers."""
    turns = whospoke.read_turns(sample.with_suffix(".rttm")).turns
    return lambda who: [samples[int(t.start * 16000) : int(t.end * 16000)] for t in turns if t.speaker == who]
