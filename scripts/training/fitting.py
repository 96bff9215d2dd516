"""The loop that trains either network, with its optimiser and its checkpoints."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

CHECKPOINT_STEPS = 250


def narrowest(device: torch.device) -> torch.dtype:
    """Where the processor lacks bfloat16, its emulation is slower than float32."""
    return torch.bfloat16 if device.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32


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
            x = (x.T if tall else x).div(x.norm() + 1e-7).to(narrowest(x.device)).contiguous()
            for _ in range(5):
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            update = (x.T if tall else x).reshape(weight.shape) * 0.2 * max(x.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])


def fit(
    network: nn.Module,
    loss: Callable[[int], Tensor],
    validate: Callable[[], str],
    checkpoint: Path,
    schedule: tuple[int, float],
    extra: Tensor | None = None,
) -> None:
    """`loss` gets the step, and `schedule` has the steps and the learning rate. `extra` is trained, but not kept."""
    (steps, rate), first, others = schedule, 0, [] if extra is None else [extra]
    matrices = [p for p in network.parameters() if p.ndim > 1 and len(p) > 6]
    others += [p for p in network.parameters() if p.ndim == 1 or len(p) <= 6]
    optimisers = [Muon(matrices, rate, 0.1), torch.optim.AdamW(others, rate, weight_decay=0.02, fused=True)]
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=matrices[0].device)
        network.load_state_dict(state["network"])
        first = state["step"]
        if extra is not None:
            extra.data.copy_(state["extra"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    started, losses = time.monotonic(), []
    for step in range(first, steps):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, (steps - step) / (0.6 * steps))
            optimiser.zero_grad()
        torch.autograd.backward(own := loss(step))
        losses.append(own.item())
        for optimiser in optimisers:
            optimiser.step()

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            saved = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "extra": extra, "optimisers": saved, "step": step + 1}
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            with torch.no_grad():
                network.eval()
                seconds, recent = time.monotonic() - started, np.mean(losses[-CHECKPOINT_STEPS:])
                print(f"step {step + 1}  {seconds:.0f} s  loss {recent:.3f}  held-out EER: {validate()}", flush=True)
                network.train()
