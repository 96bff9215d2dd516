"""Measures what `score.py` does not: the count's posterior, the count under stress, and false speech.

evaluate.py BINARY CORPUS SETS      SETS is the folder that prepare.py wrote
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cases
import corpus
import numpy as np
import soundfile
from features import RATE, Floats

SAMPLE = Path(__file__).resolve().parents[2] / "fixtures/conversation.wav"


def rms(sound: Floats) -> float:
    return float(sound.std())


class Judge:
    def __init__(self, binary: str, source: Path, scratch: Path) -> None:
        self.binary, self.source, self.scratch, self.rng = binary, source, scratch, np.random.default_rng(0)
        self.voices = [corpus.read(path)[: 60 * RATE] for path in sorted((source / "voices/dev").iterdir())]

    def ask(self, *words: str | Path) -> list[dict[str, Any]]:
        output = subprocess.check_output([self.binary, *words, "--quiet", "--format", "json"], text=True)
        return [json.loads(line) for line in output.splitlines()]

    def diarize(self, sound: Floats) -> dict[str, Any]:
        soundfile.write(self.scratch / "sound.wav", sound, RATE, "FLOAT")
        return self.ask("diarize", self.scratch / "sound.wav")[0]

    def count(self, sound: Floats) -> int:
        return int(self.diarize(sound)["speakers"])

    def posterior(self, files: list[Path]) -> None:
        """The Brier score is that of the mode's probability."""
        rows = []
        for path, found in zip(files, self.ask("count", *files), strict=True):
            truth = len({line.split()[7] for line in path.with_suffix(".rttm").read_text().splitlines()})
            rows.append((found["speakers"] == truth, max(count["probability"] for count in found["posterior"])))
        right, confidence = np.array(rows).T
        for low, high in [(0, 0.5), (0.5, 0.8), (0.8, 1.01)]:
            among = right[(low <= confidence) & (confidence < high)]
            print(f"counts given {low} to {high:.1f}: {among.sum():.0f} of {len(among)} are right")
        print(f"Brier score {np.mean((confidence - right) ** 2):.3f}, best constant {np.var(right):.3f}")

    def intrusions(self, files: list[Path]) -> None:
        """Sounds that are nobody's, at the speech's level, and music 12 dB under it."""
        music, kept = [corpus.read(path) for path in sorted((self.source / "music").iterdir())], []
        human = [corpus.read(self.source / f"train-sounds/human/{name}.opus") for name in ("laughing", "coughing")]
        for i, talk in enumerate(map(corpus.read, files)):
            bursts = (np.resize(np.roll(sound, self.rng.integers(len(sound))), 15 * RATE) for sound in human)
            changed = [np.insert(talk, len(talk) // 2, burst * rms(talk) / rms(burst)) for burst in bursts]
            bed = np.resize(music[i % len(music)], len(talk))
            changed.append(talk + bed * (rms(talk) / rms(bed) * 10 ** (-12 / 20)))
            kept.append(np.equal(list(map(self.count, changed)), self.count(talk)))
        for name, same in zip(["15 s of laughter", "15 s of coughing", "music"], np.sum(kept, 0), strict=True):
            print(f"{name}: the count stays in {same} of {len(files)} conversations")
        print(f"the sample 24 times over: {self.count(np.tile(corpus.read(SAMPLE), 24))} speakers")

    def pairs(self) -> None:
        quiet, brief = [], []
        for _ in range(40):
            a, b = (self.voices[i] / (20 * rms(self.voices[i])) for i in self.rng.permutation(len(self.voices))[:2])
            brief.append(self.count(np.r_[a[10 * RATE : 13 * RATE], b[10 * RATE : 13 * RATE]]) == 2)
            turns = np.stack([a[: 20 * RATE].reshape(4, -1), b[: 20 * RATE].reshape(4, -1) * 10 ** (-30 / 20)], 1)
            quiet.append(self.count(turns.ravel() + self.rng.normal(0, rms(a) / 1000, turns.size)) == 2)
        print(f"two people of 3 s each are two in {np.mean(brief):.0%} of pairs")
        print(f"a person 30 dB under the other, and 30 dB over the hiss, makes two in {np.mean(quiet):.0%} of pairs")

    def false_speech(self, path: Path) -> None:
        """Opens a recording with the sound, as loud as the speech after it."""
        sound, speech = corpus.read(path)[: 60 * RATE], self.voices[0][: 20 * RATE]
        turns, seconds = self.diarize(np.r_[sound * rms(speech) / rms(sound), speech])["turns"], len(sound) / RATE
        spoken = sum(max(0, min(turn["end"], seconds) - turn["start"]) for turn in turns)
        print(f"{path.parent.name}/{path.stem}: {spoken / seconds:.1%} speech")


def main(judge: Judge, sets: Path) -> None:
    judge.posterior([wav for name in (*cases.REAL, *cases.SIMULATED) for wav in sorted((sets / name).glob("*.wav"))])
    judge.intrusions([SAMPLE, *sorted(sets.glob("real/*.wav")), *sorted(sets.glob("count/*.wav"))[:8]])
    judge.pairs()
    for path in sorted([*(judge.source / "music").iterdir(), *(judge.source / "noise").iterdir()]):
        judge.false_speech(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(Judge(args.binary, args.corpus, Path(folder)), args.sets)
