"""The training corpus as banks of log-mel frames. It reads `voices/train` and `train-sounds`, and nothing else."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile
import sounds
import soxr
from features import RATE, Floats, log_energy, log_mel
from numpy.typing import NDArray
from scipy.signal import fftconvolve

# The first SIZES speeds make a voice sound like a larger or a smaller person. The faster ones only lend their pitch.
SPEEDS, SIZES = np.array([0.84, 0.92, 1.0, 1.09, 1.19, 1.38, 1.62]), 5
ROOM_SECONDS = 3  # the room changes this often, so that it cannot name the speaker
LEAST, UNIT = -21.0, 0.1  # a stored byte b is the log power LEAST + b * UNIT
Bytes = NDArray[np.uint8]


def read(path: Path) -> Floats:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(samples.mean(1), rate, RATE), "f4")


def played(samples: Floats, speed: float) -> Floats:
    return np.asarray(soxr.resample(samples, RATE * speed, RATE), "f4")


def split_speakers(corpus: Path) -> tuple[list[Path], list[Path]]:
    """Speakers to train on and to keep out. Those with several occasions are rare and needed on both sides."""
    speakers = sorted((corpus / "voices/train").iterdir())
    several = [s for s in speakers if len(list(s.iterdir())) > 1]
    held_out = set(several[::5]) | set([s for s in speakers if s not in several][::25])
    return [s for s in speakers if s not in held_out], sorted(held_out)


def training_sounds(corpus: Path, folder: str) -> list[Floats]:
    return [read(path) for path in sorted((corpus / "train-sounds" / folder).iterdir())]


def loud_frames(bands: Floats) -> NDArray[np.bool_]:
    """Frames well above the recording's own floor, and within 30 dB of its peaks."""
    energy = log_energy(bands)
    floor, peak = np.percentile(energy, [3, 95])
    return np.asarray(energy > max(peak - 7, floor + 0.25 * (peak - floor)))


def stored(bands: Floats) -> Bytes:
    """At a mean power of 1."""
    levelled = bands - np.log(np.exp(bands).sum(1).mean())
    return np.asarray(np.clip(np.rint((levelled - LEAST) / UNIT), 0, 255), "u1")


def power(frames: Bytes) -> Floats:
    return np.asarray(np.exp(frames * np.float32(UNIT) + np.float32(LEAST)))


@dataclass
class Voices:
    frames: Bytes  # [2, frames, bands]: dry, and in rooms
    loud: NDArray[np.bool_]  # [frames]
    files: NDArray[np.int64]  # [files, speeds, 3]: first frame, frame count, speaker


def _render_speaker(job: tuple[int, int, Path, list[Floats]]) -> list[Voices]:
    seed, index, folder, measured = job
    rng, rendered = np.random.default_rng([seed, index]), []
    for path in sorted(folder.iterdir()):
        original = read(path)
        for speed in SPEEDS:
            dry = played(original, speed)
            wet = np.zeros_like(dry)
            for start in range(0, len(dry), ROOM_SECONDS * RATE):
                piece = dry[start : start + ROOM_SECONDS * RATE]
                echo = fftconvolve(piece, sounds.room(rng, measured))
                wet[start : start + len(echo)] += echo[: len(wet) - start] * (piece.std() / (echo.std() + 1e-9))
            bands = log_mel(dry)
            frames = np.stack([stored(bands), stored(log_mel(wet))])
            rendered.append(Voices(frames, loud_frames(bands), np.array([[0, len(bands), index]])))
    return rendered


def render_voices(corpus: Path, speakers: list[Path], seed: int) -> Voices:
    measured = [response[: RATE // 2] for response in training_sounds(corpus, "rooms")]
    with ProcessPoolExecutor() as pool:
        jobs = [(seed, i, folder, measured) for i, folder in enumerate(speakers)]
        parts = [part for rendered in pool.map(_render_speaker, jobs, chunksize=16) for part in rendered]
    files = np.concatenate([p.files for p in parts])
    files[:, 0] = np.cumsum(files[:, 1]) - files[:, 1]
    frames, loud = np.concatenate([p.frames for p in parts], 1), np.concatenate([p.loud for p in parts])
    return Voices(frames, loud, files.reshape(-1, len(SPEEDS), 3))


def render_sounds(corpus: Path, seed: int) -> dict[str, Bytes]:
    """Banks of [frames, bands] that are nobody's speech."""
    rng, measured = np.random.default_rng(seed), training_sounds(corpus, "rooms")
    talkers = [read(min(speaker.iterdir()))[: 10 * RATE] for speaker in split_speakers(corpus)[0][::6]]

    def bank(clips: list[Floats]) -> Bytes:
        rooms = (fftconvolve(c, sounds.room(rng, measured))[: len(c)] if rng.random() < 0.4 else c for c in clips)
        return np.concatenate([stored(log_mel(clip)) for clip in rooms if clip.std() > 1e-5])

    def recorded(clips: list[Floats], seconds: int, speeds: list[float]) -> list[Floats]:
        """Each piece gets a level of its own, and no kind of sound more than a minute."""
        pieces = [p for c in clips for p in np.array_split(c, max(1, len(c) // RATE // seconds))[: 60 // seconds]]
        return [played(piece, speed) for speed in speeds for piece in pieces]

    def generated(make: Callable[[np.random.Generator, float], Floats], count: int, seconds: float) -> list[Floats]:
        return [make(rng, seconds) for _ in range(count)]

    def human(*names: str) -> list[Floats]:
        return [read(corpus / f"train-sounds/human/{name}.opus") for name in names]

    wide, narrow = [0.5, 0.7, 1, 1.3], list(np.geomspace(0.6, 1.35, 14))
    return {
        "hiss": bank([sounds.coloured_noise(rng, 10 * RATE, 0.7) for _ in range(100)]),
        "hum": bank(generated(sounds.hum, 40, 10)),
        "noise": bank(recorded(training_sounds(corpus, "noise"), 10, wide)),
        "music": bank(recorded(training_sounds(corpus, "music"), 15, [0.7, 0.85, 1, 1.25])),
        "tunes": bank(generated(sounds.tune, 220, 6) + generated(sounds.beeps, 40, 4)),
        "babble": bank([sounds.babble(rng, talkers, 10) for _ in range(120)]),
        "impacts": bank(generated(sounds.impacts, 250, 4)),
        "human": bank(recorded(training_sounds(corpus, "human"), 5, [0.7, 0.85, 1, 1.2])),
        "laughs": bank(recorded(human("laughing", "coughing", "breathing"), 5, narrow)),
        "chuckles": bank([sounds.laugh(rng, talker, 3) for talker in talkers * 2]),
    }


def fillers(corpus: Path, seed: int) -> list[Bytes]:
    """Hesitations, [2, frames, bands]: dry, and in a room."""
    rng, measured, rendered = np.random.default_rng(seed), training_sounds(corpus, "rooms"), []
    for speaker in split_speakers(corpus)[0][::4]:
        talker = read(min(speaker.iterdir()))
        for seconds in rng.uniform(0.3, 1.4, 6):
            dry = sounds.filler(rng, talker, seconds)
            wet = fftconvolve(dry, sounds.room(rng, measured))[: len(dry)]
            rendered.append(np.stack([stored(log_mel(sound / sound.std())) for sound in (dry, wet)]))
    return rendered


def voices(corpus: Path, cache: Path, part: Literal["train", "held-out"], seed: int) -> Voices:
    """They are rendered once, into 3.5 GB."""
    paths = {field: cache / f"{part}-{field}.npy" for field in ("frames", "loud", "files")}
    if not paths["files"].exists():
        cache.mkdir(parents=True, exist_ok=True)
        rendered = render_voices(corpus, split_speakers(corpus)[part == "held-out"], seed)
        for field, path in paths.items():
            np.save(path, getattr(rendered, field))
    return Voices(*map(np.load, paths.values()))


def other_sounds(corpus: Path, cache: Path, seed: int) -> dict[str, Bytes]:
    if not (path := cache / "sounds.npz").exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(path, allow_pickle=False, **render_sounds(corpus, seed))
    return dict(np.load(path))
