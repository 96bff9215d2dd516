"""Training batches: simulated conversations, in noise and through a microphone.

All of it is done on mel bands, which is quick but leaves traces. The network will take any trace that only speech has
for speech itself, and then miss real speech. So whatever is done to a voice is also done to the other sounds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from corpus import SIZES, SPEEDS, Bytes, Voices, power
from features import BANDS, CENTRES_HZ, HOP, STRIDE, Floats, log_mel, network_input
from numpy.random import Generator
from numpy.typing import NDArray

FRAMES = 800
COSINES = np.cos(np.pi * np.arange(1, 13)[:, None] * (np.arange(BANDS) + 0.5) / BANDS)
COLOUR_SPREAD = np.array([1.1, 0.7, 0.5, 0.4, 0.3, 0.25, 0.2, 0.2, 0.15, 0.15, 0.1, 0.1])
# Only the low bands resolve harmonics. Smoothing over 130 Hz takes those away and leaves the formants.
LOW = 36
_KERNEL = np.exp(-0.5 * ((CENTRES_HZ[:LOW, None] - CENTRES_HZ[:LOW]) / 130) ** 2)
ENVELOPE = (_KERNEL / _KERNEL.sum(0)).astype("f4")
HARMONIC = np.clip((LOW - np.arange(LOW)) / 8, 0, 1).astype("f4")
# A raised voice has a flatter source spectrum.
EFFORT = np.interp(np.log(CENTRES_HZ), np.log([150, 900, 3000, 7000]), [-1, 0.3, 0.8, 0.2])
# For each kind of lasting sound: its share, and the lowest and highest ratio of speech to it in dB.
BEDS = {"noise": (0.32, -5, 25), "hiss": (0.24, -5, 20), "music": (0.16, 0, 22), "tunes": (0.07, 0, 22)}
BEDS |= {"babble": (0.13, 2, 25), "hum": (0.08, -3, 25)}
EVENTS = {"laughs": 0.3, "chuckles": 0.17, "human": 0.15, "impacts": 0.18, "noise": 0.12, "music": 0.08}
MOVED_PITCH = 0.25  # the share of turns whose pitch and effort are moved
UNEVEN_PACE, HESITANT = 0.25, 0.2
AUDIBLE = 0.05  # a turn with less of the power in an average band is too faint to learn from


@dataclass
class Batch:
    inputs: Floats  # [conversations, frames, bands, 2]
    targets: Floats  # [conversations, half steps, 3]: speech, overlap, and snr, the speaker's share of the average band
    known: Floats  # [conversations, half steps, 3], 0 where a target could be called either way


def decibels(rng: Generator, low: float, high: float) -> float:
    return float(10 ** (rng.uniform(low, high) / 10))


def colour(rng: Generator, strength: float) -> Floats:
    return np.asarray(np.exp(strength * rng.normal(0, COLOUR_SPREAD) @ COSINES), "f4")


def microphone(rng: Generator) -> Floats:
    """Power gains: a colour, with the band limits of a telephone or a codec on some."""
    kind = rng.random()
    phone = kind < 0.2
    top = rng.uniform(3300, 4000) if phone else rng.uniform(4000, 7500) if kind < 0.35 else 1e4
    bottom = rng.uniform(20, 330) if phone else rng.random() ** 3 * 200 + 1
    low_pass, high_pass = 1 / (1 + (CENTRES_HZ / top) ** 70), 1 / (1 + (bottom / CENTRES_HZ) ** rng.uniform(2, 9))
    return np.asarray(colour(rng, rng.uniform(0.2, 1.1)) * low_pass * high_pass, "f4")


def levelled(sound: Floats, gains: Floats, level: float) -> Floats:
    return np.asarray(sound * (gains * np.float32(level / ((sound @ gains).mean() + 1e-12))))


def excerpt(rng: Generator, bank: NDArray[Any], frames: int) -> NDArray[Any]:
    return bank[rng.integers(len(bank) - frames) :][:frames]


def paced(rng: Generator, frames: int) -> NDArray[np.float64]:
    """Where in a sound each frame is. People who think as they talk drawl and hurry, which readers do not."""
    unevenness = 0.35 * (rng.random() < UNEVEN_PACE)
    return np.cumsum(np.exp(unevenness * np.repeat(rng.normal(0, 1, frames // 20 + 1), 20)[:frames]))


class Mixer:
    def __init__(self, voices: Voices, sounds: dict[str, Bytes], fillers: list[Bytes]) -> None:
        self.voices, self.sounds, self.fillers = voices, sounds, fillers
        self.files = voices.files[voices.files[:, -1, 1] > 150]
        # Between each speaker equally often and each second equally often.
        weights = self.files[:, 0, 1] ** 0.7
        self.chances = np.cumsum(weights / weights.sum())
        # Measured on two white noises: how a band's power flutters, and how far two sounds add up to more or less.
        first, second = np.random.default_rng(0).standard_normal((2, 30 * FRAMES * HOP), "f4")
        a, b, both = (np.exp(log_mel(sound)) for sound in (first, second, first + second))
        self.flutter, self.beats = a / a.mean(0), np.clip((both - a - b) / (2 * np.sqrt(a * b)), -0.98, 0.98)

    def _added(self, rng: Generator, a: Floats, b: Floats) -> Floats:
        return np.asarray(a + b + 2 * np.sqrt(a * b) * excerpt(rng, self.beats, len(a)))

    def _sound(self, rng: Generator, name: str, frames: int, level: float) -> Floats:
        sound = excerpt(rng, self.sounds[name], 3 * frames).take(paced(rng, frames).astype(int), 0, mode="wrap")
        return levelled(power(sound), colour(rng, 0.8), level)

    def _filler(self, rng: Generator, frames: int, wet: int) -> Floats:
        """A real one is breathier in the high bands than a generated one, and the mouth moves."""
        held = power(self.fillers[rng.integers(len(self.fillers))][wet, :frames])
        breath = excerpt(rng, self.flutter, len(held)) ** np.linspace(0, rng.uniform(0.3, 1.6), BANDS)
        return np.asarray(held * breath * colour(rng, 1) ** np.linspace(-0.5, 0.5, len(held))[:, None], "f4")

    def _turn(self, rng: Generator, frames: int, wet: int) -> tuple[Floats, NDArray[np.bool_]]:
        """At most `frames` of one speaker: their power, and where they are loud."""
        file, size = self.files[np.searchsorted(self.chances[:-1], rng.random())], rng.integers(SIZES)
        times = paced(rng, frames) * SPEEDS[size]
        length = (file[:, 1] * SPEEDS).min() - 4
        times = times[times < length]
        times += rng.uniform(0, length - times[-1])
        own = file[size, 0] + (times / SPEEDS[size]).astype(int)
        sound, effort = power(self.voices.frames[wet, own]), rng.normal(0, 0.3)
        if rng.random() < MOVED_PITCH:
            other = np.abs(np.log(SPEEDS / SPEEDS[size]) - rng.normal(0.13, 0.22)).argmin()
            moved = power(self.voices.frames[wet, file[other, 0] + (times / SPEEDS[other]).astype(int), :LOW])
            # The first formant follows the pitch a little, as the jaw opens.
            moved *= ((sound[:, :LOW] @ ENVELOPE) / (moved @ ENVELOPE)) ** np.float32(rng.uniform(0.6, 1))
            sound[:, :LOW] += HARMONIC * (moved - sound[:, :LOW])
            effort += rng.uniform(0, 3.5) * np.log(SPEEDS[other] / SPEEDS[size])
        gains = colour(rng, rng.uniform(0.1, 0.7)) * np.exp(effort * EFFORT).astype("f4")
        sound, loud = levelled(sound, gains, 1), self.voices.loud[own]
        if rng.random() < HESITANT:
            filler = self._filler(rng, frames, wet)
            place = rng.choice([0, len(sound), *np.flatnonzero(~loud)[::10]])
            sound = np.insert(sound, place, levelled(filler, gains, decibels(rng, -12, 2)), 0)[:frames]
            loud = np.insert(loud, place, np.ones(len(filler), bool))[:frames]
        return sound, loud

    def _background(self, rng: Generator, spoken: bool) -> Floats:
        # Rooms rumble more often than they hiss.
        rumble = np.exp(rng.uniform(-1, 6) * (0.65 - np.arange(BANDS) / BANDS)).astype("f4")
        noise = levelled(self._sound(rng, "hiss", FRAMES, 1), rumble, decibels(rng, -60, -15))
        for _ in range(rng.choice(3, p=[0.4, 0.42, 0.18]) if spoken else 1):
            name = rng.choice(list(BEDS), p=[share for share, _, _ in BEDS.values()])
            start, end = (0, FRAMES) if rng.random() < 0.8 else np.sort(rng.integers(0, FRAMES // 2, 2) * 2) + [0, 2]
            bed = self._sound(rng, name, end - start, 1 / decibels(rng, *BEDS[name][1:]))
            noise[start:end] = self._added(rng, noise[start:end], bed)
        return noise

    def _event(self, rng: Generator, noise: Floats, low: float, high: float) -> None:
        name = rng.choice(list(EVENTS), p=list(EVENTS.values()))
        noise[:] = self._added(rng, noise, self._sound(rng, name, len(noise), decibels(rng, low, high)))

    def _recorded(self, rng: Generator, mix: Floats) -> Floats:
        """Through a microphone, and perhaps noise suppression, a codec that drops weak bands, or digital silence."""
        if rng.random() < 0.12:
            mix = mix * np.maximum(mix / (mix + rng.uniform(1, 6) * np.sort(mix[::8], 0)[15]), 0.15) ** 2
        mix = levelled(mix, microphone(rng), 1)
        if rng.random() < 0.2:
            weak = mix < mix.sum(1, keepdims=True) * np.float32(decibels(rng, -38, -22))
            mix[weak & (excerpt(rng, self.beats, FRAMES) < np.linspace(-1, rng.uniform(-0.3, 0.3), BANDS))] *= 0.03
        if rng.random() < 0.1:
            mix[rng.integers(FRAMES) :] *= decibels(rng, -25, 25)
        return np.asarray(mix + np.float32(decibels(rng, -100, -65)))

    def _conversation(self, rng: Generator) -> tuple[Floats, Floats, Floats]:
        spoken, wet = rng.random() < 0.93, int(rng.random() < 0.55)
        noise, speech = self._background(rng, spoken), np.zeros((FRAMES, BANDS), "f4")
        placed, now = [], 0 if rng.random() < 0.7 else int(rng.integers(100))
        while now < FRAMES - 30:
            if not spoken or rng.random() < 0.11:
                frames = min(int(rng.integers(40, 180)), FRAMES - now)
                if rng.random() < 0.75:
                    self._event(rng, noise[now : now + frames], -15, 5)
                now += frames
                continue
            frames = min(int(np.clip(rng.lognormal(np.log(140), 0.8), 30, 400)), FRAMES - now)
            sound, loud = self._turn(rng, frames, wet)
            level = decibels(rng, -30, -5) if rng.random() < 0.12 else float(np.exp(rng.normal(0, 0.7)))
            placed.append((now, sound * np.float32(level), loud))
            end, kind = now + len(loud), rng.random()
            if len(loud) > 150 and rng.random() < 0.17:
                reply, loud = self._turn(rng, int(rng.integers(30, 90)), wet)
                placed.append((int(rng.integers(now, end - 90)), reply * np.float32(level), loud))
            gap = -rng.integers(20, 110) if kind < 0.27 else 0 if kind < 0.52 else rng.exponential(55)
            now = max(end + int(gap), (now + end) // 2)
        if rng.random() < 0.3:
            self._event(rng, noise[rng.integers(FRAMES - 100) :][:100], -20, 0)

        decay = np.exp(-np.arange(1, 61)[:, None] * rng.uniform(0.1, 0.6) * np.linspace(0.8, 1.5, BANDS)).astype("f4")
        for start, sound, _ in placed:
            own, echo = speech[start : start + len(sound)], speech[start + len(sound) :][: len(decay) * wet]
            own[:] = self._added(rng, own, sound) if own.any() else sound
            echo += (
                rng.uniform(0.2, 1) * sound[-12:].mean(0) * decay[: len(echo)] * excerpt(rng, self.flutter, len(echo))
            )
        share = speech / (speech + noise)
        inside, heard = np.zeros((2, len(placed), FRAMES), "f4")
        snr, doubt = share[:, :48].mean(1), np.zeros(FRAMES, bool)
        for i, (start, sound, loud) in enumerate(placed):
            span, louds = slice(start, start + len(sound)), np.flatnonzero(loud)
            own = (sound[:, :48] / (speech[span, :48] + noise[span, :48])).mean()
            if len(louds) < 12 or own < AUDIBLE:
                doubt[span] = True
                continue
            inside[i, start + louds[0] : start + louds[-1] + 1], heard[i, span] = 1, loud
        voices, loud_voices = inside.sum(0), heard.sum(0)
        targets = np.stack([voices > 0, voices > 1, snr], 1)
        # A long pause in a turn could be called either, and so could a second turn whose voice is not heard just now.
        near = np.convolve(loud_voices, np.ones(25), "same") > 0
        overlap_known = (voices < 2) | (np.convolve(loud_voices > 1, np.ones(13), "same") > 0)
        known = np.stack([np.where(voices > 0, near, ~doubt), overlap_known & ~doubt, np.ones(FRAMES)], 1)
        inputs = network_input(self._recorded(rng, self._added(rng, speech, noise)))
        return inputs, targets[::STRIDE].astype("f4"), known[::STRIDE].astype("f4")

    def batch(self, rng: Generator, count: int) -> Batch:
        return Batch(*map(np.stack, zip(*(self._conversation(rng) for _ in range(count)), strict=True)))
