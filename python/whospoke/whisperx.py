"""In place of WhisperX's diarization. It needs pandas and pyannote.core.

from whospoke.whisperx import DiarizationPipeline
"""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._errors import extra
from ._label import label
from ._result import Turn, fields
from .pyannote import Pipeline, converted, described

__all__ = ["DiarizationPipeline", "assign_word_speakers"]
# That of `whisperx.load_audio`.
SAMPLE_RATE = 16_000


class DiarizationPipeline:
    """Gives the table that `whisperx.assign_word_speakers` takes.

    A model's name, a token and a device are not needed. Keywords of `whospoke.diarize` hold for every call.
    """

    def __init__(self, model_name: str | None = None, *arguments: Any, **keywords: Any) -> None:
        self.model = Pipeline.from_pretrained(model_name, **keywords)

    def __call__(
        self,
        audio: Any,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        return_embeddings: bool = False,
        progress_callback: Callable[[float], object] | None = None,
    ) -> Any:
        """Gives a `DataFrame` with the columns `segment`, `label`, `speaker`, `start` and `end`.

        Args:
            audio: A path, or samples at 16 kHz.
            num_speakers: Exactly this many.
            min_speakers: At least this many.
            max_speakers: At most this many.
            return_embeddings: Gives the pair of the table and a dict of each speaker's embedding.
            progress_callback: Is called with the percentage that is done.
        """

        def hook(*_: object, file: object, total: int, completed: int) -> None:
            if progress_callback is not None:
                progress_callback(100 * completed / total)

        counts = {"num_speakers": num_speakers, "min_speakers": min_speakers, "max_speakers": max_speakers}
        found = self.model.diarized(described({"audio": audio, "sample_rate": SAMPLE_RATE}), counts, hook)
        # WhisperX times its words by counting samples.
        turns = [Turn(*turn) for turn in _native.without_gaps(fields(found))]
        output = converted(dataclasses.replace(found, turns=turns), found.id)
        rows = [(span, track, who, span.start, span.end) for span, track, who in output.itertracks(yield_label=True)]
        table = extra("pandas").DataFrame(rows, columns=["segment", "label", "speaker", "start", "end"])
        prints = dict(zip(output.labels(), np.asarray(output.speaker_embeddings).tolist(), strict=True))
        return (table, prints) if return_embeddings else table


def assign_word_speakers(
    diarize_df: Any,
    transcript_result: Any,
    speaker_embeddings: dict[str, list[float]] | None = None,
    fill_nearest: bool = False,
) -> Any:
    """Puts a `speaker` on each segment and word of the result, in place, by the rule of `whospoke.label`.

    Every word gets one, whatever `fill_nearest` says.
    """
    segments = transcript_result.get("segments", [])
    if segments and diarize_df is not None and len(diarize_df):
        turns = list(zip(diarize_df["start"], diarize_df["end"], diarize_df["speaker"], strict=True))
        parts = label([segment | {"place": place} for place, segment in enumerate(segments)], turns, smooth=True)
        shares = [Counter[str]() for _ in segments]
        for part in parts:
            shares[part["place"]][part["speaker"]] += len(part.get("words") or [None])
        for segment, share in zip(segments, shares, strict=True):
            segment["speaker"] = share.most_common(1)[0][0]
        given, labelled = ([word for own in both for word in own.get("words") or []] for both in (segments, parts))
        for word, own in zip(given, labelled, strict=True):
            word["speaker"] = own["speaker"]
    if speaker_embeddings is not None:
        transcript_result["speaker_embeddings"] = speaker_embeddings
    return transcript_result
