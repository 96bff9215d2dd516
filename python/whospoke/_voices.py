"""Known people, and whether two recordings are of one person."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _models, _native
from ._audio import Audio, File, channel_number, reduced
from ._errors import InputError

Samples: TypeAlias = "File | Mapping[str, File | Iterable[File]]"


class Voices:
    """People who get their names. Make it once for many calls, since it analyses their samples.

    A pickle holds only the samples' paths.

    Args:
        samples: A folder in which `Ann.flac` or the files in `Ann/` are Ann, or a dict from names to files.
    """

    def __init__(self, samples: Samples) -> None:
        self._samples, self._known = located(samples), dict[str | None, _native.KnownVoices]()
        self._by(None)

    def _by(self, model: _native.EmbeddingModel | None) -> _native.KnownVoices:
        """Each model analyses the samples once."""
        if (name := model.name if model else None) not in self._known:
            self._known[name] = analysed(self._samples, model)
        return self._known[name]

    @property
    def names(self) -> list[str]:
        """Those who have a sample that could be used."""
        return self._by(None).names()

    def __reduce__(self) -> tuple[type[Voices], tuple[Samples]]:
        return Voices, (self._samples,)

    def __repr__(self) -> str:
        return f"<Voices of {', '.join(self.names)}>"


def located(samples: Samples) -> str | dict[str, list[str]]:
    if not isinstance(samples, Mapping):
        return os.path.abspath(samples)
    listed = {name: [own] if isinstance(own, str | os.PathLike) else own for name, own in samples.items()}
    return {name: [os.path.abspath(path) for path in own] for name, own in listed.items()}


def analysed(samples: str | dict[str, list[str]], model: _native.EmbeddingModel | None) -> _native.KnownVoices:
    listed = samples if isinstance(samples, str) else [(name, path) for name, own in samples.items() for path in own]
    people = _native.KnownVoices(listed, model)
    if not people.names():
        raise InputError("none of the samples can be used; give 10 s or more of each person alone")
    return people


def known(voices: Voices | Samples | None, model: _native.EmbeddingModel | None = None) -> _native.KnownVoices | None:
    if isinstance(voices, Voices):
        return voices._by(model)
    return None if voices is None else analysed(located(voices), model)


@dataclass(frozen=True)
class Comparison:
    """One person or two?"""

    log_ratio: float
    """The log likelihood ratio of one person to two, in nats."""
    probability: float
    """The probability of one person, if one and two were equally likely beforehand."""


def compare(
    a: Audio,
    b: Audio,
    sample_rate: int | None = None,
    *,
    channel: Literal["mix"] | int = "mix",
    accurate: bool = False,
    embedding_model: File | None = None,
) -> Comparison:
    """Says whether two recordings, each of one person, are of the same one. It is not for authentication.

    Args:
        a: Audio in any form that `diarize` takes, with 1.5 s of speech or more.
        b: The same.
        sample_rate: In hertz, for arrays.
        channel: The mean of the channels, or the one with this number, counted from 1.
        accurate: Compares them with a pretrained model, which is downloaded once.
        embedding_model: Such a model's ONNX file, in place of the download.
    """
    model = _models.embedding(accurate, embedding_model)
    number = channel_number(channel, ("mix",))
    return Comparison(*_native.compare(reduced(a, sample_rate), reduced(b, sample_rate), number, model))
