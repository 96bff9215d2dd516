"""The same people across recordings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _audio, _native
from ._audio import Audio
from ._diarize import diarize
from ._result import Diarization, Turn, fields, of_turns
from ._voices import Samples, Voices, known


def link(
    recordings: Iterable[Audio | Diarization] | Mapping[str, Audio | Diarization],
    *,
    voices: Voices | Samples | None = None,
    **options: Any,
) -> dict[str, Diarization]:
    """Gives each person one label across recordings, and returns each recording's turns by its id.

    A name that a result already has spreads to that person's other recordings.

    Args:
        recordings: Audio, or results of `diarize`. A list takes the ids from the files' names, and a dict gives them.
        voices: People who get their names.
        **options: For `diarize`.
    """
    people, options["embeddings"] = known(voices), True
    found = {
        id: own if isinstance(own, Diarization) else diarize(own, **options) for id, own in by_id(recordings).items()
    }
    for id, own in found.items():
        if own.turns and not own._voices:
            raise ValueError(f"{id} has no voiceprints; get them with diarize(audio, turns=..., embeddings=True)")
    linked = _native.link({id: fields(own) for id, own in found.items()}, people)
    return {id: relabelled(own, linked[id], id) for id, own in found.items()}


def by_id(recordings: Any) -> dict[str, Any]:
    if isinstance(recordings, Mapping):
        return dict(recordings)
    if isinstance(recordings, str | os.PathLike | bytes):
        raise TypeError("link takes a list of recordings; for a folder, give Path(folder).glob('*.wav')")
    named: dict[str, Any] = {}
    for own in recordings:
        id = own.id if isinstance(own, Diarization) else _audio.name(own)
        if id in named:
            raise ValueError(f"two recordings are called {id}; give a dict from ids to recordings")
        named[id] = own
    return named


def relabelled(found: Diarization, linked: _native.Timeline, id: str) -> Diarization:
    """A turn keeps its confidence, unless linking joined it with another."""
    rated = {(turn.start, turn.end): (turn.confidence, turn.channel) for turn in found.turns}
    return of_turns((Turn(*turn, *rated.get(turn[:2], (None, None))) for turn in linked.turns()), id, found.duration)
