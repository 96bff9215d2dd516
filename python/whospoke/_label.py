"""Speakers on a transcript."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, overload

from . import _audio, _native
from ._audio import Audio, File
from ._request import request
from ._turns import Turns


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
    output: File | None = None,
    **options: Any,
) -> Any:
    """Puts speakers on a recogniser's words, and splits a segment where the speaker changes.

    Args:
        transcript: SRT, WebVTT or JSON, as a path or as text. Or what a recogniser returns: the dict of openai-whisper,
            WhisperX or Transformers, the object of OpenAI's client, or faster-whisper's segments.
        turns: Who spoke when: a result of `diarize`, a file of turns, or `(start, end, speaker)` tuples.
        audio: A recording to diarize, in place of `turns`.
        format: txt, md, srt, vtt or json.
        output: A file that gets the text too. Its extension is the default format.
        **options: `name` and `force`, and with `audio` the keywords of `diarize`.

    Returns:
        Text in that format. Without one, a path or text gives text in its own format, and a recogniser's result gives
        dicts and lists in which segments and words have a `speaker`.
    """
    if (turns is None) == (audio is None) or (options.keys() - {"name", "force"} and audio is None):
        raise TypeError("give either `turns`, or `audio` with any keywords of diarize")
    speakers = request({} if audio is None else audio, turns=turns, **options)
    text = _native.label(speakers, words(transcript), format, output and _audio.path(output))
    return text if format or output or isinstance(transcript, str | os.PathLike) else json.loads(text)


def words(transcript: Any) -> tuple[str | None, str]:
    """Its path, or else its text."""
    if isinstance(transcript, str) and ("\n" in transcript or transcript.startswith(('{"', "[{"))):
        return None, transcript
    if isinstance(transcript, str | os.PathLike):
        return _audio.path(transcript), ""
    return None, json.dumps(plain(transcript), ensure_ascii=False)


def plain(value: Any) -> Any:
    """As what JSON holds."""
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(warnings=False))
    if dataclasses.is_dataclass(value):
        return {own.name: plain(getattr(value, own.name)) for own in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(own) for key, own in value.items()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(own) for own in value]
    return plain(vars(value))
