"""Trains one of the networks. It is seeded, and resumes from its last checkpoint.

train.py activity|embedding CORPUS WORK [--steps N]
"""

import argparse
from pathlib import Path

import corpus
import numpy as np
import torch
from conversation import Mixer
from crops import Crops
from detection import equal_error
from fitting import fit, narrowest
from network import DIMENSIONS, Detector, Embedder
from torch import Tensor
from torch.nn import functional

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CONVERSATIONS, CROPS = 20, 128
LOSS_WEIGHTS = torch.tensor([2.0, 2, 1])  # of speech, overlap and SNR
# Of the additive-margin softmax (Wang et al. 2018). The margin grows over this share of the steps.
SCALE, MARGIN, RAMP = 30, 0.2, 0.3


def halved() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=narrowest(DEVICE) == torch.bfloat16)


def activity(source: Path, work: Path, seed: int, steps: int = 10_000) -> None:
    sounds, fillers = corpus.other_sounds(source, work / "cache", seed), corpus.fillers(source, seed)
    mixer = Mixer(corpus.voices(source, work / "cache", "train", seed), sounds, fillers)
    judge = Mixer(corpus.voices(source, work / "cache", "held-out", seed), sounds, fillers)
    trials = [judge.batch(np.random.default_rng(i), CONVERSATIONS) for i in range(20)]
    network = Detector().to(DEVICE, memory_format=torch.channels_last)
    forward = torch.compile(network.forward, dynamic=False)

    def loss(step: int) -> Tensor:
        batch = mixer.batch(np.random.default_rng([seed, step]), CONVERSATIONS)
        inputs, targets, known = (torch.from_numpy(a).to(DEVICE) for a in (batch.inputs, batch.targets, batch.known))
        with halved():
            logits = forward(inputs)
        parts = functional.binary_cross_entropy_with_logits(logits.float(), targets, known, reduction="none")
        return parts.mean((0, 1)) @ LOSS_WEIGHTS.to(DEVICE)

    def validate() -> str:
        odds = np.concatenate([network(torch.from_numpy(own.inputs).to(DEVICE)).cpu().numpy() for own in trials])
        targets, known = (np.concatenate([getattr(own, name) for own in trials]) > 0 for name in ("targets", "known"))
        rates = [
            equal_error(odds[among & targets[..., i], i], odds[among & ~targets[..., i], i])[0]
            for i, among in enumerate([known[..., 0], known[..., 1] & targets[..., 0]])
        ]
        return "speech {:.2%}, overlap {:.2%}".format(*rates)

    fit(network, loss, validate, work / "activity.pt", (steps, 8e-3))


def embedding(source: Path, work: Path, seed: int, steps: int = 38_000) -> None:
    sounds = corpus.other_sounds(source, work / "cache", seed)
    crops = Crops(corpus.voices(source, work / "cache", "train", seed), sounds)
    judge = Crops(corpus.voices(source, work / "cache", "held-out", seed), sounds)
    trials, truth = judge.batch(np.random.default_rng(0), 4 * CROPS)
    network = Embedder().to(DEVICE, memory_format=torch.channels_last)
    centres = torch.nn.Parameter(0.05 * torch.randn(crops.classes, DIMENSIONS, device=DEVICE))

    def margin_softmax(inputs: Tensor, classes: Tensor, margin: Tensor) -> Tensor:
        cosines = (functional.normalize(network(inputs)) @ functional.normalize(centres).T).float()
        is_own = torch.arange(len(centres), device=DEVICE) == classes[:, None]
        return functional.cross_entropy(SCALE * (cosines - margin * is_own), classes)

    compiled = torch.compile(margin_softmax, dynamic=False)

    def loss(step: int) -> Tensor:
        inputs, classes = (own.to(DEVICE) for own in crops.batch(np.random.default_rng([seed, step]), CROPS))
        with halved():
            return compiled(inputs, classes, torch.tensor(MARGIN * min(1, step / (RAMP * steps)), device=DEVICE))

    def validate() -> str:
        found, (a, b) = functional.normalize(network(trials.to(DEVICE))).cpu(), np.triu_indices(len(trials), 1)
        cosines, is_same = (found @ found.T).numpy()[a, b], (truth[a] == truth[b]).numpy()
        return f"{equal_error(cosines[is_same], cosines[~is_same])[0]:.2%}"

    fit(network, loss, validate, work / "embedding.pt", (steps, 5e-3), centres)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", choices=["activity", "embedding"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the rendered corpus and the checkpoint")
    parser.add_argument("--steps", type=int, help="in place of the number that made the built-in weights")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_flush_denormal(True)
    train = activity if args.network == "activity" else embedding
    train(args.corpus, args.work, args.seed, *[args.steps] if args.steps else [])
