from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Final, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._audio import File, Reduced
from ._turns import Track

__all__ = [
    "VERSION",
    "EmbeddingModel",
    "KnownVoices",
    "Listener",
    "OverlapModel",
    "as_id",
    "command",
    "compare",
    "diarize",
    "label",
    "link",
    "link_into",
    "read",
    "rename",
    "report",
    "score",
    "split",
    "stats",
    "without_gaps",
    "write",
]

VERSION: Final[str]
_Fields: TypeAlias = Mapping[str, Any]
_Turns: TypeAlias = str | Mapping[str, str | list[Track]]
_Words: TypeAlias = tuple[str | None, str]

@final
class OverlapModel:
    def __new__(cls, path: File | None) -> Self: ...

@final
class EmbeddingModel:
    def __new__(cls, path: File | None) -> Self: ...
    @property
    def name(self) -> str: ...

@final
class KnownVoices:
    def __new__(cls, samples: File | Sequence[tuple[str, File]], model: EmbeddingModel | None) -> Self: ...
    def names(self) -> list[str]: ...

@final
class Listener:
    def __new__(cls, rate: int, delay: float, channels: int, common: Mapping[str, Any]) -> Self: ...
    def push(self, samples: NDArray[np.float32]) -> list[tuple[float, float, str, float, int]]: ...
    def finish(self) -> list[tuple[float, float, str, float, int]]: ...

def command(arguments: Sequence[str]) -> int: ...
def diarize(request: _Fields) -> list[tuple[str, dict[str, Any]]]: ...
def link(request: _Fields, earlier: Mapping[str, _Fields]) -> dict[str, dict[str, Any]]: ...
def link_into(request: _Fields, output: str) -> dict[str, list[Track]]: ...
def split(request: _Fields, output: str, clips: _Fields) -> list[tuple[Path, str, str, float, float, float]]: ...
def label(request: _Fields, words: _Words, format: str | None, output: File | None) -> str: ...
def report(request: _Fields, output: str, reference: _Turns | None, words: _Words | None) -> None: ...
def rename(fields: _Fields, names: dict[str, str]) -> dict[str, Any]: ...
def without_gaps(fields: _Fields) -> list[Track]: ...
def write(fields: _Fields, extension: str, id: str) -> str: ...
def as_id(name: str) -> str: ...
def read(turns: _Turns) -> dict[str, list[Track]]: ...
def stats(turns: _Turns, name: Sequence[tuple[str, str]]) -> list[str]: ...
def score(
    sides: tuple[_Turns, _Turns], collar: float, skip_overlap: bool, uem: Any
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]: ...
def compare(a: Reduced, b: Reduced, channel: int | None, model: EmbeddingModel | None) -> tuple[float, float]: ...
