"""Training batches: crops of speech under other sounds, through a random microphone. All of it on mel bands."""

from dataclasses import dataclass

import numpy as np
import torch
from corpus import Voices
from features import BANDS, CENTRES_HZ, Floats
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

FRAMES = 160
COSINES = np.cos(np.pi * np.arange(1, 13)[:, None] * (np.arange(BANDS) + 0.5) / BANDS)
COLOUR_SPREAD = np.array([1.1, 0.7, 0.5, 0.4, 0.3, 0.25, 0.2, 0.2, 0.15, 0.15, 0.1, 0.1])
EVENTS = {"noise": 0.3, "music": 0.25, "tunes": 0.2, "impacts": 0.25}


@dataclass
class Batch:
    bands: Tensor  # [crops, frames, bands], levelled log-mel
    speaker: Tensor  # [crops]; the last crops have no speech and are not listed
    turn: Tensor  # [crops, frames], 1 inside the speaker's turn
    loud: Tensor  # [crops, frames], 1 where the speaker is heard


def decibels(rng: Generator, low: float, high: float, count: int) -> NDArray[np.float64]:
    return np.asarray(10 ** (rng.uniform(low, high, count) / 10))


def colours(rng: Generator, count: int) -> NDArray[np.float64]:
    return np.asarray(np.exp(rng.normal(0, COLOUR_SPREAD, (count, 12)) * rng.uniform(0.3, 1.4, (count, 1)) @ COSINES))


def microphones(rng: Generator, count: int) -> NDArray[np.float64]:
    """Power gains, [count, bands]: a colour, with the band limits of a telephone or a codec on some."""
    kind = rng.random(count)
    phone = kind < 0.22
    top = np.where(phone, rng.uniform(3300, 4000, count), np.where(kind < 0.32, rng.uniform(4000, 7500, count), 1e4))
    bottom = np.where(phone, rng.uniform(20, 330, count), rng.uniform(0, 1, count) ** 3 * 200 + 1)
    low_pass = 1 / (1 + (CENTRES_HZ / top[:, None]) ** 70)
    high_pass = 1 / (1 + (bottom[:, None] / CENTRES_HZ) ** rng.uniform(2, 9, (count, 1)))
    return np.asarray(colours(rng, count) * low_pass * high_pass)


def _power(frames: NDArray[np.float16], gains: NDArray[np.float64]) -> Tensor:
    shape = (len(gains), 1, -1)
    return torch.from_numpy(frames).float().exp_().mul_(torch.from_numpy(gains.astype("f4")).reshape(shape))


class Mixer:
    def __init__(self, voices: Voices, sounds: dict[str, NDArray[np.float16]]) -> None:
        self.voices, self.sounds = voices, sounds
        self.files = voices.files[voices.files[:, 1] > 1.25 * FRAMES]
        # Between each speaker equally often and each second equally often.
        weights = self.files[:, 1] ** 0.7
        self.chances = weights / weights.sum()

    def _speech(self, rng: Generator, count: int) -> tuple[NDArray[np.float16], NDArray[np.bool_], NDArray[np.int64]]:
        first, length, speaker = self.files[rng.choice(len(self.files), count, p=self.chances)].T
        tempo = np.where(rng.random(count) < 0.5, 1, rng.uniform(0.8, 1.24, count))
        steps = (tempo[:, None] * np.arange(FRAMES)).astype(int)
        index = (first + rng.integers(0, length - steps[:, -1]))[:, None] + steps
        in_room = (rng.random((count, 1)) < 0.5).astype(int)
        return self.voices.frames[in_room, index], self.voices.loud[index], speaker

    def _sound(self, rng: Generator, name: str, count: int) -> NDArray[np.float16]:
        bank = self.sounds[name]
        return np.asarray(bank[rng.integers(0, len(bank) - FRAMES, (count, 1)) + np.arange(FRAMES)])

    def _turns(self, rng: Generator, count: int) -> Floats:
        """Most crops are all speech. The others start or end in the crop, or pause in it."""
        time, kind = np.arange(FRAMES), rng.random((count, 1))
        start, pause = rng.integers(0, FRAMES, (count, 1)), rng.integers(30, 100, (count, 1))
        paused = (time - start) % FRAMES < pause
        return np.asarray(~(paused & (kind < 0.3)), "f4")

    def batch(self, rng: Generator, spoken: int, unspoken: int) -> Batch:
        count = spoken + unspoken
        frames, loud, speaker = self._speech(rng, spoken)
        turn = self._turns(rng, spoken)
        speech = _power(frames, np.ones(spoken)) * torch.from_numpy(turn)[:, :, None]

        # Rooms rumble more often than they hiss.
        rumble = np.exp(rng.uniform(-1, 7, (count, 1)) * (0.65 - np.arange(BANDS) / BANDS))
        mix = _power(self._sound(rng, "hiss", count), decibels(rng, -45, -9, count)[:, None] * rumble)
        mix[:spoken] += speech
        kinds = rng.choice(len(EVENTS), count, p=list(EVENTS.values()))
        has_event = np.concatenate([rng.random(spoken) < 0.45, rng.random(unspoken) < 0.95])
        levels = np.concatenate([decibels(rng, -25, -2, spoken), decibels(rng, -20, 8, unspoken)])
        for kind, name in enumerate(EVENTS):
            if len(rows := np.flatnonzero(has_event & (kinds == kind))):
                tints = colours(rng, len(rows))
                mix[rows] += _power(self._sound(rng, name, len(rows)), tints * levels[rows, None])
        if len(rows := np.flatnonzero((rng.random(spoken) < 0.15) & turn.all(1))):
            mix[rows] += _power(self._speech(rng, len(rows))[0], decibels(rng, -22, -8, len(rows)))

        gains = microphones(rng, count)
        # The level is measured after the microphone, over a whole recording in which some speakers are quieter.
        spectrum = np.concatenate([speech.mean(1).numpy(), mix[spoken:].mean(1).numpy()]) + 1e-9
        gains *= (spectrum.sum(1) / (spectrum * gains).sum(1))[:, None]
        gains *= np.exp(rng.normal(0, 1, count) - (rng.random(count) < 0.15) * rng.uniform(0, 4.5, count))[:, None]
        bands = mix.mul_(torch.from_numpy(gains.astype("f4"))[:, None]).add_(1e-12).log_()

        silence = np.zeros((unspoken, FRAMES), "f4")
        turns, louds = (torch.from_numpy(np.concatenate([x, silence])) for x in (turn, turn * loud))
        return Batch(bands, torch.from_numpy(speaker), turns, louds)
