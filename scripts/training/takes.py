"""Training speakers on several occasions: through other microphones, rooms, noises and telephones."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import corpus
import numpy as np
import soundfile
import sounds
from features import RATE, Floats
from scipy.signal import butter, fftconvolve, firwin2, sosfilt

SECONDS = (3, 25)
# The chances of a room, of a loud noise, and of a telephone.
WET, NOISY, NARROW = 0.6, 0.25, 0.2


@dataclass(frozen=True)
class Plan:
    """The takes of someone who was recorded on one day and on several, and how many channels all people share."""

    once: int
    several: int
    channels: int


def microphone(rng: np.random.Generator, sound: Floats) -> Floats:
    """A smooth random response, a few decibels deep."""
    knots = np.r_[0, np.geomspace(80, RATE / 2, rng.integers(4, 12))]
    knots[-1] = RATE / 2
    gains = 10 ** (rng.normal(0, rng.uniform(0, 5), len(knots)) / 20)
    return np.asarray(fftconvolve(sound, firwin2(257, knots, gains, fs=RATE), "same"), "f4")


def through(channel: int, sound: Floats, rooms: list[Floats], noises: list[Floats]) -> tuple[Floats, int]:
    """The sound and its rate. A channel's number decides all about it."""
    rng = np.random.default_rng(channel)
    is_wet, is_noisy, is_narrow = rng.random(3) < (WET, NOISY, NARROW)
    sound = microphone(rng, sound)
    if is_wet:
        response = sounds.room(rng, rooms)
        response[1:] *= rng.uniform(0.1, 1)
        sound = fftconvolve(sound, response)[: len(sound)]
    decibels, noise = rng.uniform(*(2, 15) if is_noisy else (20, 45)), noises[rng.integers(len(noises))]
    bed = np.resize(np.roll(noise, len(sound)), len(sound))
    sound = sound + bed * sound.std() / (bed.std() + 1e-9) * 10 ** (-decibels / 20)
    if is_narrow:
        sound = sosfilt(
            butter(8, [rng.uniform(60, 330), rng.uniform(3200, 3700)], "band", fs=RATE, output="sos"), sound
        )[::2]
    return np.asarray(sound * 0.8 / np.abs(sound).max(), "f4"), RATE // (1 + int(is_narrow))


def render_speakers(speakers: list[Path], source: Path, work: Path, plan: Plan) -> None:
    """The takes use a person's days in turn, or each half of their one day."""
    rooms = [response[: RATE // 2] for response in corpus.training_sounds(source, "rooms")]
    noises = corpus.training_sounds(source, "noise")
    noises += [sounds.coloured_noise(np.random.default_rng(i), 10 * RATE) for i in range(len(noises))]
    for speaker in speakers:
        rng, days = (
            np.random.default_rng(list(speaker.name.encode())),
            list(map(corpus.read, sorted(speaker.iterdir()))),
        )
        parts = days if len(days) > 1 else np.array_split(days[0], 2)
        for take in range((plan.several if len(days) > 1 else plan.once) * (len(parts[0]) >= SECONDS[0] * RATE)):
            part, channel = parts[take % len(parts)], int(rng.integers(plan.channels))
            length = min(len(part), int(RATE * np.exp(rng.uniform(*np.log(SECONDS)))))
            sound = through(channel, part[rng.integers(len(part) - length + 1) :][:length], rooms, noises)
            soundfile.write(work / f"{speaker.name}+{take % len(days)}+{channel}+{take}.wav", *sound)


def render(speakers: list[Path], source: Path, work: Path, plan: Plan) -> list[Path]:
    """Each is named by its person, its day, its channel and its number, with `+` between them."""
    if not work.exists():
        (partial := work.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor() as pool:
            jobs = [pool.submit(render_speakers, speakers[i::4], source, partial, plan) for i in range(4)]
        for job in jobs:
            job.result()
        partial.rename(work)
    return sorted(work.iterdir())
