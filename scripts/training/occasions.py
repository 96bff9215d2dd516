"""Fits what compares voices across recordings: a linear map on the embedding, and the objective's constants for it.

    occasions.py BINARY CORPUS WORK

Each training speaker is heard several times, through other microphones, rooms and noises. The map whitens what then
differs within a person. The constants are fitted on the speakers that the networks and the map never met.
"""

import argparse
import json
import subprocess
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import corpus
import numpy as np
import soundfile
import sounds
from detection import equal_error
from features import RATE, Floats
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.signal import fftconvolve, firwin2

FRONTEND = Path(__file__).resolve().parents[2] / "src/frontend"
WEIGHTS, TUNING = FRONTEND / "embedding/occasions.bin", FRONTEND / "tuning.json"
TAKES, SECONDS = 6, (3, 25)
# Added to the covariance within people, relative to its mean, since a few rooms stand for all.
SHRINKAGE = 0.05
Array = NDArray[np.float64]


@dataclass
class Takes:
    prints: Array  # [takes, dimensions], of length 1
    seconds: Array
    person: NDArray[np.str_]
    day: NDArray[np.str_]


def microphone(rng: np.random.Generator, sound: Floats) -> Floats:
    """A smooth random response, a few decibels deep."""
    knots = np.r_[0, np.geomspace(80, RATE / 2, rng.integers(4, 12))]
    knots[-1] = RATE / 2
    gains = 10 ** (rng.normal(0, rng.uniform(1, 6), len(knots)) / 20)
    return np.asarray(fftconvolve(sound, firwin2(257, knots, gains, fs=RATE), "same"), "f4")


def render(job: tuple[int, Path, Path, list[Floats]]) -> None:
    """The takes use a person's days in turn, and each half of a day's speech."""
    index, speaker, work, rooms = job
    rng, days = np.random.default_rng(index), sorted(speaker.iterdir())
    for take in range(TAKES):
        day = days[take % len(days)]
        whole = corpus.read(day)
        part = whole if len(days) > 1 else np.array_split(whole, 2)[take % 2]
        length = min(len(part), int(RATE * np.exp(rng.uniform(*np.log(SECONDS)))))
        sound = microphone(rng, part[rng.integers(len(part) - length + 1) :][:length])
        if rng.random() < 0.7:
            response = sounds.room(rng, rooms)
            response[1:] *= rng.uniform(0.1, 1)
            sound = fftconvolve(sound, response)[:length]
        sound = sound + sounds.coloured_noise(rng, length) * sound.std() * 10 ** (-rng.uniform(12, 45) / 20)
        soundfile.write(work / f"{speaker.name}+{take % len(days)}+{take}.wav", sound * 0.8 / np.abs(sound).max(), RATE)


def stored_map() -> tuple[bytes, Array, Array]:
    header, numbers = WEIGHTS.read_bytes().split(b"\n", 1)
    size = json.loads(header)["layers"][0]["shape"][-1]
    rows = np.frombuffer(numbers, "<f2").astype("f8").reshape(size + 1, size)
    return header, rows[:-1], rows[-1]


def unmapped(prints: Array) -> Array:
    """The binary gives (u·W + b)/t for an embedding u of length 1, which leaves one t."""
    _, weights, bias = stored_map()
    along, offset = prints @ np.linalg.inv(weights), bias @ np.linalg.inv(weights)
    a, b, c = (along**2).sum(1), along @ offset, offset @ offset - 1
    return np.asarray(along * ((b + np.sqrt(b * b - a * c)) / a)[:, None] - offset)


def hear(binary: str, source: Path, speakers: list[Path], work: Path) -> Takes:
    if not work.exists():
        work.mkdir(parents=True)
        rooms = [response[: RATE // 2] for response in corpus.training_sounds(source, "rooms")]
        with ProcessPoolExecutor() as pool:
            list(pool.map(render, [(i, speaker, work, rooms) for i, speaker in enumerate(speakers)], chunksize=16))
    lines = subprocess.check_output([binary, "diarize", work, "--speakers", "1", "--embeddings", "--quiet"])
    found = [(one["id"].split("+"), talk) for one in map(json.loads, lines.splitlines()) for talk in one["talk"]]
    names, talks = zip(*(pair for pair in found if pair[1]["seconds"] >= 2), strict=True)
    prints, seconds = (np.array([talk[key] for talk in talks]) for key in ("embedding", "seconds"))
    return Takes(unmapped(prints), seconds, *np.array(names).T[:2])


def whitening(takes: Takes) -> tuple[Array, Array]:
    """Long takes count for more, since short ones differ mostly by their words."""
    within = np.zeros((takes.prints.shape[1],) * 2)
    for person in np.unique(takes.person):
        prints, weights = takes.prints[takes.person == person], takes.seconds[takes.person == person]
        spread = prints - np.average(prints, 0, weights)
        within += (spread.T * weights) @ spread
    variances, axes = np.linalg.eigh(within / np.trace(within) * len(within))
    weights = axes * (variances + SHRINKAGE) ** -0.5 @ axes.T
    return weights, -takes.prints.mean(0) @ weights


def trials(takes: Takes, weights: Array, bias: Array) -> list[Array]:
    """The cosine and both lengths of each pair: of one person on two days, and of two who read one language alike."""
    prints = takes.prints @ weights + bias
    prints /= np.linalg.norm(prints, axis=1, keepdims=True)
    a, b = np.triu_indices(len(prints), 1)
    pairs = np.stack([(prints @ prints.T)[a, b], takes.seconds[a], takes.seconds[b]])
    is_same, is_alike = takes.person[a] == takes.person[b], np.char.startswith(takes.person, "libri")
    return [pairs[:, is_same & (takes.day[a] != takes.day[b])], pairs[:, ~is_same & is_alike[a] & is_alike[b]]]


def log_ratios(pairs: Array, constants: Array) -> Array:
    """As in src/speakers/objective.rs."""
    word, turn, shared, dimensions = constants
    correlation = (1 + turn + word / pairs[1:]).prod(0) ** -0.5

    def fit(r: Array) -> Array:
        return np.asarray(-dimensions / 2 * (np.log(1 - r * r) + 2 * (1 - r * pairs[0]) / (1 - r * r)))

    return fit(correlation) - fit(shared * correlation)


def calibrated(same: Array, different: Array) -> Array:
    def loss(constants: Array) -> float:
        misses, alarms = -log_ratios(same, constants), log_ratios(different, constants)
        return float(np.logaddexp(0, misses).mean() + np.logaddexp(0, alarms).mean())

    return np.asarray(minimize(loss, [2, 0.3, 0.1, 30], bounds=[(0.5, 20), (0.05, 3), (0, 0.9), (5, 96)]).x)


def main(binary: str, source: Path, work: Path) -> None:
    parts = zip(corpus.split_speakers(source), ("train", "held-out"), strict=True)
    train, held_out = (hear(binary, source, speakers, work / name) for speakers, name in parts)
    weights, bias = whitening(train)
    same, different = trials(held_out, weights, bias)
    constants = calibrated(same, different)
    rate, _ = equal_error(log_ratios(same, constants), log_ratios(different, constants))
    print(f"Equal error rate {rate:.1%} on {same.shape[1]} pairs of one person on two days.")
    WEIGHTS.write_bytes(stored_map()[0] + b"\n" + np.vstack([weights, bias]).astype("<f2").tobytes())
    tuning, names = json.loads(TUNING.read_text()), ("word_variance", "turn_variance", "shared", "dimensions")
    tuning["occasions"] |= {name: float(f"{value:.3g}") for name, value in zip(names, constants, strict=True)}
    TUNING.write_text(json.dumps(tuning, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", help="built with the stored map")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the takes, which need 2 GB")
    args = parser.parse_args()
    main(args.binary, args.corpus, args.work)
