"""The main call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

from . import _native
from ._audio import Channel, File
from ._request import Recordings, by_key, is_many, request
from ._result import Diarization, result
from ._turns import Regions, Turns
from ._voices import Samples, Voices


def diarize(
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
) -> Diarization | Any:
    """Says who spoke when. The keywords are the flags of `whospoke diarize`.

    Args:
        audio: A path, a file's bytes, an open file, or samples. Samples are floats from -1 to 1 or int16, in anything
            that converts to an array, with any channels along the shorter axis. Or many recordings: a folder, a list of
            files, or a dict by id.
        sample_rate: In hertz, for samples.
        speakers: Exactly this many.
        min_speakers: At least this many.
        max_speakers: At most this many.
        overlap: Hears people who talk at once. "fast" is built in. True is better and slower, and downloads a model.
        overlap_model: That model's file, in place of the download.
        accurate: The fewest errors, in more time: `overlap=True`, and an embedding model that is downloaded too.
        embedding_model: The ONNX file of a speaker embedding model, for a second opinion on who is who.
        voices: People who get their names: `Voices`, or what that takes.
        name: Names for labels, such as `{"S1": "Ann"}`.
        channel: Mixes the channels, diarizes each by itself, or takes the one with this number, counted from 1.
        multitrack: Takes `audio` as a folder or list of files with one microphone each, or as tracks by speaker.
        audio_stream: Which one of a file's audio streams, counted from 1.
        speech: Where the speech is, as turns or `(start, end)` tuples, so that it is not detected.
        turns: Who spoke when, so that only their confidence and embeddings are found.
        criterion: "bic" is faster, less accurate, and uses nothing that was trained.
        cluster_penalty: The weight on the cost of a speaker. Higher finds fewer.
        window: The seconds of speech on each side of the change test.
        change_penalty: The penalty of the change test. Higher finds fewer.
        min_gap: The least seconds between two changes.
        embeddings: Whether the result has embeddings. By default it has, unless the criterion is "bic".
        jobs: The number of threads. The default is one for each core.
        progress: Is called on your thread with the share of the work that is done, from 0 to 1. An exception that it
            raises stops the work.

    Returns:
        The result. For many recordings, a dict of results by id. A file in a folder that cannot be used gets a warning.

    Raises:
        OSError: The file cannot be read, or a model cannot be fetched.
        InputError: The audio cannot be used.
        ValueError: A keyword is out of range, or samples have no rate.
    """
    keywords: dict[str, Any] = locals() | {"embeddings": criterion != "bic" if embeddings is None else embeddings}
    found = {id: result(own, id) for id, own in _native.diarize(request(**keywords))}
    return by_key(found, audio) if is_many(audio) and not multitrack else found.popitem()[1]
