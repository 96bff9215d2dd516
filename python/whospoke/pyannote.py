"""In place of pyannote.audio's pipeline, for code that was written for version 3 or 4. It needs pyannote.core.

from whospoke.pyannote import Pipeline
"""

from __future__ import annotations

import inspect
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _audio
from ._diarize import diarize
from ._errors import extra, warn
from ._result import Diarization

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pyannote.core import Annotation, Segment
else:
    Annotation, Segment = extra("pyannote.core").Annotation, extra("pyannote.core").Segment

__all__ = ["DiarizeOutput", "Pipeline", "ProgressHook"]
KEYWORDS = inspect.signature(diarize).parameters.keys() - {"audio", "sample_rate", "progress"}
STEPS = 1000
# In the names of pyannote's models for other tasks.
OTHER_TASKS = re.compile("voice.activity|overlapped.speech|segmentation|embedding|separation|wespeaker|brouhaha", re.I)


class DiarizeOutput(Annotation):  # type: ignore[misc]
    """An `Annotation`, which version 3 returns, with the attributes of what version 4 returns."""

    speaker_embeddings: NDArray[np.float32] | None = None
    """A row for each speaker, in the order of `labels()`. That of someone who is never heard alone is zeros."""

    def __iter__(self) -> Iterator[tuple[Segment, str]]:
        """Each turn with its speaker, as from pyannote.core 6 on."""
        return ((span, speaker) for span, _, speaker in self.itertracks(yield_label=True))

    @property
    def speaker_diarization(self) -> Annotation:
        return self

    @property
    def exclusive_speaker_diarization(self) -> Annotation:
        """Without overlap: whoever began first keeps the floor."""
        exclusive, reached = Annotation(uri=self.uri), 0.0
        for span, track, speaker in self.itertracks(yield_label=True):
            if span.end > reached:
                exclusive[Segment(max(span.start, reached), span.end), track] = speaker
                reached = span.end
        return exclusive

    def serialize(self) -> dict[str, Any]:
        """Both sets of turns, ready for JSON."""
        both = {"diarization": self, "exclusive_diarization": self.exclusive_speaker_diarization}
        return {key: [row(span, who) for span, _, who in own.itertracks(yield_label=True)] for key, own in both.items()}


def row(span: Segment, speaker: str) -> dict[str, Any]:
    return {"start": round(span.start, 3), "end": round(span.end, 3), "speaker": speaker}


class ProgressHook:
    """Shows the share that is done on standard error, in place of pyannote's own hook of this name."""

    def __init__(self, transient: bool = False, hidden: bool = False) -> None:
        self.transient, self.hidden = transient, hidden

    def __enter__(self) -> ProgressHook:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("\r" + " " * 20 + "\r" if self.transient else "\n")

    def __call__(
        self,
        step_name: str,
        step_artifact: Any,
        file: Any = None,
        total: int | None = None,
        completed: int | None = None,
    ) -> None:
        self._show(f"\r{step_name} {completed / total if completed is not None and total else 1:4.0%}")

    def _show(self, text: str) -> None:
        if not self.hidden:
            print(text, end="", file=sys.stderr, flush=True)


class Device(str):
    """Reads as `torch.device("cpu")` does, and passes for "cpu"."""

    type, index = "cpu", None  # type: ignore[assignment]


class Pipeline:
    """Diarizes with whospoke's own model, on the CPU.

    Args:
        **options: Keywords of `whospoke.diarize` for every call, such as `accurate=True` or `voices`.
    """

    def __init__(self, **options: Any) -> None:
        self.options, self.device = options, Device("cpu")

    @classmethod
    def from_pretrained(cls, checkpoint: Any = None, *arguments: Any, **keywords: Any) -> Pipeline:
        """Keeps the keywords of `whospoke.diarize`. The model's name, a token and a cache are not needed.

        Raises:
            ValueError: The name is that of a model for another task.
        """
        name = os.path.basename(str(checkpoint or keywords.get("checkpoint_path") or ""))
        if OTHER_TASKS.search(name) and "diarization" not in name.lower():
            raise ValueError(f"{name} is no pipeline for speaker diarization; load it with pyannote.audio")
        return cls(**{key: value for key, value in keywords.items() if key in KEYWORDS})

    def to(self, device: Any) -> Pipeline:
        """Takes any device, and stays on the CPU."""
        return self

    def cuda(self, device: Any = None) -> Pipeline:
        """The same."""
        return self

    def instantiate(self, params: Mapping[str, Any]) -> Pipeline:
        """Warns that pyannote's thresholds have no meaning here."""
        if params:
            warn("pyannote's hyper-parameters are not used; give bounds on the count, or cluster_penalty")
        return self

    def __call__(
        self,
        file: Any,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        return_embeddings: bool = False,
        hook: Callable[..., object] | None = None,
        preload: bool = False,
        **unknown: Any,
    ) -> Any:
        """Gives a `DiarizeOutput`, whose speakers are `SPEAKER_00`, `SPEAKER_01`, … or known people.

        Args:
            file: A path, an open file, or a dict with `audio`, or with `waveform` and `sample_rate`. The dict may have
                a `uri`, and a `channel` counted from 0. A list of these gives `(file, output)` pairs.
            num_speakers: Exactly this many, whatever the bounds say.
            min_speakers: At least this many.
            max_speakers: At most this many.
            return_embeddings: Gives the pair of the output and its `speaker_embeddings`, as version 3 does.
            hook: Is called as `hook("diarization", None, file=file, total=1000, completed=n)`.
            preload: Has no effect.
            **unknown: Are ignored with a warning, as pyannote ignores them.
        """
        if unknown:
            warn(f"these keywords are not used: {', '.join(unknown)}")
        file = [described(own) for own in file] if isinstance(file, list) else described(file)
        if isinstance(file, list):
            return ((own, self(own, num_speakers, min_speakers, max_speakers, return_embeddings, hook)) for own in file)
        counts = {"num_speakers": num_speakers, "min_speakers": min_speakers, "max_speakers": max_speakers}
        found = self.diarized(file, counts | dict(file.get("pipeline_kwargs", {})), hook)
        output = converted(found, file["uri"])
        return (output, output.speaker_embeddings) if return_embeddings else output

    apply = __call__

    def diarized(
        self, file: Mapping[str, Any], counts: Mapping[str, Any], hook: Callable[..., object] | None
    ) -> Diarization:
        """As in pyannote, a count of 0 is none."""
        options = dict(self.options)
        exact, least, most = (counts[key] or None for key in ("num_speakers", "min_speakers", "max_speakers"))
        if exact or least or most:
            options |= {
                "speakers": exact,
                "min_speakers": None if exact else least,
                "max_speakers": None if exact else most,
            }
        if file.get("channel") is not None:
            options["channel"] = file["channel"] + 1
        if hook is not None:
            options["progress"] = lambda done: hook(
                "diarization", None, file=file, total=STEPS, completed=int(done * STEPS)
            )
        audio = file["waveform"] if "waveform" in file else file["audio"]
        return diarize(audio, file.get("sample_rate"), **options)


def described(file: Any) -> Mapping[str, Any]:
    file = file if isinstance(file, Mapping) else {"audio": file}
    if "waveform" not in file and "audio" not in file:
        raise ValueError("the dict has no audio; give it `audio`, or `waveform` and `sample_rate`")
    is_path = isinstance(file.get("audio"), str | os.PathLike)
    uri = "waveform" if "waveform" in file else _audio.name(file["audio"]) if is_path else "stream"
    return file if "uri" in file else {**file, "uri": uri}


def converted(found: Diarization, uri: str) -> DiarizeOutput:
    numbers = itertools.count()
    is_numbered = {label: label[:1] == "S" and label[1:].isdigit() for label in found.labels}
    found = found.rename({label: f"SPEAKER_{next(numbers):02}" for label in found.labels if is_numbered[label]})
    output, prints = DiarizeOutput(uri=uri).update(found.to_annotation()), found.embeddings
    unheard = np.zeros(max(map(len, prints.values()), default=0), np.float32)
    rows = [prints.get(label, unheard) for label in output.labels()]
    output.speaker_embeddings = np.array(rows, np.float32).reshape(len(rows), len(unheard))
    result: DiarizeOutput = output
    return result
