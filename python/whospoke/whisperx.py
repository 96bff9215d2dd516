"""In place of WhisperX's diarization. It needs pandas and pyannote.core.

from whospoke.whisperx import DiarizationPipeline
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._errors import extra
from .pyannote import Pipeline

__all__ = ["DiarizationPipeline"]
# That of `whisperx.load_audio`.
SAMPLE_RATE = 16_000


class DiarizationPipeline:
    """Gives the table that `whisperx.assign_word_speakers` takes.

    A model's name, a token and a device are not needed. Keywords of `whospoke.diarize` hold for every call.
    """

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.model = Pipeline.from_pretrained(**keywords)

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

        file = {"audio": audio, "sample_rate": SAMPLE_RATE}
        output = self.model(file, num_speakers, min_speakers, max_speakers, hook=hook)
        rows = [(span, track, who, span.start, span.end) for span, track, who in output.itertracks(yield_label=True)]
        table = extra("pandas").DataFrame(rows, columns=["segment", "label", "speaker", "start", "end"])
        prints = dict(zip(output.labels(), np.asarray(output.speaker_embeddings).tolist(), strict=True))
        return (table, prints) if return_embeddings else table
