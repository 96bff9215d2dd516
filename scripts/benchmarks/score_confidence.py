"""Measures how clean the clips of `split --clean` are, and how well confidence ranks the turns.

score_confidence.py BINARY SET...      each SET is a folder of WAV files with their RTTM, and UEM if any

Time is counted every 10 ms, within the UEM, and speakers are paired with the reference's as for the DER. A pause
inside a clip counts as neither right nor wrong.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Mask = NDArray[np.bool_]
Turn = tuple[float, float, str]


def frames(start: float, end: float) -> slice:
    return slice(round(100 * start), round(100 * end))


def lanes(turns: Iterable[Turn], labels: list[str], scored: Mask) -> Mask:
    masks = np.zeros((len(labels), len(scored)), bool)
    for start, end, label in turns:
        masks[labels.index(label), frames(start, end)] = True
    return masks & scored


def measure(binary: str, audio: Path, scratch: Path) -> tuple[list[int], NDArray[np.float64]]:
    """The frames of right, clipped and all speech; and each found frame's confidence and confusion."""
    found = json.loads(subprocess.check_output([binary, "diarize", audio, "-q", "--format", "json"]))
    subprocess.check_call([binary, "split", audio, "--clean", "-q", "-o", scratch])
    uem = audio.with_suffix(".uem")
    scored = np.full(round(100 * found["duration"]), not uem.exists())
    for row in map(str.split, uem.read_text().splitlines() if uem.exists() else []):
        scored[frames(float(row[2]), float(row[3]))] = True
    rows = map(str.split, audio.with_suffix(".rttm").read_text().splitlines())
    reference = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
    truth = lanes(reference, sorted({turn[2] for turn in reference}), scored)
    labels = [talk["speaker"] for talk in found["talk"]]
    heard = lanes(((turn["start"], turn["end"], turn["speaker"]) for turn in found["turns"]), labels, scored)
    listed = csv.DictReader((scratch / f"{audio.stem}_turns.csv").read_text().splitlines())
    clips = lanes(((float(row["start"]), float(row["end"]), row["speaker"]) for row in listed), labels, scored)

    partner, voices = np.zeros_like(heard), truth.sum(0)
    ours, theirs = linear_sum_assignment(heard.astype("f4") @ truth.T, maximize=True)
    partner[ours] = truth[theirs]
    confidence = np.zeros(len(scored))
    for turn in found["turns"]:
        confidence[frames(turn["start"], turn["end"])] = turn["confidence"]
    confused = (heard & ~partner).any(0) & (voices > 0)
    counts = [(clips & partner & (voices == 1)).sum(), (clips & (voices > 0)).sum(), (voices > 0).sum()]
    return counts, np.stack([confidence, confused])[:, heard.any(0)]


def report(name: str, results: list[tuple[list[int], NDArray[np.float64]]]) -> None:
    right, clipped, speech = np.sum([counts for counts, _ in results], 0)
    confidence, confused = np.hstack([ranked for _, ranked in results])
    least_sure = confused[np.argsort(confidence, kind="stable")[: len(confused) // 5]].sum() / confused.sum()
    print(
        f"{name:10} clean clips: {right / clipped:.1%} right and alone, {clipped / speech:.0%} of the speech; "
        f"least sure fifth: {least_sure:.0%} of the confusion"
    )


def main(binary: str, sets: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results = [[measure(binary, wav, Path(scratch)) for wav in sorted(own.glob("*.wav"))] for own in sets]
    for folder, own in zip(sets, results, strict=True):
        report(folder.name, own)
    report("all", [result for own in results for result in own])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], [Path(name) for name in sys.argv[2:]])
