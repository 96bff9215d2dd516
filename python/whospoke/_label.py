"""Speakers on a transcript."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _audio, _native
from ._audio import Audio, File
from ._errors import check_numbers
from ._request import request
from ._turns import Turns


def label(
    transcript: File | Iterable[Any],
    turns: Turns | None = None,
    *,
    audio: Audio | None = None,
    format: str | None = None,
    output: File | None = None,
    per_word: bool = False,
    max_line_width: int | None = None,
    max_line_count: int | None = None,
    colours: bool = False,
    smooth: bool = False,
    **options: Any,
) -> Any:
    """Puts speakers on a recogniser's words, and splits a segment where the speaker changes.

    Args:
        transcript: SRT, WebVTT or JSON, as a path or as text. Or what a recogniser returns: the dict of openai-whisper,
            WhisperX or Transformers, the object of OpenAI's client, or faster-whisper's segments. Or a folder.
        turns: Who spoke when: a result of `diarize`, a file of turns, or `(start, end, speaker)` tuples.
        audio: A recording to diarize, in place of `turns`.
        format: txt, md, srt, vtt, json, docx, csv, eaf, textgrid or podcast.
        output: A file that gets the text too. Its extension is the default format. For a folder, another folder.
        per_word: In csv and podcast, an entry for each word.
        max_line_width: Wraps subtitles at this many columns, and cuts them to fit.
        max_line_count: The most lines in a cue.
        colours: In vtt, a colour for each speaker.
        smooth: Takes the turns for a program's, and moves a change of speaker to the end of a sentence nearby.
        **options: `name` and `force`, and with `audio` the keywords of `diarize`.

    Returns:
        Text in that format. Without one, a path or text gives text in its own format, and a recogniser's result gives
        dicts and lists in which segments and words have a `speaker`. A Word file is bytes, and a folder gives the
        paths of its results.
    """
    if (turns is None) == (audio is None) or (options.keys() - {"name", "force"} and audio is None):
        raise TypeError("give either `turns`, or `audio` with any keywords of diarize")
    speakers = request({} if audio is None else audio, turns=turns, **options)
    speakers["smooth"] |= smooth
    limits = {"max_line_width": max_line_width, "max_line_count": max_line_count}
    check_numbers(True, **limits)
    form = limits | {"format": format, "per_word": per_word, "colours": colours}
    path, given = words(transcript)
    if path and Path(path).is_dir():
        if output is None:
            raise TypeError("a folder of transcripts needs one for the results; give it as `output`")
        return _native.label_into(speakers | {"has_folder": True}, path, form, _audio.path(output))
    written = _native.label(speakers, (path, given), form, output and _audio.path(output))
    if (format or Path(output or "").suffix[1:]).lower() == "docx":
        return written
    text = written.decode()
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
