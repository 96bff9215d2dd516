"""Measures what `score.py` does not: the count's posterior, `compare`, and music taken for speech.

evaluate.py BINARY CORPUS SETS      SETS is the folder that prepare.py wrote
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import corpus
import numpy as np
import soundfile
from features import RATE, Floats
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

CLIP_SECONDS, JINGLE_SECONDS = 8, 10
TRIALS = 600  # of different people, for each kind of pair
Clips = dict[str, list[Floats]]


def equal_error(same: NDArray[np.float64], different: NDArray[np.float64]) -> tuple[float, float]:
    """The equal error rate, and the threshold that gives it."""
    thresholds = np.sort(np.concatenate([same, different]))
    misses = np.searchsorted(np.sort(same), thresholds) / len(same)
    false_alarms = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    best = np.abs(misses - false_alarms).argmin()
    return float(misses[best] + false_alarms[best]) / 2, float(thresholds[best])


def calibration(same: NDArray[np.float64], different: NDArray[np.float64]) -> NDArray[np.float64]:
    """The slope and intercept of logistic regression at even odds. They are 1 and 0 for calibrated log ratios."""

    def loss(line: NDArray[np.float64]) -> float:
        return float(
            np.logaddexp(0, -np.polyval(line, same)).mean() + np.logaddexp(0, np.polyval(line, different)).mean()
        )

    return np.asarray(minimize(loss, [1.0, 0.0]).x)


class Judge:
    def __init__(self, binary: str, scratch: Path) -> None:
        self.binary, self.scratch, self.rng = binary, scratch, np.random.default_rng(0)

    def ask(self, *words: str | Path) -> list[dict[str, Any]]:
        output = subprocess.check_output([self.binary, *words, "--quiet", "--format", "json"], text=True)
        return [json.loads(line) for line in output.splitlines()]

    def posterior(self, name: str, files: list[Path], criterion: str) -> None:
        right, confidence, covered, sizes = [], [], [], []
        for path, found in zip(files, self.ask("count", *files, "--criterion", criterion), strict=True):
            truth = len({line.split()[7] for line in path.with_suffix(".rttm").read_text().splitlines()})
            ranked = sorted(found["posterior"], key=lambda count: -count["probability"])
            size = 1 + int(np.searchsorted(np.cumsum([count["probability"] for count in ranked]), 0.9))
            right.append(found["speakers"] == truth)
            confidence.append(ranked[0]["probability"])
            covered.append(truth in [count["speakers"] for count in ranked[:size]])
            sizes.append(size)
        print(
            f"{criterion:5}{name:10} exact {sum(right)}/{len(right)}  90% set: covers {np.mean(covered):.0%}, "
            f"size {np.mean(sizes):.2f}  Brier {np.mean((np.array(confidence) - right) ** 2):.3f}, "
            f"best constant {np.var(right):.3f}"
        )

    def compare(self, name: str, clips: Clips) -> None:
        paths = [(who, self.scratch / f"{who}-{i}.wav", c) for who in clips for i, c in enumerate(clips[who])]
        for _, path, clip in paths:
            soundfile.write(path, clip, RATE, "FLOAT")
        pairs = list(itertools.combinations(paths, 2))
        strangers = [pair for pair in pairs if pair[0][0] != pair[1][0]]
        trials = (
            [p for p in pairs if p[0][0] == p[1][0]],
            [strangers[i] for i in self.rng.permutation(len(strangers))[:TRIALS]],
        )
        same, different = (np.array([self.ask("compare", a[1], b[1])[0]["log_ratio"] for a, b in t]) for t in trials)
        (rate, threshold), (slope, intercept) = equal_error(same, different), calibration(same, different)
        print(
            f"{name}: {len(clips)} speakers, {len(same)} + {len(different)} pairs  "
            f"EER {rate:.1%} at {expit(threshold):.2f}  "
            f"at 0.5: misses {np.mean(same < 0):.1%}, false alarms {np.mean(different >= 0):.1%}  "
            f"best calibration: {slope:.2f} x log ratio {intercept:+.2f}"
        )

    def spoken(self, audio: Path, seconds: float) -> float:
        """The fraction of the first `seconds` that is labelled as speech."""
        turns = self.ask("diarize", audio)[0]["turns"]
        return float(sum(max(0, min(turn["end"], seconds) - turn["start"]) for turn in turns) / seconds)

    def sound(self, path: Path, speech: Floats) -> None:
        """Opens a recording with each stretch of the sound in turn, as loud as the speech after it."""
        sound, fractions = corpus.read(path), []
        for part in np.array_split(sound, max(1, len(sound) // (JINGLE_SECONDS * RATE))):
            opened = np.concatenate([part * speech.std() / part.std(), speech])
            soundfile.write(self.scratch / "opened.wav", opened, RATE, "FLOAT")
            fractions.append(self.spoken(self.scratch / "opened.wav", len(part) / RATE))
        note = " (held out)" if path.stem in corpus.HELD_OUT_SOUNDS else ""
        print(f"{path.parent.name}/{path.stem}{note}: {np.mean(fractions):.1%} speech")


def spaced_clips(path: Path, count: int) -> list[Floats]:
    sound, length = corpus.read(path), CLIP_SECONDS * RATE
    return [part[:length] for part in np.array_split(sound, min(count, max(1, len(sound) // length)))]


def main(judge: Judge, source: Path, sets: Path) -> None:
    files = sorted(sets.glob("*/*.wav"))
    for criterion in ("elbo", "bic"):
        judge.posterior("simulated", [f for f in files if f.parent.name != "real"], criterion)
        judge.posterior("real", [f for f in files if f.parent.name == "real"], criterion)

    voices = sorted((source / "voices/dev").iterdir())
    judge.compare("voices/dev", {voice.stem: spaced_clips(voice, 5) for voice in voices})
    held_out = {speaker.name: sorted(speaker.iterdir()) for speaker in corpus.split_speakers(source)[1]}
    # Read books, like voices/dev: strangers from another source would be too easy to tell apart.
    readers = {
        who: [c for path in paths for c in spaced_clips(path, 3)] for who, paths in held_out.items() if "libri" in who
    }
    judge.compare("held out, to calibrate on", readers)
    several = {who: [spaced_clips(path, 1)[0] for path in paths] for who, paths in held_out.items() if len(paths) > 1}
    judge.compare("across occasions", several)

    jingles = [judge.spoken(path, JINGLE_SECONDS) for path in sorted(sets.glob("broadcast/*.wav"))[::3]]
    print(f"music that opens broadcast files: {np.mean(jingles):.1%} speech")
    for path in sorted([*(source / "music").iterdir(), *(source / "noise").iterdir()]):
        judge.sound(path, corpus.read(voices[0])[: 30 * RATE])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(Judge(args.binary, Path(folder)), args.corpus, args.sets)
