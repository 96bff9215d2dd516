"""DER and JER."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._audio import File
from ._errors import InputError, warn
from ._turns import Regions, Turns, timeline, timelines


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

    One recording on each side is a pair. More are paired by their ids, and pooled.

    Args:
        reference: The true turns: a file, a folder, a result, `(start, end, speaker)` tuples, an `Annotation`, a
            `DataFrame`, or a dict of those by id.
        hypothesis: The turns to score, in the same way.
        collar: The seconds left out on each side of every reference boundary. pyannote.metrics takes twice this.
        skip_overlap: Leaves out the time where reference turns overlap.
        uem: The regions to score: a UEM file, `(start, end)` tuples, or a dict of those by id. The default is from the
            first reference turn to the last.
    """
    truth, found = timelines(reference), timelines(hypothesis)
    if not any(own.turns() for own in truth.values()):
        raise InputError("the reference has no turns, so there is nothing to score; check it")
    if len(truth) == len(found) == 1:
        found = dict(zip(truth, found.values(), strict=True))
    regions = scored(uem, list(truth))
    for id in truth:
        if id not in found:
            warn(f"the hypothesis lacks {id}, so all its speech counts as missed")
        if uem is not None and id not in regions:
            warn(f"the UEM lacks {id}, so it is scored from its first reference turn to its last")
    for id in sorted(found.keys() - truth.keys()):
        warn(f"{id} has no reference, and is not scored")
    pairs = [(own, found.get(id, timeline([])), regions.get(id)) for id, own in truth.items()]
    total, *each = _native.score(pairs, collar, skip_overlap)
    return Score(**total, recordings={id: Score(**own) for id, own in zip(truth, each, strict=True)})


def scored(uem: Any, ids: list[str]) -> dict[str, _native.Timeline]:
    if isinstance(uem, str | os.PathLike):
        os.stat(uem)
        uem = _native.read_regions(uem, ids)
    if isinstance(uem, Mapping):
        return {id: timeline(own) for id, own in uem.items()}
    return {} if uem is None else dict.fromkeys(ids, timeline(tuple(region) for region in uem))
