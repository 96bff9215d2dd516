"""Writes a trained checkpoint into `weights/`.

export.py activity|embedding WORK
"""

import argparse
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from network import CEILING, Detector, Embedder, Layer
from numpy.typing import NDArray
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
VERSION = 2
Array = NDArray[np.float64]


@dataclass
class Shape:
    """A layer in the header, as quantise.py reads it."""

    shape: tuple[int, ...]
    stride: tuple[int, ...] = (1, 1)
    gap: int = 1
    past: int = 0
    margin: int = 0
    ceiling: float | None = None
    residual: bool = False


Exported = tuple[Shape, Array, Array]


def folded(weight: Tensor, norm: nn.BatchNorm2d) -> tuple[Array, Array]:
    """Weights with the outputs last, and a bias, that include the normalisation."""
    state = {name: value.double().numpy() for name, value in norm.state_dict().items()}
    scale = state["weight"] / np.sqrt(state["running_var"] + norm.eps)
    return weight.double().numpy() * scale, state["bias"] - state["running_mean"] * scale


def convolution(layer: Layer, margin: int = 0, residual: bool = False) -> Exported:
    weight, bias = folded(layer.conv.weight.permute(2, 3, 1, 0), layer.norm)
    shape = Shape(weight.shape, layer.conv.stride, layer.conv.dilation[0], margin=margin, residual=residual)
    return replace(shape, past=layer.reach if layer.back else layer.reach // 2, ceiling=CEILING), weight, bias


def linear(weight: Array, bias: Array) -> Exported:
    return Shape((1, 1, *weight.shape)), weight, bias


def context(shapes: list[Shape]) -> list[int]:
    """The frames that these layers see before and after a step."""
    before, after, spacing = 0, 0, 1
    for shape in shapes:
        before += spacing * shape.past
        after += spacing * ((shape.shape[0] - 1) * shape.gap - shape.past)
        spacing *= shape.stride[0]
    return [before, after]


def activity(work: Path) -> list[Exported]:
    network = Detector().eval()
    network.load_state_dict(torch.load(work / "activity.pt", map_location="cpu")["network"])
    return [
        *(convolution(layer, margin=int(i < 2)) for i, layer in enumerate(network.stem)),
        *(convolution(layer, residual=True) for layer in network.context),
        linear(network.activity.weight.T.numpy(), network.activity.bias.numpy()),
    ]


def embedding(work: Path) -> list[Exported]:
    network = Embedder().eval()
    network.load_state_dict(torch.load(work / "embedding.pt", map_location="cpu")["network"])
    state = {name: value.double().numpy() for name, value in network.norm.state_dict().items()}
    scale = (state["running_var"] + network.norm.eps) ** -0.5
    return [
        *(convolution(layer, margin=int(i < 2)) for i, layer in enumerate(network.stem)),
        *(convolution(layer, residual=True) for layer in network.context),
        convolution(network.wide),
        linear(network.embedding.weight.T.double().numpy() * scale, -state["running_mean"] * scale),
    ]


@torch.no_grad()
def export(name: str, work: Path) -> None:
    layers = activity(work) if name == "activity" else embedding(work)
    shapes = [shape for shape, _, _ in layers]
    header = {"version": VERSION, "context": context(shapes), "layers": [asdict(shape) for shape in shapes]}
    numbers = (array.astype("<f2").tobytes() for _, *both in layers for array in both)
    (ROOT / f"scripts/training/weights/{name}.bin").write_bytes(json.dumps(header).encode() + b"\n" + b"".join(numbers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", choices=["activity", "embedding"])
    parser.add_argument("work", type=Path, help="the folder that train.py wrote")
    args = parser.parse_args()
    export(args.network, args.work)
