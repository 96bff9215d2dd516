"""The same people across recordings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _audio, _native
from ._audio import Audio, File
from ._request import by_key, inputs, request
from ._result import Diarization, Turn, fields, of_turns, result


def link(
    recordings: File | Iterable[Audio | Diarization] | Mapping[str, Audio | Diarization],
    output: File | None = None,
    **options: Any,
) -> dict[str, Diarization]:
    """Gives each person one label across recordings, and returns each recording's turns by its id.

    A name that a result already has spreads to that person's other recordings.

    Args:
        recordings: A folder, or audio and results of `diarize`. A list takes the ids from the files' names, and a dict
            gives them.
        output: A folder that gets what `whospoke link` writes, so that a recording is analysed only once.
        **options: `force`, and the keywords of `diarize`. Those of `voices` and `name` hold for the linked labels.
    """
    listed: Any = [recordings] if isinstance(recordings, str | os.PathLike) else recordings
    keyed = list(listed.items() if isinstance(listed, Mapping) else ((None, own) for own in listed))
    results = [(key or own.id, fields(own)) for key, own in keyed if isinstance(own, Diarization)]
    audio = [(key, own) for key, own in keyed if not isinstance(own, Diarization)]
    if len(dict(results)) < len(results):
        raise ValueError("two recordings have one id; give a dict from ids to recordings")
    rest = dict(audio) if isinstance(listed, Mapping) else iter([own for _, own in audio])
    batch = request({}, **options) | inputs(rest, options.get("sample_rate"))
    if output is None:
        linked = by_key(_native.link(batch, dict(results)), recordings)
        return {id: result(own, id) for id, own in linked.items()}
    if results:
        raise TypeError("`output` keeps samples of the audio, which a result lacks; give the audio, and it as `turns`")
    stored = by_key(_native.link_into(batch, _audio.path(output)), recordings)
    return {id: of_turns((Turn(*turn) for turn in own), id) for id, own in stored.items()}
