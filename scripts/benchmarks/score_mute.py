"""How much of the main speaker's true speech `mute` takes away, and how much of the others'.

score_mute.py BINARY SET...      needs the corpus's tools on PYTHONPATH

The main speaker is the one who truly talks most. The label that has most of their speech is muted.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from score import read_rttm

STEPS = 100


def marked(spans: list[tuple[float, float]], length: int) -> NDArray[np.bool_]:
    steps = np.zeros(length, bool)
    for start, end in spans:
        steps[round(start * STEPS) : round(end * STEPS)] = True
    return steps


def measure(binary: str, wav: Path, output: Path) -> list[int]:
    """In steps: the main speaker's speech, that muted, that muted or listed, others' speech alone, and that muted."""
    found = json.loads(subprocess.check_output([binary, "diarize", wav, "--format", "json", "-q"]))
    length, truth = int(found["duration"] * STEPS), read_rttm(wav.with_suffix(".rttm"))
    people = [marked([(own.start, own.end) for own in truth.label_timeline(who)], length) for who, _ in truth.chart()]
    main, others = people[0], np.any(people, 0) & ~people[0]

    def shared(label: str) -> int:
        own = [(turn["start"], turn["end"]) for turn in found["turns"] if turn["speaker"] == label]
        return int(np.sum(main & marked(own, length)))

    label = max((talk["speaker"] for talk in found["talk"]), key=shared)
    doubts = subprocess.check_output([binary, "mute", wav, "--speaker", label, "-o", output, "-q"], text=True)
    listed = marked([(float(row[0]), float(row[1])) for row in map(str.split, doubts.splitlines())], length)
    sound, rate = soundfile.read(output, always_2d=True)
    gone = ~sound[: length * (rate // STEPS)].reshape(length, -1).any(1)
    return [int(own.sum()) for own in (main, main & gone, main & (gone | listed), others, others & gone)]


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in map(Path, sys.argv[2:]):
            rows = np.array(
                [measure(sys.argv[1], wav, Path(scratch, "out.wav")) for wav in sorted(folder.glob("*.wav"))]
            )
            own, muted, listed, others, lost = rows.sum(0)
            print(
                f"{folder.name}: {muted / own:.1%} of the main speaker is muted ({np.min(rows[:, 1] / rows[:, 0]):.0%} "
                f"in the worst file), {listed / own:.1%} with the places to check; {lost / others:.1%} of the others"
            )
