"""The training corpus as banks of log-mel frames, and what is kept out of it."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import sounds
from features import RATE, Floats, log_energy, log_mel
from numpy.typing import NDArray
from scipy.signal import fftconvolve, resample_poly

SPEEDS = (8, 9, 10, 11, 12)  # in tenths; each speed of a voice is taught as a speaker of its own
HELD_OUT_SOUNDS = {"macleod-vibe-ace", "sorohan-trumpet", "train", "storm", "living-room"}
ROOM_SECONDS = 3  # the room changes this often, so that it cannot name the speaker


def read(path: Path) -> Floats:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(resample_poly(samples.mean(1), RATE, rate), "f4")


def split_speakers(corpus: Path) -> tuple[list[Path], list[Path]]:
    """Speakers to train on and to keep out. Those with several occasions are rare and needed on both sides."""
    speakers = sorted((corpus / "voices/train").iterdir())
    several = [s for s in speakers if len(list(s.iterdir())) > 1]
    held_out = set(several[::3]) | set([s for s in speakers if s not in several][::18])
    return [s for s in speakers if s not in held_out], sorted(held_out)


def training_sounds(corpus: Path, folder: str) -> list[Floats]:
    return [read(p) for p in sorted((corpus / folder).iterdir()) if p.stem not in HELD_OUT_SOUNDS]


def loud_frames(bands: Floats) -> NDArray[np.bool_]:
    """Frames well above the recording's own floor, and within 30 dB of its peaks."""
    energy = log_energy(bands)
    floor, peak = np.percentile(energy, [3, 95])
    return np.asarray(energy > max(peak - 7, floor + 0.25 * (peak - floor)))


def levelled(bands: Floats, loud: NDArray[np.bool_]) -> NDArray[np.float16]:
    """Shifted so that the mean log energy of the loud frames is 0, as the Rust code does."""
    return np.asarray(bands - log_energy(bands)[loud].mean(), "f2")


@dataclass
class Voices:
    frames: NDArray[np.float16]  # [2, frames, bands]: dry, and in rooms
    loud: NDArray[np.bool_]  # [frames]
    files: NDArray[np.int64]  # [files, 3]: first frame, frame count, speaker


def _render_speaker(job: tuple[int, int, Path, list[Floats]]) -> list[Voices]:
    seed, index, folder, measured = job
    rng, rendered = np.random.default_rng([seed, index]), []
    for path in sorted(folder.iterdir()):
        original = read(path)
        for place, speed in enumerate(SPEEDS):
            dry = np.asarray(resample_poly(original, 10, speed), "f4")
            wet = np.zeros_like(dry)
            for start in range(0, len(dry), ROOM_SECONDS * RATE):
                echo = fftconvolve(dry[start : start + ROOM_SECONDS * RATE], (response := sounds.room(rng, measured)))
                wet[start : start + len(echo)] += echo[: len(wet) - start] / np.linalg.norm(response)
            bands = log_mel(dry)
            loud = loud_frames(bands)
            frames = np.stack([levelled(bands, loud), levelled(log_mel(wet), loud)])
            rendered.append(Voices(frames, loud, np.array([[0, len(loud), index * len(SPEEDS) + place]])))
    return rendered


def render_voices(corpus: Path, speakers: list[Path], seed: int) -> Voices:
    measured = training_sounds(corpus, "rooms")
    with ProcessPoolExecutor() as pool:
        jobs = [(seed, i, folder, measured) for i, folder in enumerate(speakers)]
        parts = [part for rendered in pool.map(_render_speaker, jobs) for part in rendered]
    files = np.concatenate([p.files for p in parts])
    files[:, 0] = np.cumsum(files[:, 1]) - files[:, 1]
    return Voices(np.concatenate([p.frames for p in parts], 1), np.concatenate([p.loud for p in parts]), files)


def render_sounds(corpus: Path, seed: int) -> dict[str, NDArray[np.float16]]:
    """Banks of [frames, bands] with no speech, each sound at a mean power of 1."""
    rng, measured = np.random.default_rng(seed), training_sounds(corpus, "rooms")

    def bank(clips: list[Floats]) -> NDArray[np.float16]:
        bands = [log_mel(clip) for clip in clips]
        return np.concatenate([b - np.log(np.exp(b).sum(1).mean()) for b in bands]).astype("f2")

    def recorded(folder: str) -> list[Floats]:
        clips = [clip[: 100 * RATE] for clip in training_sounds(corpus, folder)]
        return [resample_poly(clip, 10, speed).astype("f4") for clip in clips for speed in (6, 8, 9, 10, 11, 13, 16)]

    def generated(make: Callable[[np.random.Generator, float], Floats], count: int) -> list[Floats]:
        clips = [make(rng, 4) for _ in range(count)]
        return [fftconvolve(c, sounds.room(rng, measured))[: len(c)] if i % 2 else c for i, c in enumerate(clips)]

    return {
        "hiss": bank([sounds.coloured_noise(rng, 4 * RATE, 0.7) for _ in range(300)]),
        "noise": bank(recorded("noise")),
        "music": bank(recorded("music")),
        "tunes": bank(generated(sounds.tune, 700) + generated(sounds.beeps, 80)),
        "impacts": bank(generated(sounds.impacts, 500)),
    }


def load(corpus: Path, cache: Path, seed: int) -> tuple[Voices, Voices, dict[str, NDArray[np.float16]]]:
    """Training voices, held-out voices and other sounds. They are rendered once (about 5 GB) and then mapped."""
    cache.mkdir(parents=True, exist_ok=True)
    voices, fields = [], ("frames", "loud", "files")
    for name, speakers in zip(("train", "held-out"), split_speakers(corpus), strict=True):
        if not (cache / f"{name}-files.npy").exists():
            rendered = render_voices(corpus, speakers, seed)
            for field in fields:
                np.save(cache / f"{name}-{field}.npy", getattr(rendered, field))
        voices.append(Voices(*(np.asarray(np.load(cache / f"{name}-{f}.npy", mmap_mode="r")) for f in fields)))
    if not (cache / "sounds.npz").exists():
        np.savez(cache / "sounds.npz", allow_pickle=False, **render_sounds(corpus, seed))
    return voices[0], voices[1], dict(np.load(cache / "sounds.npz"))
