"""Measures how often two people pass for one, in `compare` and with `--voices`, on voices that no training heard.

strangers.py JUDGE BINARY CORPUS [--embedding-model FILE]      JUDGE is examples/tune.rs, built
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import cases
import corpus
import numpy as np
import soundfile
from detection import equal_error
from features import RATE
from scipy.signal import butter, sosfilt

SAMPLE_SECONDS = 15


def ask(judge: list[str], mode: str, question: object) -> list[list[float]]:
    output = subprocess.check_output([judge[0], mode, *judge[1:]], input=json.dumps(question), text=True)
    return list(json.loads(output))


def compare(judge: list[str], readers: list[Path], work: Path) -> None:
    """Clips of 8 s from different occasions."""
    clips = cases.clips(readers, work, each=2)
    ratios = np.array(ask(judge, "compare", [clip.audio for clip in clips]))
    same, different = (ratios[tuple(np.transpose(pairs))] for pairs in cases.trials(clips, len(clips) ** 2))
    print(
        f"compare, {len(same)} + {len(different)} pairs: equal error rate {equal_error(same, different)[0]:.1%}; "
        f"at 0.5, {np.mean(same < 0):.1%} of true pairs are missed and {np.mean(different >= 0):.1%} of others accepted"
    )


def names(binary: list[str], source: Path, readers: list[Path], work: Path) -> None:
    """Each reader is the one known person: for the real recordings, and for their own call on another day."""
    real = sorted((source / "real").glob("*.flac"))
    absent: list[bool] = []
    kept: list[bool] = []
    for reader in readers:
        days, folder = (
            [corpus.read(day)[: SAMPLE_SECONDS * RATE] for day in sorted(reader.iterdir())],
            work / reader.name,
        )
        (folder / "voices").mkdir(parents=True)
        soundfile.write(folder / "voices/Ann.wav", days[0], RATE)
        line = sosfilt(butter(8, [300, 3400], "band", fs=RATE, output="sos"), days[1])[::2]
        soundfile.write(folder / "call.wav", line * 0.8 / np.abs(line).max(), RATE // 2, "ULAW")
        words: list[str | Path] = [
            *binary,
            "--voices",
            folder / "voices",
            "--format",
            "json",
            "-q",
            folder / "call.wav",
        ]
        for found in map(json.loads, subprocess.check_output([*words, *real], text=True).splitlines()):
            (kept if found["id"] == "call" else absent).append(any(own["speaker"] == "Ann" for own in found["talk"]))
    print(f"an absent person is named in {sum(absent)} of {len(absent)} trials")
    print(f"through a telephone, {sum(kept)} of {len(kept)} people keep their name")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judge")
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--embedding-model", help="with it, only `compare` is measured, since the rest takes long")
    args = parser.parse_args()
    people = sorted((args.corpus / "voices/occasions").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        compare([args.judge, *filter(None, [args.embedding_model])], people, Path(scratch))
        if not args.embedding_model:
            names([args.binary, "diarize"], args.corpus, people, Path(scratch))
