from collections.abc import Mapping, Sequence
from typing import Any, Final, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._audio import File, Reduced

__all__ = [
    "VERSION",
    "KnownVoices",
    "Listener",
    "OverlapModel",
    "Timeline",
    "command",
    "compare",
    "diarize",
    "label",
    "link",
    "read",
    "read_regions",
    "rename",
    "score",
    "write",
]

VERSION: Final[str]

@final
class OverlapModel:
    def __new__(cls, path: File | None) -> Self: ...

@final
class Timeline:
    def __new__(cls, turns: Sequence[tuple[float, float, str]]) -> Self: ...
    def turns(self) -> list[tuple[float, float, str]]: ...

@final
class KnownVoices:
    def __new__(cls, samples: File | Sequence[tuple[str, File]]) -> Self: ...
    def names(self) -> list[str]: ...

@final
class Listener:
    def __new__(
        cls, rate: int, delay: float, channels: int, voices: KnownVoices | None, bounds: Mapping[str, Any]
    ) -> Self: ...
    def push(self, samples: NDArray[np.float32]) -> list[tuple[float, float, str, float, int]]: ...
    def finish(self) -> list[tuple[float, float, str, float, int]]: ...

def command(arguments: Sequence[str]) -> int: ...
def diarize(inputs: Sequence[Reduced], keywords: Mapping[str, Any]) -> dict[str, Any]: ...
def rename(fields: Mapping[str, Any], names: dict[str, str]) -> dict[str, Any]: ...
def write(fields: Mapping[str, Any], extension: str, id: str) -> str: ...
def read(path: File, names_matter: bool) -> dict[str, Timeline]: ...
def read_regions(path: File, ids: Sequence[str]) -> dict[str, list[tuple[float, float]]]: ...
def score(
    pairs: Sequence[tuple[Timeline, Timeline, Timeline | None]], collar: float, skip_overlap: bool
) -> list[dict[str, Any]]: ...
def label(path: File | None, text: str, turns: Timeline, format: str | None) -> str: ...
def compare(a: Reduced, b: Reduced, channel: int | None) -> tuple[float, float]: ...
def link(results: dict[str, dict[str, Any]], known: KnownVoices | None) -> dict[str, Timeline]: ...
