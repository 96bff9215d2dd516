"""Stores what the networks give in NumPy, for the Rust tests: as they were trained, and as they are built in."""

import json
from pathlib import Path

import corpus
import numpy as np
import quantise
from features import STRIDE, Floats, log_energy, log_mel, network_input
from quantise import LARGEST, STEPS, ZERO, Shape, finished, patches

ROOT = Path(__file__).resolve().parents[2]


def padded(values: Floats, first: int, length: int, spacing: int) -> Floats:
    """Rows outside the recording are zeros, as in training."""
    frames = first + spacing * np.arange(values.shape[1])
    return np.asarray(values * ((frames >= 0) & (frames < length))[:, None, None], "f4")


def in_floats(name: str, values: Floats, first: int, length: int) -> Floats:
    spacing = 1
    for layer in quantise.load(quantise.HERE / "weights" / f"{name}.bin")[1]:
        first, spacing = first + spacing * layer.shape.past, spacing * layer.shape.stride[0]
        values = padded(quantise.run(layer, values)[1], first, length, spacing)
    return values[0, :, 0]


def in_bytes(name: str, codes: Floats, first: int, length: int) -> Floats:
    line, data = (ROOT / "src/frontend" / name / "weights.bin").read_bytes().split(b"\n", 1)
    shapes, spacing = [Shape(**fields) for fields in json.loads(line)["layers"]], 1
    for shape in shapes:
        size, outputs = int(np.prod(shape.shape)), shape.shape[3]
        weight = np.frombuffer(data, "i1", size).reshape(-1, outputs)
        scale, bias, ceiling = np.frombuffer(data, "<f4", 3 * outputs, size).reshape(-1, 3).T
        data, sums = data[size + 12 * outputs :], (patches(codes, shape) @ weight.astype("f8")).astype("f4") * scale
        first, spacing = first + spacing * shape.past, spacing * shape.stride[0]
        rounded = np.floor(sums + (bias + np.float32(0.5))).clip(0, ceiling)
        codes = padded(finished(rounded, codes, shape).clip(max=LARGEST), first, length, spacing)
    return np.asarray(sums + bias, "f4")[0, :, 0]


def outputs(name: str, values: Floats, length: int) -> tuple[Floats, Floats]:
    """In floats and in bytes, for input that has the network's context on each side."""
    first = -quantise.load(quantise.HERE / "weights" / f"{name}.bin")[0][0]
    codes = (ZERO + STEPS * values).round().clip(0, LARGEST)
    return in_floats(name, values[None], first, length), in_bytes(name, codes[None], first, length)


def pattern(name: str, row: tuple[int, ...], frames: int) -> list[float]:
    """For the bytes of `pattern` in src/testing.rs, and the steps within so many frames."""
    size, frames = int(np.prod(row)), frames + sum(quantise.load(quantise.HERE / "weights" / f"{name}.bin")[0])
    place = np.arange(frames * size)
    codes = (20 + (place * place // 7 + place // size * 13) % 80).reshape(1, frames, *row).astype("f4")
    return listed(in_bytes(name, codes, 1000, 10_000), 5)


def listed(values: Floats, digits: int = 3) -> list[float]:
    return [round(float(value), digits) for value in np.ravel(values)]


def store(name: str, **fields: object) -> None:
    (ROOT / f"fixtures/{name}.json").write_text(json.dumps(fields) + "\n")


def activity(bands: Floats) -> None:
    before, after = quantise.load(quantise.HERE / "weights/activity.bin")[0]
    inputs = network_input(np.exp(np.pad(bands, ((0, -len(bands) % STRIDE), (0, 0)), "edge")))[: len(bands)]
    values = np.pad(inputs, [(before, after), (1, 1), (0, 0)])
    exact, rounded = (own.reshape(-1, 3)[::5] for own in outputs("activity", values, len(bands)))
    rounding = listed(np.sqrt(((exact - rounded) ** 2).mean(0)), 4)
    store("activity", outputs=listed(exact), rounding=rounding, pattern=pattern("activity", values.shape[1:], 9))


def embedding(bands: Floats) -> None:
    before, after = quantise.load(quantise.HERE / "weights/embedding.bin")[0]
    level, steps = round(float(np.median(log_energy(bands))), 1), [0, *range(15, len(bands) // 8, 60)]
    values = quantise.embedding_input(np.pad(bands, ((before, after), (0, 0)), "edge"), level)
    exact, rounded = ((own[:-1:2] + own[1::2])[steps] / 2 for own in outputs("embedding", values, len(bands)))
    rounding, stored = listed(np.sqrt(((exact - rounded) ** 2).mean()), 4), pattern("embedding", values.shape[1:], 1)
    store("embedding", level=level, steps=steps, outputs=listed(exact), rounding=rounding, pattern=stored)


if __name__ == "__main__":
    sample = log_mel(corpus.read(ROOT / "fixtures/conversation.wav"))
    activity(sample)
    embedding(sample)
