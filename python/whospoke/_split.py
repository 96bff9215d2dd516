"""Clips of one speaker each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from . import _audio, _native
from ._audio import File
from ._errors import check_numbers
from ._request import Recordings, request


@dataclass(frozen=True)
class Clip:
    """A WAV file of one speaker. Times are in seconds."""

    path: Path
    id: str
    """Of the recording that it was cut from."""
    speaker: str
    start: float
    end: float
    """From the start of its first turn in that recording to the end of its last."""
    duration: float


def split(
    audio: Recordings,
    output: File,
    *,
    per_turn: bool = False,
    full_length: bool = False,
    clean: bool = False,
    min_length: float = 1.0,
    max_length: float = 20.0,
    manifest: Literal["nemo", "kaldi"] | None = None,
    **options: Any,
) -> list[Clip]:
    """Writes a WAV file for each speaker, and a CSV that lists them, as `whospoke split` does.

    Args:
        audio: One recording or many, as for `diarize`.
        output: The folder for the clips.
        per_turn: A clip for each turn, in place of one for each speaker.
        full_length: A track for each speaker that is as long as the recording, and silent outside their turns.
        clean: A mono clip for each stretch that is surely one person alone, cut at pauses.
        min_length: The least seconds of a clean clip.
        max_length: The most.
        manifest: Also lists all the clips, which are then mono, for this toolkit.
        **options: `force`, and the keywords of `diarize`. With `turns`, those are cut by.
    """
    if manifest not in (None, "nemo", "kaldi"):
        raise ValueError(f"manifest is {manifest!r}; give 'nemo' or 'kaldi'")
    lengths = {"min_length": min_length, "max_length": max_length}
    check_numbers(False, **lengths)
    clips = lengths | {
        "per_turn": per_turn,
        "full_length": full_length,
        "clean": clean,
        "kaldi": manifest and manifest == "kaldi",
    }
    return [Clip(*clip) for clip in _native.split(request(audio, **options), _audio.path(output), clips)]
