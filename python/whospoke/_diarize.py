"""The main call."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from . import _audio, _native
from ._audio import Audio, Channel, File
from ._errors import check_numbers, warn
from ._result import Diarization, result
from ._turns import Regions, Turns, timeline
from ._voices import Samples, Voices, known


def diarize(
    audio: Audio | Sequence[Audio] | Mapping[str, Audio],
    sample_rate: int | None = None,
    *,
    speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    overlap: bool | Literal["fast", "model"] = False,
    overlap_model: File | None = None,
    voices: Voices | Samples | None = None,
    name: Mapping[str, str] | None = None,
    channel: Channel = "mix",
    multitrack: bool = False,
    audio_stream: int | None = None,
    speech: Turns | Regions | None = None,
    turns: Turns | None = None,
    criterion: Literal["elbo", "bic"] = "elbo",
    cluster_penalty: float | None = None,
    window: float | None = None,
    change_penalty: float | None = None,
    min_gap: float | None = None,
    embeddings: bool | None = None,
    jobs: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Diarization:
    """Says who spoke when. The keywords are the flags of `whospoke diarize`.

    Args:
        audio: A path, a file's bytes, an open file, or samples. Samples are floats from -1 to 1 or int16, in anything
            that converts to an array, with any channels along the shorter axis.
        sample_rate: In hertz, for samples.
        speakers: Exactly this many.
        min_speakers: At least this many.
        max_speakers: At most this many.
        overlap: Hears people who talk at once. "fast" is built in. True is better and slower, and downloads a model.
        overlap_model: That model's file, in place of the download.
        voices: People who get their names: `Voices`, or what that takes.
        name: Names for labels, such as `{"S1": "Ann"}`.
        channel: Mixes the channels, diarizes each by itself, or takes the one with this number, counted from 1.
        multitrack: Takes `audio` as a list of files with one microphone each, or a dict of tracks by speaker.
        audio_stream: Which one of a file's audio streams, counted from 1.
        speech: Where the speech is, as turns or `(start, end)` tuples, so that it is not detected.
        turns: Who spoke when, so that only their confidence and voiceprints are found.
        criterion: "bic" is faster, less accurate, and uses nothing that was trained.
        cluster_penalty: The weight on the cost of a speaker. Higher finds fewer.
        window: The seconds of speech on each side of the change test.
        change_penalty: The penalty of the change test. Higher finds fewer.
        min_gap: The least seconds between two changes.
        embeddings: Whether the result has voiceprints. By default it has, unless the criterion is "bic".
        jobs: The number of threads. The default is one for each core.
        progress: Is called on your thread with the share of the work that is done, from 0 to 1. An exception that it
            raises stops the work.

    Raises:
        OSError: The file cannot be read, or the overlap model cannot be fetched.
        InputError: The audio cannot be used.
        ValueError: A keyword is out of range, or samples have no rate.
    """
    if criterion not in ("elbo", "bic"):
        raise ValueError(f"criterion is {criterion!r}; give 'elbo' or 'bic'")
    if overlap not in (None, False, True, "fast", "model"):
        raise ValueError(f"overlap is {overlap!r}; give True, False or 'fast'")
    if overlap == "fast" and overlap_model is not None:
        raise ValueError("overlap='fast' uses no model file; drop it or overlap_model")
    if multitrack and channel == "split":
        raise ValueError("each track is one signal; drop multitrack or channel='split'")
    check_numbers(True, audio_stream=audio_stream, jobs=jobs)
    check_numbers(False, window=window, change_penalty=change_penalty, min_gap=min_gap)
    tracks, id = named(audio) if multitrack else {"": audio}, _audio.name(audio)
    inputs = [_audio.reduced(track, sample_rate) for track in tracks.values()]
    wants_model = overlap in (True, "model") or overlap_model is not None
    model_path = None if overlap_model is None else os.path.abspath(overlap_model)
    keywords = {
        "bounds": bounds(speakers, min_speakers, max_speakers, cluster_penalty, overlap == "fast"),
        "bic": criterion == "bic",
        "window": window,
        "change_penalty": change_penalty,
        "min_gap": min_gap,
        "overlap_model": model(model_path) if wants_model else None,
        "split": channel == "split",
        "channel": _audio.channel_number(channel),
        "audio_stream": audio_stream,
        "speech": None if speech is None else timeline(speech, id),
        "turns": None if turns is None else timeline(turns, id),
        "voices": known(voices),
        "embeddings": criterion != "bic" if embeddings is None else embeddings,
        "tracks": list(tracks) if multitrack else None,
        "jobs": jobs,
        "progress": progress,
    }
    found = result(_native.diarize(inputs, keywords), id)
    for stray in sorted((name or {}).keys() - found.labels):
        warn(f"{id} has no speaker {stray} to name")
    return found.rename(name) if name else found


def bounds(exact: int | None, least: int | None, most: int | None, penalty: float | None, fast: bool) -> dict[str, Any]:
    counts = {"speakers": exact, "min_speakers": least, "max_speakers": most}
    check_numbers(True, **counts)
    check_numbers(False, cluster_penalty=penalty)
    return counts | {"cluster_penalty": penalty, "fast_overlap": fast}


def named(tracks: Any) -> dict[str, Any]:
    listed = list(tracks) if isinstance(tracks, list | tuple | Mapping) else []
    if not 2 <= len(listed) <= _audio.MOST_CHANNELS:
        raise ValueError(f"multitrack takes a list or a dict of 2 to {_audio.MOST_CHANNELS} tracks")
    by_name = dict(tracks) if isinstance(tracks, Mapping) else {_audio.name(track): track for track in listed}
    if len(by_name) < len(listed):
        raise ValueError("the tracks have no names that differ; give a dict from names to tracks")
    return by_name


@functools.lru_cache(maxsize=1)
def model(path: str | None) -> _native.OverlapModel:
    return _native.OverlapModel(path)
