"""Trains the voiceprint network. Seeded; run it again to resume from the last checkpoint.

train.py CORPUS WORK [--steps N]
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import corpus
import numpy as np
import torch
from augment import Batch, Mixer
from evaluate import equal_error
from network import DIMENSIONS, STRIDE, Voiceprint
from torch import Tensor, nn
from torch.nn import functional

SPOKEN, UNSPOKEN = 112, 16
MARGIN, SCALE = 0.2, 30.0
CHECKPOINT_STEPS = 500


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
            x = (x.T if tall else x).div(x.norm() + 1e-7).bfloat16()
            for _ in range(5):
                gram = x @ x.T
                x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
            update = (x.T if tall else x).reshape(weight.shape) * 0.2 * max(x.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])


def steps_of(frames: Tensor) -> Tensor:
    return frames[:, ::STRIDE]


def losses(network: Voiceprint, centres: Tensor, batch: Batch, margin: float) -> tuple[Tensor, Tensor]:
    device = centres.device
    turn, loud, speaker = steps_of(batch.turn).to(device), steps_of(batch.loud).to(device), batch.speaker.to(device)
    features, logits = network(batch.bands.to(device))
    embeddings = functional.normalize(network.embed(features[:SPOKEN], turn[:SPOKEN]))
    cosines = (embeddings @ functional.normalize(centres, dim=1).T).float()
    cosines = cosines.scatter_add(1, speaker[:, None], torch.full((SPOKEN, 1), -margin, device=device))
    voice = functional.cross_entropy(SCALE * cosines, speaker)
    # A quiet step inside a turn could be called either.
    speech = functional.binary_cross_entropy_with_logits(logits.float(), loud, weight=1 - turn * (1 - loud))
    return voice, speech


@torch.no_grad()
def validate(network: Voiceprint, mixer: Mixer, device: torch.device) -> float:
    """The equal error rate on augmented crops of held-out speakers."""
    network.eval()
    batches = [mixer.batch(np.random.default_rng(i), 250, 0) for i in range(8)]
    voices = torch.cat([network.embed(network(b.bands.to(device))[0], steps_of(b.turn).to(device)) for b in batches])
    voices = functional.normalize(voices).cpu()
    speaker = torch.cat([b.speaker for b in batches])
    network.train()
    first, second = torch.triu_indices(len(speaker), len(speaker), 1)
    same, scores = speaker[first] == speaker[second], (voices @ voices.T)[first, second]
    return equal_error(scores[same].numpy(), scores[~same].numpy())[0]


def train(source: Path, work: Path, steps: int, seed: int) -> None:
    voices, held_out, sounds = corpus.load(source, work / "cache", seed)
    held_out.files = held_out.files[held_out.files[:, 2] % len(corpus.SPEEDS) == corpus.SPEEDS.index(10)]
    mixer, judge = Mixer(voices, sounds), Mixer(held_out, sounds)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    # Where the processor lacks bfloat16, its emulation is slower than float32.
    halve = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()

    torch.manual_seed(seed)
    network = Voiceprint().to(device, memory_format=torch.channels_last)
    centres = nn.Parameter(0.05 * torch.randn(int(voices.files[:, 2].max()) + 1, DIMENSIONS, device=device))
    matrices = [p for p in network.parameters() if p.ndim > 1 and len(p) > 1]
    others = [p for p in network.parameters() if p.ndim == 1 or len(p) == 1]
    rate = 4e-3
    optimisers = [Muon(matrices, rate, 0.1), torch.optim.AdamW([*others, centres], rate, weight_decay=0.02, fused=True)]

    checkpoint, first = work / "checkpoint.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["network"])
        centres.data, first = state["centres"], state["step"]
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    started, running = time.monotonic(), np.zeros(2)
    for step in range(first, steps):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, (steps - step) / (0.6 * steps))
            optimiser.zero_grad()
        batch = mixer.batch(np.random.default_rng([seed, step]), SPOKEN, UNSPOKEN)
        with torch.autocast(device.type, torch.bfloat16, enabled=halve):
            voice, speech = losses(network, centres, batch, MARGIN * min(1, step / (0.3 * steps)))
        (voice + 4 * speech).backward()
        for optimiser in optimisers:
            optimiser.step()
        running += 0.02 * (np.array([voice.item(), speech.item()]) - running)

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            saved = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "centres": centres.data, "optimisers": saved, "step": step + 1}
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            print(
                f"step {step + 1}  {time.monotonic() - started:.0f} s  voice loss {running[0]:.2f}  "
                f"speech loss {running[1]:.3f}  held-out EER {validate(network, judge, device):.2%}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the rendered corpus and the checkpoint")
    parser.add_argument("--steps", type=int, default=28000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    train(args.corpus, args.work, args.steps, args.seed)
