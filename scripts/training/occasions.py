"""Fits what compares voices across recordings: a linear map on the built-in embedding, and the constants of the test.

    occasions.py JUDGE CORPUS WORK [--model CAMPPLUS.onnx]

JUDGE is examples/tune.rs, built with the stored map. The map whitens what differs between a training speaker's takes.
The constants are fitted on the speakers that the networks and the map never met. With a model, it fits that model's.
"""

import argparse
import hashlib
import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import corpus
import numpy as np
from detection import equal_error
from numpy.typing import NDArray
from scipy.optimize import minimize
from takes import Plan, render

FRONTEND = Path(__file__).resolve().parents[2] / "src/frontend"
WEIGHTS, TUNING = FRONTEND / "embedding/occasions.bin", FRONTEND / "tuning.json"
# Added to the covariance within people, relative to its mean, since a few rooms stand for all.
SHRINKAGE = 0.05
# The share of two people's pairs that are taken to share their microphone, room and noise.
SAME_CHANNEL = 0.3
# Nobody asks whether a man and a girl are one person. "Someone else" is from this share, who sound most alike.
ALIKE = 1 / 3
# Each constant's start and bounds.
CONSTANTS = {
    "word_variance": (2, 0.1, 20),
    "day_variance": (0.4, 0.05, 3),
    "noise_variance": (0.3, 0, 5),
    "telephone_variance": (0.1, 0, 3),
    "shared": (0.1, 0, 1),
    "shared_noise": (0.1, 0, 3),
    "shared_telephone": (0.1, 0, 1),
    "mismatch": (0.1, 0, 0.9),
    "dimensions": (30, 5, 190),
}
Array = NDArray[np.float64]


@dataclass
class Takes:
    embeddings: Array  # [takes, dimensions], of length 1
    conditions: Array  # [3, takes]: the seconds, the noise, and whether it is a telephone
    person: NDArray[np.str_]
    day: NDArray[np.str_]
    channel: NDArray[np.str_]


def stored_map() -> tuple[bytes, Array, Array]:
    header, numbers = WEIGHTS.read_bytes().split(b"\n", 1)
    size = json.loads(header)["layers"][0]["shape"][-1]
    rows = np.frombuffer(numbers, "<f2").astype("f8").reshape(size + 1, size)
    return header, rows[:-1], rows[-1]


def unmapped(embeddings: Array) -> Array:
    """The binary gives (u·W + b)/t for an embedding u of length 1, which leaves one t."""
    _, weights, bias = stored_map()
    along, offset = embeddings @ np.linalg.inv(weights), bias @ np.linalg.inv(weights)
    a, b, c = (along**2).sum(1), along @ offset, offset @ offset - 1
    return np.asarray(along * ((b + np.sqrt(b * b - a * c)) / a)[:, None] - offset)


def hear(judge: list[str], paths: list[Path]) -> Takes:
    voices = json.loads(subprocess.check_output(judge, input=json.dumps(list(map(str, paths))), text=True))
    found = [(path.stem.split("+"), voice) for path, voice in zip(paths, voices, strict=True) if voice]
    conditions = [(own["seconds"], own["conditions"]["noise"], own["conditions"]["telephone"]) for _, own in found]
    names = np.array([name for name, _ in found]).T
    return Takes(np.array([own["embedding"] for _, own in found]), np.array(conditions, "f8").T, *names[:3])


def whitening(takes: Takes) -> tuple[Array, Array]:
    """Long takes count for more, since short ones differ mostly by their words."""
    within = np.zeros((takes.embeddings.shape[1],) * 2)
    for person in np.unique(takes.person):
        embeddings, weights = takes.embeddings[takes.person == person], takes.conditions[0, takes.person == person]
        spread = embeddings - np.average(embeddings, 0, weights)
        within += (spread.T * weights) @ spread
    variances, axes = np.linalg.eigh(within / np.trace(within) * len(within))
    weights = axes * (variances + SHRINKAGE) ** -0.5 @ axes.T
    return weights, -takes.embeddings.mean(0) @ weights


def log_ratios(conditions: Array, cosine: Array, constants: Array) -> Array:
    """Of pairs with these [3, 2, pairs] conditions, as in src/speakers/voice/profile.rs."""
    word, day, noisy, narrow, shared, shared_noise, shared_telephone, mismatch, dimensions = constants
    seconds, noise, telephone = conditions
    fidelity = (1 + word / seconds + day + noisy * noise + narrow * telephone) ** -0.5
    two = np.tanh(shared + shared_noise * noise.prod(0) + shared_telephone * telephone.prod(0))
    own = fidelity.prod(0) * (1 - mismatch * abs(telephone[0] - telephone[1]))

    def fit(r: Array) -> Array:
        return np.asarray(-dimensions / 2 * (np.log(1 - r * r) + 2 * (1 - r * cosine) / (1 - r * r)))

    return fit(two + (1 - two) * own) - fit(two)


def calibrated(takes: Takes) -> dict[str, float]:
    """On pairs of one person on two days, and of two people from one collection who sound alike."""
    is_one, is_one_day, is_one_channel, is_one_collection = (
        own[:, None] == own for own in (takes.person, takes.day, takes.channel, takes.person.astype("U2"))
    )
    people, are_two = is_one @ takes.embeddings, is_one_collection & ~is_one
    people /= np.linalg.norm(people, axis=1, keepdims=True)
    likeness, cosines = people @ people.T, takes.embeddings @ takes.embeddings.T
    are_two &= likeness >= np.quantile(likeness[are_two], 1 - ALIKE)
    kinds = [
        np.nonzero(np.triu(own)) for own in (is_one & ~is_one_day, are_two & is_one_channel, are_two & ~is_one_channel)
    ]
    pairs = [(takes.conditions[:, np.array(own)], cosines[own]) for own in kinds]

    def loss(constants: Array) -> float:
        same, near, far = (log_ratios(*own, constants) for own in pairs)
        alarms = [np.logaddexp(0, own).mean() for own in (near, far)]
        return float(np.logaddexp(0, -same).mean() + np.dot(alarms, [SAME_CHANNEL, 1 - SAME_CHANNEL]))

    constants = minimize(loss, [own[0] for own in CONSTANTS.values()], bounds=[own[1:] for own in CONSTANTS.values()]).x
    same, near, far = (log_ratios(*own, constants) for own in pairs)
    print(
        f"{len(same)} pairs of one person on two days: equal error rate {equal_error(same, far)[0]:.1%}, missed "
        f"{np.mean(same < 0):.1%}. Two alike pass in {np.mean(far > 0):.1%}, on one channel {np.mean(near > 0):.1%}."
    )
    return {name: float(f"{value:.3g}") for name, value in zip(CONSTANTS, constants, strict=True)}


def main(program: str, source: Path, work: Path, model: str | None) -> None:
    (training, others), judge = corpus.split_speakers(source), [program, "voices", *filter(None, [model])]
    takes = hear(judge, render(others, source, work / "held-out", Plan(once=6, several=30, channels=40)))
    if not model:
        heard = hear(judge, render(training, source, work / "train", Plan(once=6, several=24, channels=2**31)))
        weights, bias = whitening(replace(heard, embeddings=unmapped(heard.embeddings)))
        mapped = unmapped(takes.embeddings) @ weights + bias
        takes.embeddings = mapped / np.linalg.norm(mapped, axis=1, keepdims=True)
        WEIGHTS.write_bytes(stored_map()[0] + b"\n" + np.vstack([weights, bias]).astype("<f2").tobytes())
        both = (Path(__file__).parent / "weights/embedding.bin").read_bytes() + WEIGHTS.read_bytes()
        (FRONTEND / "embedding/version.txt").write_text(f"whospoke-{hashlib.sha256(both).hexdigest()[:8]}")
    constants = {"opinion_occasions" if model else "occasions": calibrated(takes)}
    TUNING.write_text(json.dumps(json.loads(TUNING.read_text()) | constants, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judge")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the takes, which need 2 GB")
    parser.add_argument("--model", help="the embedding model of --accurate")
    args = parser.parse_args()
    main(args.judge, args.corpus, args.work, args.model)
