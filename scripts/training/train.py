"""Trains the activity network. Seeded; run it again to resume from the last checkpoint.

train.py CORPUS WORK [--steps N]
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import corpus
import numpy as np
import torch
from conversation import Batch, Mixer
from detection import equal_error
from network import Detector
from torch import Tensor
from torch.nn import functional

CONVERSATIONS = 20
LOSS_WEIGHTS = torch.tensor([2.0, 2, 1])  # of speech, overlap and snr
CHECKPOINT_STEPS = 250


class Muon(torch.optim.SGD):
    """Momentum whose updates are orthogonalised (Jordan et al. 2024); PyTorch's own takes no convolutions."""

    def __init__(self, weights: Iterable[Tensor], lr: float, decay: float) -> None:
        super().__init__(weights, lr=lr, weight_decay=decay)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        group = self.param_groups[0]
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.05)
            x = weight.grad.lerp(momentum, 0.95).flatten(1)
            tall = x.shape[0] > x.shape[1]
            x = (x.T if tall else x).div(x.norm() + 1e-7)
            for _ in range(5):
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            update = (x.T if tall else x).reshape(weight.shape) * 0.2 * max(x.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])


@torch.no_grad()
def validate(network: Detector, batches: list[Batch], device: torch.device) -> str:
    """Equal error rates on conversations of held-out speakers."""
    network.eval()
    odds = np.concatenate([network(torch.from_numpy(batch.inputs).to(device)).cpu().numpy() for batch in batches])
    network.train()
    targets, known = (np.concatenate([getattr(batch, name) for batch in batches]) > 0 for name in ("targets", "known"))
    rates = [
        equal_error(odds[among & targets[..., i], i], odds[among & ~targets[..., i], i])[0]
        for i, among in enumerate([known[..., 0], known[..., 1] & targets[..., 0]])
    ]
    return "speech {:.2%}, overlap {:.2%}".format(*rates)


def train(source: Path, work: Path, steps: int, seed: int, rate: float) -> None:
    cache = work / "cache"
    voices, sounds = corpus.voices(source, cache, "train", seed), corpus.other_sounds(source, cache, seed)
    held_out, fillers = corpus.voices(source, cache, "held-out", seed), corpus.fillers(source, seed)
    mixer, judge = Mixer(voices, sounds, fillers), Mixer(held_out, sounds, fillers)
    trials = [judge.batch(np.random.default_rng(i), CONVERSATIONS) for i in range(20)]
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    # Where the processor lacks bfloat16, its emulation is slower than float32.
    halve = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()

    torch.manual_seed(seed)
    network = Detector().to(device, memory_format=torch.channels_last)
    forward = torch.compile(network.forward, dynamic=False)
    matrices = [p for p in network.parameters() if p.ndim > 1 and len(p) > 6]
    others = [p for p in network.parameters() if p.ndim == 1 or len(p) <= 6]
    optimisers = [Muon(matrices, rate, 0.1), torch.optim.AdamW(others, rate, weight_decay=0.02, fused=True)]

    checkpoint, first = work / "checkpoint.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["network"])
        first = state["step"]
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    started, running = time.monotonic(), np.zeros(3)
    for step in range(first, steps):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, (steps - step) / (0.6 * steps))
            optimiser.zero_grad()
        batch = mixer.batch(np.random.default_rng([seed, step]), CONVERSATIONS)
        inputs, targets, known = (torch.from_numpy(a).to(device) for a in (batch.inputs, batch.targets, batch.known))
        with torch.autocast(device.type, torch.bfloat16, enabled=halve):
            logits = forward(inputs)
        parts = functional.binary_cross_entropy_with_logits(logits.float(), targets, known, reduction="none").mean(
            (0, 1)
        )
        (parts @ LOSS_WEIGHTS.to(device)).backward()
        for optimiser in optimisers:
            optimiser.step()
        running += 0.02 * (parts.detach().cpu().numpy() - running)

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            saved = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "optimisers": saved, "step": step + 1}
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            print(
                f"step {step + 1}  {time.monotonic() - started:.0f} s  losses {running.round(3)}  "
                f"held-out EER: {validate(network, trials, device)}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the rendered corpus and the checkpoint")
    parser.add_argument("--steps", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=8e-3, help="the learning rate")
    args = parser.parse_args()
    train(args.corpus, args.work, args.steps, args.seed, args.rate)
