"""Inputs and keywords, as the extension takes them for every task on recordings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from . import _audio, _models, _native
from ._audio import Audio, Channel, File
from ._errors import check_numbers
from ._turns import Regions, Turns, is_found, reduced_turns
from ._voices import Samples, Voices, known

Recordings: TypeAlias = "Audio | Iterable[Audio] | Mapping[str, Audio]"


def request(
    audio: Recordings,
    sample_rate: int | None = None,
    *,
    speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    overlap: bool | Literal["fast", "model"] = False,
    overlap_model: File | None = None,
    accurate: bool = False,
    embedding_model: File | None = None,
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
    force: bool = False,
) -> dict[str, Any]:
    if criterion not in ("elbo", "bic"):
        raise ValueError(f"criterion is {criterion!r}; give 'elbo' or 'bic'")
    if overlap not in (None, False, True, "fast", "model"):
        raise ValueError(f"overlap is {overlap!r}; give True, False or 'fast'")
    if overlap == "fast" and overlap_model is not None:
        raise ValueError("overlap='fast' uses no model file; drop it or overlap_model")
    if overlap == "fast" and accurate:
        raise ValueError("accurate=True uses the overlap model; drop it or overlap='fast'")
    if criterion == "bic" and (accurate or embedding_model is not None):
        raise ValueError("criterion='bic' takes no second opinion; drop it, or accurate and embedding_model")
    check_numbers(True, audio_stream=audio_stream, jobs=jobs)
    check_numbers(False, window=window, change_penalty=change_penalty, min_gap=min_gap)
    embedder = _models.embedding(accurate, embedding_model)
    people = known(voices, embedder)
    return (tracks if multitrack else inputs)(audio, sample_rate) | {
        "common": common(speakers, min_speakers, max_speakers, cluster_penalty, overlap, channel, people, name),
        "bic": criterion == "bic",
        "window": window,
        "change_penalty": change_penalty,
        "min_gap": min_gap,
        "overlap_model": _models.overlap(accurate or overlap in (True, "model"), overlap_model),
        "embedding_model": embedder,
        "audio_stream": audio_stream,
        "speech": None if speech is None else reduced_turns(speech),
        "turns": None if turns is None else reduced_turns(turns),
        "smooth": is_found(turns),
        "has_folder": False,
        "embeddings": bool(embeddings),
        "force": force,
        "jobs": jobs,
        "progress": progress,
    }


def common(
    speakers: int | None,
    min_speakers: int | None,
    max_speakers: int | None,
    cluster_penalty: float | None,
    overlap: object,
    channel: Channel,
    voices: _native.KnownVoices | None,
    name: Mapping[str, str] | None,
) -> dict[str, Any]:
    """What both a recording and a stream take."""
    counts = {"speakers": speakers, "min_speakers": min_speakers, "max_speakers": max_speakers}
    check_numbers(True, **counts)
    check_numbers(False, cluster_penalty=cluster_penalty)
    return counts | {
        "cluster_penalty": cluster_penalty,
        "fast_overlap": overlap == "fast",
        "split": channel == "split",
        "channel": _audio.channel_number(channel),
        "voices": voices,
        "name": list((name or {}).items()),
    }


def is_many(audio: object) -> bool:
    """Whether it is a folder or a collection of recordings, and not one. A list of numbers is samples."""
    if isinstance(audio, str | os.PathLike):
        return os.path.isdir(audio)
    if isinstance(audio, list | tuple):
        return any(isinstance(own, str | os.PathLike | bytes) or hasattr(own, "read") for own in audio[:1])
    return isinstance(audio, Mapping | Iterator | set) and not hasattr(audio, "read")


def inputs(audio: Any, sample_rate: int | None) -> dict[str, Any]:
    found: dict[str, Any] = {"paths": [], "listed": [], "audio": [], "multitrack": False}
    is_collection = is_many(audio) and not isinstance(audio, str | os.PathLike)
    for id, own in (
        audio.items() if isinstance(audio, Mapping) else [(None, x) for x in (audio if is_collection else [audio])]
    ):
        if not isinstance(own, str | os.PathLike):
            found["audio"].append((id or _audio.name(own), _audio.reduced(own, sample_rate)))
        elif id is None:
            found["paths"].append(_audio.path(own))
        else:
            found["listed"].append((id, _audio.path(own)))
    return found


def tracks(audio: Any, sample_rate: int | None) -> dict[str, Any]:
    listed = list(audio) if isinstance(audio, list | tuple | Mapping) else [audio]
    if not isinstance(audio, Mapping) and all(isinstance(own, str | os.PathLike) for own in listed):
        return inputs(listed, None) | {"multitrack": True}
    by_name = dict(audio) if isinstance(audio, Mapping) else {_audio.name(track): track for track in listed}
    if len(by_name) < max(2, len(listed)):
        raise ValueError("multitrack needs tracks whose names differ; give a dict from names to two or more tracks")
    reduced = [(speaker, _audio.reduced(track, sample_rate)) for speaker, track in by_name.items()]
    return inputs({}, None) | {"audio": [("recording", reduced)]}


def by_key(results: Mapping[str, Any], given: object) -> dict[str, Any]:
    """Under the keys of `given`, if that is a dict, and not the ids that were made of them."""
    keys = {_native.as_id(key): key for key in given} if isinstance(given, Mapping) else {}
    return {keys.get(id, id): own for id, own in results.items()}
