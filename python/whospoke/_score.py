"""DER and JER."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._audio import File, path
from ._request import by_key
from ._turns import Regions, Turns, reduced_turns, tracks


@dataclass(frozen=True, kw_only=True)
class Score:
    """How a hypothesis differs from its reference. A rate is a fraction, or None where no speech is scored."""

    der: float | None
    """The diarization error rate, which is the sum of the next three."""
    miss: float | None
    false_alarm: float | None
    confusion: float | None
    jer: float | None
    """The Jaccard error rate."""
    change_precision: float | None
    change_recall: float | None
    speech: float
    """The scored seconds of the reference."""
    reference_speakers: int
    hypothesis_speakers: int
    recordings: dict[str, Score] = field(default_factory=dict, repr=False)
    """The score of each recording that this one pools."""


def score(
    reference: Turns | Mapping[str, Turns],
    hypothesis: Turns | Mapping[str, Turns],
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    uem: File | Regions | Mapping[str, Regions] | None = None,
) -> Score:
    """Scores turns against a reference, as NIST's md-eval does.

    Recordings are paired by their ids, and pooled. One on each side is a pair, unless both are files that give ids.

    Args:
        reference: The true turns: a file, a folder, a result, `(start, end, speaker)` tuples, an `Annotation`, a
            `DataFrame`, or a dict of those by id.
        hypothesis: The turns to score, in the same way.
        collar: The seconds left out on each side of every reference boundary. pyannote.metrics takes twice this.
        skip_overlap: Leaves out the time where reference turns overlap.
        uem: The regions to score: a UEM file, `(start, end)` tuples, or a dict of those by id. The default is from the
            first reference turn to the last.
    """
    sides = reduced_turns(reference), reduced_turns(hypothesis)
    total, each = _native.score(sides, collar, skip_overlap, None if uem is None else regions(uem))
    return Score(**total, recordings=by_key({id: Score(**own) for id, own in each.items()}, reference))


def regions(uem: Any) -> Any:
    if isinstance(uem, str | os.PathLike):
        return path(uem)
    if isinstance(uem, Mapping):
        return {id: regions(own) for id, own in uem.items()}
    return tracks(tuple(region) for region in uem)
