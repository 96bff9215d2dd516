"""Writes a trained checkpoint into the crate: the weights, and stored outputs that a Rust test compares with.

export.py CORPUS WORK
"""

import argparse
import json
from pathlib import Path

import corpus
import numpy as np
import torch
from augment import Mixer
from features import log_energy, log_mel
from network import DIMENSIONS, STRIDE, Layer, Voiceprint
from numpy.typing import NDArray
from torch import Tensor

ROOT = Path(__file__).resolve().parents[2]
CONTEXT = 60  # frames that an output step sees on each side
SHRINKAGE = 0.3  # of the within-speaker covariance towards a sphere, since read speech varies less than conversation
STORED_STEPS = [0, 30, 383, 384, 1000, 1265]
Array = NDArray[np.float64]


def whitening(network: Voiceprint, mixer: Mixer) -> tuple[Array, Array, float]:
    """A mean, a map that makes crops of one speaker vary by 1 in each dimension, and the variance between speakers."""
    batches = (mixer.batch(np.random.default_rng([1, i]), 250, 0) for i in range(60))
    parts = [(network.embed(network(b.bands)[0], (b.turn * b.loud)[:, ::STRIDE]), b.speaker) for b in batches]
    voices, speakers = (torch.cat(column).numpy() for column in zip(*parts, strict=True))
    groups = [voices[speakers == s].astype("f8") for s in np.unique(speakers)]
    within = sum((len(g) - 1) * np.cov(g.T) for g in groups if len(g) > 1) / (len(voices) - len(groups))
    between = np.cov(voices.T) - within
    within = (1 - SHRINKAGE) * within + SHRINKAGE * np.trace(within) / DIMENSIONS * np.eye(DIMENSIONS)
    variances, axes = np.linalg.eigh(within)
    sphering = axes / np.sqrt(variances)
    return voices.mean(0), sphering, float(np.trace(sphering.T @ between @ sphering)) / DIMENSIONS


def folded(weight: Tensor, norm: torch.nn.BatchNorm1d | torch.nn.BatchNorm2d) -> tuple[Array, Array]:
    """Weights with the outputs last, and a bias, that include the normalisation."""
    state = {name: value.double().numpy() for name, value in norm.state_dict().items()}
    scale = state.get("weight", 1) / np.sqrt(state["running_var"] + norm.eps)
    return weight.double().numpy() * scale, state.get("bias", 0) - state["running_mean"] * scale


def convolutions(*layers: Layer) -> list[Array]:
    """As [time, frequency, inputs, outputs]."""
    return [part for layer in layers for part in folded(layer.conv.weight.permute(3, 2, 1, 0), layer.norm)]


@torch.no_grad()
def export(source: Path, work: Path) -> None:
    network = Voiceprint().eval()
    network.load_state_dict(torch.load(work / "checkpoint.pt", map_location="cpu")["network"])
    _, held_out, sounds = corpus.load(source, work / "cache", 0)
    mean, sphering, spread = whitening(network, Mixer(held_out, sounds))
    weight, bias = folded(network.voice[0].weight.T, network.voice[1])
    parts = [
        *convolutions(*network.stem, *network.context, network.wide),
        *convolutions(*network.listen),
        *(p.numpy() for p in network.speech.parameters()),
        *(weight @ sphering, (bias - mean) @ sphering, np.array(spread)),
    ]
    (ROOT / "src/voiceprint/weights.bin").write_bytes(b"".join(part.astype("<f2").tobytes() for part in parts))

    bands = log_mel(corpus.read(ROOT / "fixtures/conversation.wav"))
    level = round(float(np.median(log_energy(bands))), 1)
    padded = np.pad(bands - level, ((CONTEXT, CONTEXT + STRIDE), (0, 0)), "edge")
    features, speech = (out[0, CONTEXT // STRIDE :][STORED_STEPS] for out in network(torch.from_numpy(padded)[None]))
    voices = (network.voice(features).numpy() - mean) @ sphering
    stored = {"level": level, "steps": STORED_STEPS, "speech": speech.double().numpy().round(3).tolist()}
    (ROOT / "fixtures/voiceprint.json").write_text(json.dumps(stored | {"voices": voices.round(3).tolist()}) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="the folder that train.py wrote")
    args = parser.parse_args()
    export(args.corpus, args.work)
