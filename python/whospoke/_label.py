"""Speakers on a transcript."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, overload

from . import _audio, _native
from ._audio import Audio, File
from ._diarize import diarize
from ._turns import Turns, timeline


@overload
def label(
    transcript: File, turns: Turns | None = ..., *, audio: Audio | None = ..., format: str | None = ..., **options: Any
) -> str: ...
@overload
def label(
    transcript: Iterable[Any], turns: Turns | None = ..., *, audio: Audio | None = ..., format: str, **options: Any
) -> str: ...
@overload
def label(
    transcript: Iterable[Any], turns: Turns | None = ..., *, audio: Audio | None = ..., **options: Any
) -> Any: ...
def label(
    transcript: File | Iterable[Any],
    turns: Turns | None = None,
    *,
    audio: Audio | None = None,
    format: str | None = None,
    **options: Any,
) -> Any:
    """Puts speakers on a recogniser's words, and splits a segment where the speaker changes.

    Args:
        transcript: SRT, WebVTT or JSON, as a path or as text. Or what a recogniser returns: the dict of openai-whisper,
            WhisperX or Transformers, or faster-whisper's segments.
        turns: Who spoke when: a result of `diarize`, a file of turns, or `(start, end, speaker)` tuples.
        audio: A recording to diarize, in place of `turns`.
        format: txt, md, srt, vtt or json.
        **options: For `diarize`.

    Returns:
        Text in that format. Without one, a path or text gives text in its own format, and a recogniser's result gives
        dicts and lists in which segments and words have a `speaker`.
    """
    if (turns is None) == (audio is None) or (options and audio is None):
        raise TypeError("give either `turns`, or `audio` with any keywords of diarize")
    speakers = timeline(turns if audio is None else diarize(audio, **options), _audio.name(transcript))
    if isinstance(transcript, str) and ("\n" in transcript or transcript.startswith(('{"', "[{"))):
        return _native.label(None, transcript, speakers, format)
    if isinstance(transcript, str | os.PathLike):
        return _native.label(transcript, "", speakers, format)
    text = _native.label(None, json.dumps(plain(transcript), ensure_ascii=False), speakers, format)
    return text if format else json.loads(text)


def plain(value: Any) -> Any:
    """As what JSON holds."""
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return {own.name: plain(getattr(value, own.name)) for own in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(own) for key, own in value.items()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(own) for own in value]
    return plain(vars(value))
