"""Who talks how much, who breaks in, and how long people wait for each other."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _native
from ._request import by_key, is_many
from ._turns import Turns, reduced_turns


@dataclass(frozen=True, kw_only=True)
class Talk:
    """One speaker's part in a conversation."""

    speaker: str
    seconds: float
    share: float
    """Of all speakers' time, from 0 to 1."""
    turns: int
    longest: float
    """The seconds of their longest turn."""
    interruptions: int | None
    """How many of their turns start inside someone else's. None if no turns overlap, since then we cannot tell."""


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """The figures of one recording. Times are in seconds."""

    id: str
    speech: float
    overlap: float
    pauses: int
    """The silences after which another person speaks than before."""
    pause_seconds: float
    talk: list[Talk]
    """For each speaker, by first appearance."""


def stats(turns: Turns | Mapping[str, Turns], *, name: Mapping[str, str] | None = None) -> Statistics | Any:
    """Counts talk time, turns, interruptions, overlap and pauses, as `whospoke stats` does.

    Args:
        turns: A result of `diarize`, a file or a folder of turns, `(start, end, speaker)` tuples, or a dict by id.
        name: Names for labels, such as `{"S1": "Ann"}`.

    Returns:
        The `Statistics`. For a folder, a dict, or a file of several recordings, a dict of them by id.
    """
    reduced = reduced_turns(turns)
    rows = map(json.loads, _native.stats(reduced, list((name or {}).items())))
    found = {row["id"]: Statistics(**row | {"talk": [Talk(**talk) for talk in row["talk"]]}) for row in rows}
    is_one = len(found) == 1 and not (is_many(reduced) if isinstance(reduced, str) else isinstance(turns, Mapping))
    return found.popitem()[1] if is_one else by_key(found, turns)
