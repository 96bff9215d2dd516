"""Turns the trained weights in `weights/` into the 8-bit ones that the crate holds.

quantise.py CORPUS WORK

A layer at a time, the weights are fitted again to make up for the rounding before them, and are then rounded one by
one, each passing its error on to the others (GPTQ, Frantar et al. 2022).
"""

import argparse
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import corpus
import numpy as np
from conversation import Mixer
from crops import Crops
from features import Floats
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).resolve().parent
VERSION = 3
LARGEST = 127
ZERO, STEPS = 54, 18  # an input of x is ZERO + STEPS * x
RUN = 20  # the most quads that are summed in 16 bits, as in `src/numeric/simd/convolution.rs`
CONVERSATIONS, CROPS = 160, 1000
QUANTILE = 0.99999  # of a channel's activations, which are clipped above it
DAMPING = 0.01


@dataclass
class Shape:
    """A layer in the header, as `src/frontend/network/layer.rs` reads it."""

    shape: list[int]
    stride: list[int]
    gap: int
    past: int
    margin: int
    residual: bool


@dataclass
class Layer:
    shape: Shape
    weight: Array  # [inputs of all taps, outputs]
    bias: Array
    ceiling: float | None  # of the ReLU, which the last layer lacks


def load(path: Path) -> tuple[list[int], list[Layer]]:
    line, data = path.read_bytes().split(b"\n", 1)
    header, numbers, layers = json.loads(line), np.frombuffer(data, "<f2").astype("f8"), []
    for fields in header["layers"]:
        ceiling, size, outputs = fields.pop("ceiling"), int(np.prod(fields["shape"])), fields["shape"][3]
        weight, bias, numbers = np.split(numbers, [size, size + outputs])
        layers.append(Layer(Shape(**fields), weight.reshape(-1, outputs), bias, ceiling))
    return header["context"], layers


def patches(values: Floats, shape: Shape) -> Floats:
    """From [clips, rows, bands, channels] to [clips, rows, bands, the inputs of all taps]."""
    taps, height = shape.shape[:2]
    windows = np.lib.stride_tricks.sliding_window_view(values, ((taps - 1) * shape.gap + 1, height), (1, 2))
    windows = windows[:, :: shape.stride[0], :: shape.stride[1], :, :: shape.gap].transpose(0, 1, 2, 4, 5, 3)
    return windows.reshape(*windows.shape[:3], -1)


def finished(outputs: Floats, inputs: Floats, shape: Shape) -> Floats:
    skipped = inputs[:, shape.past :][:, : outputs.shape[1]] if shape.residual else 0
    return np.pad(outputs + skipped, [(0, 0), (0, 0), (shape.margin, shape.margin), (0, 0)])


def run(layer: Layer, inputs: Floats) -> tuple[Floats, Floats]:
    """The sums, and the next layer's input."""
    sums: Floats = patches(inputs, layer.shape) @ layer.weight.astype("f4") + layer.bias.astype("f4")
    return sums, finished(sums if layer.ceiling is None else sums.clip(0, layer.ceiling), inputs, layer.shape)


def activation_units(layers: list[Layer], values: Floats) -> list[Array]:
    """What 1 is worth in each channel of each layer's output. A residual layer shares those of its input."""
    units: list[Array] = []
    for layer in layers[:-1]:
        values = run(layer, values)[1]
        tops = np.quantile(values.reshape(-1, values.shape[3]), QUANTILE, axis=0).astype("f8")
        units.append(np.maximum(tops, np.median(tops) / 10) / LARGEST)
    for index in reversed(range(1, len(units))):
        if layers[index].shape.residual:
            units[index - 1] = units[index]
    return [*units, np.ones(len(layers[-1].bias))]


def lanes(shape: Shape) -> Array:
    """[lanes, inputs]: which inputs meet in one 16-bit sum. A tap's last quad ends with the tap."""
    taps, width = shape.shape[0], shape.shape[1] * shape.shape[2]
    tap, place = np.divmod(np.arange(taps * width), width)
    quads = -(-width // 4)
    length = -(-taps * quads // -(-taps * quads // RUN))
    lane = (tap * quads + place // 4) // length * 2 + (place - np.minimum(place // 4 * 4, width - 4)) // 2
    members: Array = (lane == np.arange(lane.max() + 1)[:, None]).astype("f8")
    return members


def load_factor(weight: Array, members: Array) -> Array:
    """For each output, the share that its weights could fill of a byte, or that their worst sum could of 16 bits."""
    worst = np.maximum(members @ weight.clip(min=0), -members @ weight.clip(max=0)).max(0)
    factor: Array = np.maximum(worst * LARGEST / 32767, np.abs(weight).max(0) / LARGEST)
    return factor


def rounded(weight: Array, covariance: Array) -> Array:
    order = np.argsort(-covariance.diagonal(), kind="stable")
    factor, weight = np.linalg.cholesky(np.linalg.inv(covariance[np.ix_(order, order)])).T, weight[order]
    for row in range(len(weight)):
        error = (weight[row] - weight[row].round()) / factor[row, row]
        weight[row:] -= np.outer(factor[row, row:], error)
    return weight.round()[np.argsort(order)]


def fitted(weight: Array, shape: Shape, inputs: Floats, sums: Floats) -> tuple[Array, Array, Array]:
    """Whole weights, and a scale and a bias for each output, that give `sums` from `inputs` as `weight` nearly does."""
    x, y = patches(inputs, shape).reshape(-1, len(weight)), sums.reshape(-1, weight.shape[1])
    means = x.mean(0, dtype="f8"), y.mean(0, dtype="f8")
    x = x - means[0].astype("f4")
    covariance = (x.T @ x).astype("f8")
    covariance += DAMPING * covariance.diagonal().mean() * np.eye(len(weight))
    weight = weight + np.linalg.solve(covariance, x.T @ (y - means[1].astype("f4") - x @ weight.astype("f4")))
    members = lanes(shape)
    scale = load_factor(weight, members).clip(min=1e-12)
    while (over := load_factor(whole := rounded(weight / scale, covariance), members) > 1).any():
        scale[over] *= 1.02
    return whole, scale, means[1] - means[0] @ whole * scale


def quantise(name: str, values: Floats) -> None:
    context, layers = load(HERE / "weights" / f"{name}.bin")
    # A few inputs that lie far outside the bytes' range would otherwise rule the fit.
    values = values.clip(-ZERO / STEPS, (LARGEST - ZERO) / STEPS)
    codes, unit = (ZERO + STEPS * values).round(), np.full(values.shape[3], 1 / STEPS)
    header = {"version": VERSION, "context": context, "layers": [asdict(layer.shape) for layer in layers]}
    parts = [json.dumps(header).encode() + b"\n"]
    for layer, next_unit in zip(layers, activation_units(layers, values), strict=True):
        sums, values = run(layer, values)
        weight = layer.weight * np.resize(unit, len(layer.weight))[:, None] / next_unit
        whole, scale, bias = fitted(weight, layer.shape, codes, sums / next_unit.astype("f4"))
        ceiling = np.minimum((layer.ceiling or 0) / next_unit, LARGEST).round()
        parts += [whole.astype("i1").tobytes(), np.stack([scale, bias, ceiling], 1).astype("<f4").tobytes()]
        found = patches(codes, layer.shape) @ (whole * scale).astype("f4") + bias.astype("f4")
        if layer.ceiling is not None:
            found = finished(found.round().clip(0, ceiling.astype("f4")), codes, layer.shape).clip(max=LARGEST)
        codes, unit = found, next_unit
    (HERE.parents[1] / "src/frontend" / name / "weights.bin").write_bytes(b"".join(parts))
    errors = (codes - values).std() / values.std(), (codes - values).mean(1).std() / values.mean(1).std()
    print(f"{name}: a step's output moves by {errors[0]:.1%} of its spread, and a clip's mean by {errors[1]:.1%}")


def embedding_input(bands: Floats, level: float) -> Floats:
    return np.pad((np.maximum(bands - level, -14) + 6) / 3, [(0, 0), (2, 2)])[..., None]


def main(source: Path, work: Path) -> None:
    """It hears what training heard, and nothing of the evaluation."""
    voices, sounds = corpus.voices(source, work / "cache", "train", 0), corpus.other_sounds(source, work / "cache", 0)
    rng, mixer = np.random.default_rng(0), Mixer(voices, sounds, corpus.fillers(source, 0))
    quantise("activity", np.pad(mixer.batch(rng, CONVERSATIONS).inputs, [(0, 0), (0, 0), (1, 1), (0, 0)]))
    crops = Crops(voices, sounds).batch(rng, CROPS)[0].numpy()
    quantise("embedding", np.pad(crops, [(0, 0), (0, 0), (2, 2)])[..., None])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="the folder that train.py wrote")
    args = parser.parse_args()
    main(args.corpus, args.work)
