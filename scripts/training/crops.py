"""Crops of one speaker for the embedding network, mixed from log-mel frames.

Rooms and microphones vary less than they could. Within a recording they help to tell people apart, and short runs with
more of them, or with moved pitch, had a higher equal error rate there.
"""

import numpy as np
import torch
from conversation import COLOUR_SPREAD, COSINES
from corpus import LEAST, SIZES, SPEEDS, UNIT, Bytes, Voices
from features import BANDS, CENTRES_HZ, HOP, log_mel
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

FRAMES = 160
# A file is drawn by this power of its length, so that the few long ones do not rule.
SHARE = 0.7
# The chances of a room, of a bed of sound, of another voice in the distance, and of a noise gate.
WET, NOISY, CROSSTALK, GATED = 0.3, 0.55, 0.08, 0.1
# Each bed's chance, and its least and most decibels under the speech.
BEDS = {
    "noise": (0.34, 0, 22),
    "hiss": (0.22, 0, 20),
    "music": (0.12, 3, 22),
    "tunes": (0.05, 3, 22),
    "babble": (0.13, 5, 22),
    "hum": (0.06, 0, 22),
    "impacts": (0.08, 0, 20),
}
# The bands that give a frame's SNR.
VOICED = 48


def tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, "f4"))


def power(frames: Bytes) -> Tensor:
    return torch.from_numpy(frames).float().mul_(UNIT).add_(LEAST).exp_()


def levelled(crops: Tensor) -> Tensor:
    return crops.div_(crops.sum(2).mean(1)[:, None, None] + 1e-12)


def gains(rng: Generator, least: float, most: float, count: int) -> Tensor:
    """Between these decibels."""
    return tensor(10 ** (rng.uniform(least, most, (count, 1, 1)) / 10))


def microphones(rng: Generator, least: float, most: float, count: int) -> Tensor:
    """Smooth responses, whose depth lies between these shares of the usual."""
    depths = rng.uniform(least, most, (count, 1))
    return tensor(np.exp(rng.normal(0, COLOUR_SPREAD, (count, len(COSINES))) * depths @ COSINES))[:, None]


def band_limits(rng: Generator, count: int) -> Tensor:
    """A fifth are telephones, and an eighth have lost some of their top."""
    kind = rng.random((count, 1))
    narrow = np.where(kind < 0.32, rng.uniform(4000, 7500, kind.shape), 1e4)
    top = np.where(kind < 0.2, rng.uniform(3300, 4000, kind.shape), narrow)
    bottom = np.where(kind < 0.2, rng.uniform(20, 330, kind.shape), rng.random(kind.shape) ** 3 * 200 + 1)
    slopes = rng.uniform(2, 9, kind.shape)
    return tensor(1 / (1 + (CENTRES_HZ / top) ** 70) / (1 + (bottom / CENTRES_HZ) ** slopes))[:, None]


def cut(rng: Generator, bank: NDArray[np.generic], count: int) -> NDArray[np.generic]:
    return np.asarray(bank[rng.integers(len(bank) - FRAMES, size=(count, 1)) + np.arange(FRAMES)])


class Crops:
    """Each size of a voice is a class of its own."""

    def __init__(self, voices: Voices, sounds: dict[str, Bytes]) -> None:
        self.voices, self.sounds = voices, sounds
        self.files = voices.files[voices.files[:, 2, 1] > 120]
        weights = self.files[:, 2, 1] ** SHARE
        self.chances, self.classes = weights / weights.sum(), (int(self.files[:, 0, 2].max()) + 1) * SIZES
        # Two sounds do not add in power: their phases beat, as these two noises' do.
        a, b = np.random.default_rng(0).standard_normal((2, 20000 * HOP), "f4")
        a, b, both = (np.exp(log_mel(sound)) for sound in (a, b, a + b))
        self.beats = np.clip((both - a - b) / (2 * np.sqrt(a * b)), -0.98, 0.98)

    def speech(self, rng: Generator, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """The power of each band, whether each frame is loud, and the classes."""
        files, size = self.files[rng.choice(len(self.files), count, p=self.chances)], rng.integers(SIZES, size=count)
        pace, speed = np.exp(rng.normal(0, 0.12, (count, 1))), SPEEDS[size, None]
        length = (files[:, :, 1] * SPEEDS).min(1, keepdims=True) - 4
        times = (np.arange(FRAMES) * pace * speed + rng.uniform(0, 1e5, (count, 1))) % length
        frames = files[np.arange(count), size, 0, None] + (times / speed).astype(int)
        sound = power(self.voices.frames[(rng.random((count, 1)) < WET).astype(int), frames])
        sound = levelled(sound.mul_(microphones(rng, 0.1, 0.5, count)))
        return sound, tensor(self.voices.loud[frames]), torch.from_numpy(files[:, 0, 2] * SIZES + size)

    def noise(self, rng: Generator, speech: Tensor) -> Tensor:
        count = len(speech)

        def bed(name: str, colours: Tensor) -> Tensor:
            return levelled(power(np.asarray(cut(rng, self.sounds[name], len(colours)), "u1")).mul_(colours))

        rumble = np.exp(rng.uniform(-1, 6, (count, 1, 1)) * (0.65 - np.arange(BANDS) / BANDS))
        noise = bed("hiss", tensor(rumble)).mul_(gains(rng, -50, -15, count))
        kinds = rng.choice(len(BEDS), count, p=[chance for chance, _, _ in BEDS.values()])
        kinds[rng.random(count) > NOISY] = -1
        for kind, (name, (_, least, most)) in enumerate(BEDS.items()):
            if len(own := np.flatnonzero(kinds == kind)):
                noise[own] += bed(name, microphones(rng, 0.3, 1, len(own))).div_(gains(rng, least, most, len(own)))
        own = np.flatnonzero(rng.random(count) < CROSSTALK)
        noise[own] += speech[(own + 1) % count] * gains(rng, -22, -8, len(own))
        return noise

    def batch(self, rng: Generator, count: int) -> tuple[Tensor, Tensor]:
        """The network's input, [crops, frames, bands], and the classes."""
        speech, loud, classes = self.speech(rng, count)
        noise = self.noise(rng, speech)
        mix = (speech * noise).sqrt_().mul_(tensor(cut(rng, self.beats, count))).mul_(2).add_(speech).add_(noise)
        gated = np.flatnonzero(rng.random(count) < GATED)
        floor = mix[gated, ::8].sort(1)[0][:, 3:4] * tensor(rng.uniform(1, 6, (len(gated), 1, 1)))
        mix[gated] *= (mix[gated] / (mix[gated] + floor)).clamp_(min=0.15) ** 2
        mix.mul_(band_limits(rng, count)).add_(1e-12)
        # The level is found as in `src/frontend/embedding/level.rs`, and never exactly.
        weights = (speech[..., :VOICED] / (speech[..., :VOICED] + noise[..., :VOICED])).mean(2) * (loud + 1)
        level = (mix.sum(2).log_() * weights).sum(1) / weights.sum(1) + tensor(rng.normal(0, 0.6, count))
        return mix.log_().sub_(level[:, None, None]).clamp_(-14, 6).add_(6).div_(3), classes
