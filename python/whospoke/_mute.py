"""A recording with some speakers silenced."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from . import _audio, _native
from ._audio import Audio, File
from ._request import request
from ._result import Turn


@dataclass(frozen=True)
class Muted:
    """What came of muting. Times are in seconds."""

    spans: list[tuple[float, float]]
    """Where nothing of the recording is left."""
    doubts: list[Turn]
    """Others' turns that may be a muted person's, and should be checked by ear. The least sure come first."""


def mute(audio: Audio, output: File, speaker: str | Iterable[str], *, bleep: bool = False, **options: Any) -> Muted:
    """Writes the recording as a WAV file without these speakers, as `whospoke mute` does.

    Args:
        audio: One recording, as for `diarize`.
        output: The file to write.
        speaker: A label or a name, or several.
        bleep: Puts a tone in the place of silence.
        **options: `force`, and the keywords of `diarize`. With `turns`, those say who spoke when.
    """
    speakers = [speaker] if isinstance(speaker, str) else list(speaker)
    spans, doubts = _native.mute(request(audio, **options), _audio.path(output), speakers, bleep)
    return Muted(spans, [Turn(start, end, who, confidence=sure) for start, end, who, sure in doubts])
