"""The models that are downloaded. The last one of each kind stays loaded."""

from __future__ import annotations

import functools
import os

from . import _native
from ._audio import File

_overlap = functools.lru_cache(maxsize=1)(lambda path, _: _native.OverlapModel(path))
_embedding = functools.lru_cache(maxsize=1)(lambda path, _: _native.EmbeddingModel(path))


def _version(path: File | None) -> tuple[str | None, int]:
    """A file that was replaced is loaded again."""
    return (None, 0) if path is None else (os.path.abspath(path), os.stat(path).st_mtime_ns)


def overlap(is_wanted: bool, path: File | None) -> _native.OverlapModel | None:
    return _overlap(*_version(path)) if is_wanted or path is not None else None


def embedding(is_wanted: bool, path: File | None) -> _native.EmbeddingModel | None:
    return _embedding(*_version(path)) if is_wanted or path is not None else None
