"""Turns from files, and from whatever else holds them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._audio import File
from ._errors import InputError
from ._result import Diarization, Turn, of_turns

if TYPE_CHECKING:
    import pandas
    from pyannote.core import Annotation

Turns: TypeAlias = "File | Iterable[Turn] | Iterable[tuple[float, float, str]] | Annotation | pandas.DataFrame"
Regions: TypeAlias = "Iterable[tuple[float, float]]"


def read_turns(path: File, id: str | None = None) -> Diarization:
    """Reads RTTM, JSON, CSV, Audacity labels, TextGrid, WebVTT or SRT.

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
    return {id: of_turns((Turn(*turn) for turn in own.turns()), id) for id, own in read(path).items()}


def read(path: File, names_matter: bool = True) -> dict[str, _native.Timeline]:
    os.stat(path)  # So that a missing file raises what it does everywhere in Python.
    return _native.read(path, names_matter)


def timeline(turns: Any, id: str | None = None) -> _native.Timeline:
    """Of a file with several recordings, it takes the one that has this id."""
    if isinstance(turns, str | os.PathLike):
        recordings = read(turns)
        key = next(iter(recordings)) if len(recordings) == 1 else "_".join((id or "").split())
        if key not in recordings:
            raise InputError(f"{turns}: it holds {len(recordings)} recordings; pick one with read_turns")
        return recordings[key]
    if hasattr(turns, "itertracks"):
        turns = [(span.start, span.end, who) for span, _, who in turns.itertracks(yield_label=True)]
    elif hasattr(turns, "itertuples"):
        turns = turns.itertuples()
    return _native.Timeline([track(turn) for turn in turns])


def track(turn: Any) -> tuple[float, float, str]:
    match turn:
        case object(start=start, end=end, speaker=speaker):
            return start, end, str(speaker)
        case {"start": start, "end": end, "speaker": speaker} | (start, end, speaker):
            return start, end, str(speaker)
        case (start, end):
            return start, end, "speech"
    raise TypeError(f"{turn!r:.60} is no turn; give its start, end and speaker")


def timelines(turns: Any) -> dict[str, _native.Timeline]:
    """By recording. One that has no id goes by the empty string."""
    if isinstance(turns, str | os.PathLike):
        return read(turns, names_matter=False)
    if isinstance(turns, Mapping):
        return {id: timeline(own, id) for id, own in turns.items()}
    return {(turns.id if isinstance(turns, Diarization) else getattr(turns, "uri", None)) or "": timeline(turns)}
