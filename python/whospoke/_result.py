"""Who spoke when in one recording."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._drawing import timeline
from ._errors import extra

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray
    from pyannote.core import Annotation


@dataclass(frozen=True)
class Turn:
    """One person speaks from `start` to `end`, in seconds."""

    start: float
    end: float
    speaker: str
    confidence: float | None = None
    """From 0 to 1, how sure the speaker is. Turns that were read from a file have none."""
    channel: int | None = None
    """Counted from 1, where channels are split."""

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, repr=False, kw_only=True)
class Diarization:
    """Who spoke when, and how sure the count is. It pickles, iterates over its turns, and draws in a notebook."""

    turns: list[Turn]
    """In order of their starts."""
    id: str
    """The recording's name in RTTM and JSON: its file's stem, with `_` for white space."""
    duration: float
    """In seconds. For turns that were read, it is the end of the last."""
    posterior: dict[int, float]
    """The probability of each count that is not negligible."""
    changes: list[float] = field(default_factory=list)
    """The seconds at which another person starts to speak."""
    names: dict[str, float] = field(default_factory=dict)
    """The probability of each name that `voices` gave."""
    telephone: bool = False
    """Whether the speech has only the telephone band."""
    warnings: list[str] = field(default_factory=list)
    """What was wrong but did not stop the work."""
    gaps: Sequence[tuple[float, float]] = ()
    """The stretches in which the file has no samples, as before sound that starts late."""
    _voices: dict[str, str] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        """The speakers, by first appearance."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    @property
    def speakers(self) -> int:
        """How many people spoke."""
        return len(self.labels)

    @property
    def embeddings(self) -> dict[str, NDArray[np.float32]]:
        """The embedding of each speaker who is heard alone, a vector of length 1. It is personal data."""
        voices = [(label, json.loads(self._voices[label])) for label in self.labels if label in self._voices]
        return {label: np.array(voice["embedding"], np.float32) for label, voice in voices}

    @property
    def embedding_model(self) -> str | None:
        """The name of the model that made the embeddings. Those of two models cannot be compared."""
        return next((json.loads(voice)["model"] for voice in self._voices.values()), None)

    def rename(self, names: Mapping[str, str]) -> Diarization:
        """With other labels, such as `{"S1": "Ann"}`. Speakers who get the same one are merged."""
        return result(_native.rename(fields(self), dict(names)), self.id)

    def to_text(self, format: str = "rttm", id: str | None = None) -> str:
        """A whole file in any format of the command, such as rttm, json, csv, textgrid, eaf, srt or reaper."""
        return _native.write(fields(self), format, id or self.id)

    def to_rttm(self, id: str | None = None) -> str:
        """NIST's `SPEAKER` lines."""
        return self.to_text("rttm", id)

    def to_dataframe(self) -> pandas.DataFrame:
        """A row for each turn, with `start`, `end`, `speaker`, `confidence` and any `channel`. It needs pandas."""
        types = {"start": "float64", "end": "float64", "speaker": "str", "confidence": "float64"}
        if any(turn.channel for turn in self.turns):
            types["channel"] = "Int64"
        rows = [[getattr(turn, column) for column in types] for turn in self.turns]
        table: pandas.DataFrame = extra("pandas").DataFrame(rows, columns=list(types))
        return table.astype(types)

    def to_annotation(self) -> Annotation:
        """The turns as pyannote's `Annotation`. It needs pyannote.core."""
        core = extra("pyannote.core")
        annotation = core.Annotation(uri=self.id)
        for track, turn in enumerate(self.turns):
            annotation[core.Segment(turn.start, turn.end), track] = turn.speaker
        return annotation

    def __iter__(self) -> Iterator[Turn]:
        return iter(self.turns)

    def __repr__(self) -> str:
        return f"<Diarization of {self.id!r}: {self.speakers} speakers, {len(self.turns)} turns, {self.duration:.1f} s>"

    def _repr_html_(self) -> str:
        return timeline(self)


def result(found: Mapping[str, Any], id: str) -> Diarization:
    """From the fields that the extension gives."""
    confidence = found["confidence"] or [None] * len(found["turns"])
    rated = zip(found["turns"], confidence, strict=True)
    turns = [Turn(start, end, who, sure, found["channels"].get(who)) for (start, end, who), sure in rated]
    same = {name: found[name] for name in ("duration", "posterior", "changes", "names", "telephone", "warnings")}
    return Diarization(turns=turns, id=id, _voices=found["voices"], gaps=tuple(found["gaps"]), **same)


def fields(found: Diarization) -> dict[str, Any]:
    """The reverse. A user may have edited the turns."""
    turns = sorted(found.turns, key=lambda turn: turn.start)
    confidence = [turn.confidence for turn in turns]
    return vars(found) | {
        "turns": [(turn.start, turn.end, turn.speaker) for turn in turns],
        "confidence": [] if None in confidence else confidence,
        "channels": {turn.speaker: turn.channel for turn in turns if turn.channel},
        "voices": found._voices,
        "gaps": found.gaps,
    }


def of_turns(turns: Iterable[Turn], id: str, duration: float = 0.0) -> Diarization:
    """For turns that were not found in audio, whose count is therefore certain."""
    turns = list(turns)
    count, duration = len({turn.speaker for turn in turns}), max([duration, *(turn.end for turn in turns)])
    return Diarization(turns=turns, id=id, duration=duration, posterior={count: 1.0})
