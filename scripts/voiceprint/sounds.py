"""Generated rooms and non-speech sounds. The corpus has too few of either to generalise from."""

import numpy as np
import scipy.fft
from features import RATE, Floats
from numpy.random import Generator


def coloured_noise(rng: Generator, length: int, roughness: float = 1.5) -> Floats:
    """Unit-variance noise under a random spectral envelope."""
    size = scipy.fft.next_fast_len(length, real=True)
    spectrum = scipy.fft.rfft(rng.standard_normal(size, "f4"))
    place = np.log1p(np.linspace(0, 40, len(spectrum))) / np.log(41)
    knots = rng.normal(0, roughness, rng.integers(2, 12))
    gain = np.exp(np.interp(place, np.linspace(0, 1, len(knots)), knots) - rng.uniform(0, 4) * place)
    noise = scipy.fft.irfft(spectrum * gain, size)[:length]
    return np.asarray(noise / noise.std(), "f4")


def room(rng: Generator, measured: list[Floats]) -> Floats:
    """An impulse response: the direct sound, then a measured or a generated tail."""
    if rng.random() < 0.25:
        response = measured[rng.integers(len(measured))]
        tail = response[np.abs(response).argmax() + 40 :].astype("f8")
    else:
        decay = rng.uniform(0.15, 0.9)
        time = np.arange(int(decay * 0.7 * RATE)) / RATE
        bright = rng.standard_normal(len(time)) * np.exp(-6.9 * time / (decay * rng.uniform(0.4, 1)))
        dull = np.convolve(rng.standard_normal(len(time)), np.ones(6) / 4, "same") * np.exp(-6.9 * time / decay)
        tail = bright + dull
        tail[rng.integers(0, 500, 6)] += rng.normal(0, 8, 6)
    tail *= 10 ** (-rng.uniform(-5, 12) / 20) / np.linalg.norm(tail)
    return np.concatenate([[1], np.zeros(rng.integers(10, 100)), tail]).astype("f4")


def _add(track: Floats, start: float, sound: Floats) -> None:
    place = track[int(start * RATE) :][: len(sound)]
    place += sound[: len(place)]


def impacts(rng: Generator, seconds: float) -> Floats:
    """Typing, knocks, rustles and breaths: bursts of noise, sharp or swelling."""
    track, now = np.zeros(int(seconds * RATE), "f4"), 0.0
    pace, length = np.exp(rng.uniform(np.log(0.08), np.log(0.8))), np.exp(rng.uniform(np.log(0.03), np.log(0.7)))
    swelling = rng.random() < 0.4
    while now < seconds:
        place = np.linspace(0, 1, int(length * rng.uniform(0.5, 1.5) * RATE), dtype="f4")
        shape = np.sin(np.pi * place) ** 2 if swelling else np.exp(-7 * place)
        _add(track, now, coloured_noise(rng, len(place)) * shape * rng.lognormal(0, 0.5))
        now += pace * rng.lognormal(0, 0.5)
    return track


def _part(rng: Generator, seconds: float, beat: float) -> Floats:
    """One instrument playing notes or chords on the beat."""
    track, now = np.zeros(int(seconds * RATE), "f4"), 0.0
    orders = np.arange(1, rng.integers(2, 25))
    strengths = rng.lognormal(0, 0.7, len(orders)) / orders ** rng.uniform(0.3, 2)
    key, attack, decay = rng.uniform(35, 80), rng.uniform(0.003, 0.08), rng.choice([0, 1.5, 4, 10])
    vibrato, voices, legato = rng.choice([0, 0, 0.004, 0.012]), rng.choice([1, 1, 2, 3]), rng.uniform(0.6, 1.6)
    while now < seconds:
        length = beat * rng.choice([0.5, 1, 1, 2, 4])
        time = np.arange(int(length * legato * RATE), dtype="f4") / RATE
        shape = np.minimum(1, np.minimum(time / attack, time[::-1] / 0.03)) * np.exp(-decay * time)
        bent = (time + vibrato * np.sin(35 * time) / 35).astype("f4")
        for step in rng.choice([0, 2, 4, 5, 7, 9, 11, 12], voices):
            hertz = 440 * 2 ** ((key + step - 69) / 12) * orders
            heard = hertz < 7800
            phases = np.outer((2 * np.pi * hertz[heard]).astype("f4"), bent)
            _add(track, now, strengths[heard].astype("f4") @ np.sin(phases) * shape)
        now += length
    return np.asarray(track / (track.std() + 1e-6), "f4")


def tune(rng: Generator, seconds: float) -> Floats:
    """A jingle of one to four instruments, sometimes with percussion."""
    beat = rng.uniform(0.12, 0.5)
    parts = [_part(rng, seconds, beat) for _ in range(rng.integers(1, 5))]
    if rng.random() < 0.5:
        drums = impacts(rng, seconds)
        parts.append(drums / drums.std())
    return np.asarray(sum(part * rng.lognormal(0, 0.5) for part in parts), "f4")


def beeps(rng: Generator, seconds: float) -> Floats:
    """Ringing, dialling and alarms: one or two pure tones, switched on and off."""
    time = np.arange(int(seconds * RATE)) / RATE
    tones = np.sin(2 * np.pi * np.outer(np.exp(rng.uniform(5.5, 8, rng.integers(1, 3))), time)).sum(0)
    return np.asarray(tones * (time / rng.uniform(0.15, 2) % 1 < rng.uniform(0.3, 0.9)), "f4")
