"""Turns from files, and from whatever else holds them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._audio import File
from ._audio import path as native_path
from ._errors import InputError
from ._result import Diarization, Turn, of_turns

if TYPE_CHECKING:
    import pandas
    from pyannote.core import Annotation

Turns: TypeAlias = "File | Iterable[Turn] | Iterable[tuple[float, float, str]] | Annotation | pandas.DataFrame"
Track: TypeAlias = tuple[float, float, str]
Regions: TypeAlias = "Iterable[tuple[float, float]]"


def read_turns(path: File, id: str | None = None) -> Diarization:
    """Reads RTTM, JSON, CSV, Audacity labels, TextGrid, EAF, WebVTT or SRT.

    Args:
        path: A file, or a folder of them.
        id: Which recording, if there are several.
    """
    recordings = read_recordings(path)
    if id is None and len(recordings) == 1:
        [id] = recordings
    if id is None or id not in recordings:
        held = ", ".join(list(recordings)[:5]) + ", …" * (len(recordings) > 5)
        raise InputError(f"{path}: it holds {held}; give one of those as `id`, or use read_recordings")
    return recordings[id]


def read_recordings(path: File) -> dict[str, Diarization]:
    """Reads all the recordings in a file or a folder of turns, by their ids."""
    return {id: of_turns((Turn(*turn) for turn in own), id) for id, own in _native.read(reduced_turns(path)).items()}


def reduced_turns(turns: Any) -> str | dict[str, str | list[Track]]:
    """A path, or the turns of each recording by its id."""
    if isinstance(turns, str | os.PathLike):
        return native_path(turns)
    if not isinstance(turns, Mapping):
        turns = {(turns.id if isinstance(turns, Diarization) else getattr(turns, "uri", None)) or "recording": turns}
    return {id: native_path(own) if isinstance(own, str | os.PathLike) else tracks(own) for id, own in turns.items()}


def is_found(turns: Any) -> bool:
    """Whether they are results of `diarize` or `link`. Any others may be a person's."""
    if isinstance(turns, Mapping):
        return all(is_found(own) for own in turns.values())
    return isinstance(turns, Diarization) and any(turn.confidence for turn in turns.turns)


def tracks(turns: Any) -> list[Track]:
    if hasattr(turns, "itertracks"):
        turns = [(span.start, span.end, who) for span, _, who in turns.itertracks(yield_label=True)]
    elif hasattr(turns, "itertuples"):
        turns = turns.itertuples()
    return [track(turn) for turn in turns]


def track(turn: Any) -> Track:
    match turn:
        case object(start=start, end=end, speaker=speaker):
            return start, end, str(speaker)
        case {"start": start, "end": end, "speaker": speaker} | (start, end, speaker):
            return start, end, str(speaker)
        case (start, end):
            return start, end, "speech"
    raise TypeError(f"{turn!r:.60} is no turn; give its start, end and speaker")
