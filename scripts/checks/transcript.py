"""Transcribes the sample with openai/whisper-tiny, labels that, and counts the words that have the right speaker.

transcript.py BINARY      needs torch and transformers, and downloads the model

A word's true speaker is the one who has it in the sample's text, so Whisper's times play no part in the truth.
"""

import json
import subprocess
import sys
import tempfile
import wave
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from transformers import pipeline

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
SAMPLE = FIXTURES / "conversation.wav"
NAMES = {"ljspeech": "S1", "john": "S2", "cori": "S3"}


def plain(word: str) -> str:
    return "".join(filter(str.isalnum, word.lower()))


def true_speakers(heard: list[str]) -> list[str]:
    """A word that was misheard stands for the one in its place."""
    lines = (line.split(": ", 1) for line in (FIXTURES / "conversation.txt").read_text().splitlines())
    spoken = [(plain(word), NAMES[voice]) for voice, text in lines for word in text.split()]
    steps = SequenceMatcher(None, heard, [word for word, _ in spoken], autojunk=False).get_opcodes()
    return [spoken[min(c + i, d - 1)][1] for _, a, b, c, d in steps for i in range(b - a)]


def main(binary: str) -> None:
    with wave.open(str(SAMPLE)) as sample:
        samples = np.frombuffer(sample.readframes(sample.getnframes()), np.int16) / np.float32(32768)
    whisper = pipeline("automatic-speech-recognition", "openai/whisper-tiny")
    with tempfile.TemporaryDirectory() as folder:
        transcript = Path(folder, "conversation.json")
        transcript.write_text(json.dumps(whisper(samples, return_timestamps="word")))
        turns = subprocess.check_output([binary, "diarize", SAMPLE])
        words = json.loads(subprocess.check_output([binary, "label", transcript, "--turns", "-"], input=turns))[
            "chunks"
        ]
    truth = true_speakers([plain(word["text"]) for word in words])
    wrong = [word for word, speaker in zip(words, truth, strict=True) if word["speaker"] != speaker]
    print(f"{len(words) - len(wrong)} of {len(words)} words have the right speaker.", *wrong, sep="\n")
    sys.exit(len(wrong) > 0.05 * len(words))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
