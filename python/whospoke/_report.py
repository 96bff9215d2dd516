"""A page to listen to a result and correct it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import _audio, _native
from ._audio import File
from ._label import words
from ._request import Recordings, request
from ._turns import Turns, reduced_turns


def report(
    audio: Recordings,
    output: File,
    *,
    ref: Turns | None = None,
    transcript: File | Iterable[Any] | None = None,
    **options: Any,
) -> Path:
    """Writes the HTML page of `whospoke report`, and returns its path.

    Args:
        audio: One recording, in any form that `diarize` takes.
        output: The page to write.
        ref: True turns, which are shown with the errors against them.
        transcript: Words to show, in any form that `label` takes.
        **options: `force`, and the keywords of `diarize`. With `turns`, those are shown.
    """
    reference, text = None if ref is None else reduced_turns(ref), None if transcript is None else words(transcript)
    _native.report(request(audio, **options), _audio.path(output), reference, text)
    return Path(output)
