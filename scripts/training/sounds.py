"""Generated rooms and non-speech sounds. The corpus has too few of either to generalise from."""

import numpy as np
import scipy.fft
from features import RATE, Floats
from numpy.random import Generator
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter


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
    if rng.random() < 0.6:
        response = measured[rng.integers(len(measured))]
        tail = response[np.abs(response).argmax() + 40 :].astype("f8")
    else:
        decay = rng.uniform(0.15, 0.9)
        time = np.arange(int(decay * 0.7 * RATE)) / RATE
        bright = rng.standard_normal(len(time)) * np.exp(-6.9 * time / (decay * rng.uniform(0.4, 1)))
        dull = np.convolve(rng.standard_normal(len(time)), np.ones(6) / 4, "same") * np.exp(-6.9 * time / decay)
        tail = bright + dull
        tail[rng.integers(0, 500, 6)] += rng.normal(0, 8, 6)
    tail *= 10 ** (-rng.uniform(-8, 9) / 20) / (np.linalg.norm(tail) + 1e-9)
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


def hum(rng: Generator, seconds: float) -> Floats:
    """Mains or a motor: steady harmonics over some noise."""
    time, hertz = np.arange(int(seconds * RATE)) / RATE, rng.choice([50, 60, rng.uniform(40, 300)])
    orders = range(1, rng.integers(4, 20))
    tones = np.sum([np.sin(2 * np.pi * hertz * n * time) * rng.lognormal(0, 0.7) / n for n in orders], 0)
    return np.asarray(tones + coloured_noise(rng, len(time)) * rng.lognormal(-2, 1), "f4")


def babble(rng: Generator, talkers: list[Floats], seconds: float) -> Floats:
    """A crowd, in which no one voice can be followed."""
    voices = (talkers[i] for i in rng.choice(len(talkers), rng.integers(8, 30), replace=False))
    loops = (np.resize(np.roll(v, rng.integers(len(v))), int(seconds * RATE)) / v.std() for v in voices)
    return np.asarray(sum(loops), "f4")


def laugh(rng: Generator, talker: Floats, seconds: float) -> Floats:
    """One of the talker's vowels, raised and breathy, in bouts of pulses that fall in pitch and level."""
    track, now = np.zeros(int(seconds * RATE), "f4"), 0.0
    windows = talker[: len(talker) // 1600 * 1600].reshape(-1, 1600)
    centre = 1600 * rng.choice(np.argsort(windows.std(1))[-8:]) + 800
    vowel = talker[max(0, centre - 2000) :][:4000]
    resonances = [0.95 * np.exp(2j * np.pi * rng.uniform(0.8, 1.25) * hertz / RATE) for hertz in (800, 1400, 2700)]
    tract = np.poly([*resonances, *np.conj(resonances)]).real
    while now < seconds:
        speed, period, breathy = rng.uniform(1, 1.7), rng.uniform(0.15, 0.26), rng.lognormal(-1, 0.8)
        for pulse in range(rng.integers(3, 9)):
            length = int(period * rng.uniform(0.35, 0.6) * RATE)
            places = len(vowel) / 2 + (np.arange(length) - length / 2) * speed * rng.normal(0.96**pulse, 0.03)
            voiced = np.interp(places, np.arange(len(vowel)), vowel) * np.hanning(length) ** 0.7
            breath = lfilter([1, -1], tract, rng.standard_normal(2 * length)) * np.hanning(2 * length)
            sound = breath * (breathy / breath.std())
            sound[length * 2 // 3 :][:length] += voiced / (voiced.std() + 1e-9)
            _add(track, now, (sound * 0.85**pulse * rng.lognormal(0, 0.2)).astype("f4"))
            now += period * rng.lognormal(0, 0.07)
        now += rng.uniform(0.1, 0.5)
    return track


def _correlations(sound: Floats) -> Floats:
    return np.asarray(
        scipy.fft.irfft(np.abs(scipy.fft.rfft(sound * np.hanning(len(sound)), 2 * len(sound))) ** 2), "f4"
    )


def filler(rng: Generator, talker: Floats, seconds: float) -> Floats:
    """An "uh", "um" or "mm": one of the talker's vowels, held at a pitch that sinks. Readers never hesitate so."""
    windows = talker[: len(talker) // 800 * 800].reshape(-1, 800)
    loud = windows[rng.choice(np.argsort(windows.std(1))[-len(windows) // 3 :], 4)]
    vowel = max(loud, key=lambda window: float(_correlations(window)[45:220].max() / _correlations(window)[0]))
    shape = _correlations(np.diff(vowel))[:19].astype("f8")
    tract = np.r_[1, -solve_toeplitz(np.r_[1.0001 * shape[0], shape[1:-1]], shape[1:])]
    place = np.linspace(0, 1, int(seconds * RATE))

    def wander(rate: float, spread: float) -> Floats:
        knots = rng.normal(0, spread, int(seconds * rate) + 2)
        return np.asarray(np.interp(place, np.linspace(0, 1, len(knots)), knots), "f4")

    tune = rng.normal(-0.1, 0.1) * place + wander(5, 0.015) + wander(80, rng.lognormal(-4.5, 0.6))
    phase = np.cumsum(np.exp(tune)) * rng.uniform(0.8, 1) / (45 + _correlations(vowel)[45:220].argmax())
    # Each pulse is shared between two samples, so that the periods are exact.
    starts = np.flatnonzero(np.diff(phase // 1)) + 1
    early, source = phase[starts] % 1 / (phase[starts] - phase[starts - 1]), np.zeros(len(place))
    source[starts - 1], source[starts] = early, 1 - early
    source += rng.normal(0, source.std() * rng.uniform(0.1, 0.7), len(place))
    open_mouth = lfilter([1], np.convolve(tract, [1, -0.95]), source - source.mean())
    nose = lfilter([1], np.poly([0.96 * np.exp(0.1j), 0.96 * np.exp(-0.1j)]).real, open_mouth)
    nose = nose / nose.std() + rng.uniform(0.02, 0.3) * open_mouth / open_mouth.std()
    closed = np.clip((place - rng.uniform(-0.2, 1.5)) * 20, 0, 1)
    sound = (1 - closed) * open_mouth / open_mouth.std() + closed * rng.uniform(0.3, 0.9) * nose
    edges = np.clip(np.minimum(place / 0.04, (1 - place) / rng.uniform(0.05, 0.4)), 0, 1)
    return np.asarray(sound * edges * np.exp(wander(6, 0.12) + wander(80, 0.04) - rng.uniform(0, 1) * place), "f4")
