"""Known people, and whether two recordings are of one person."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _native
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
        self._samples: str | dict[str, list[str]]
        if isinstance(samples, Mapping):
            listed = {name: [own] if isinstance(own, str | os.PathLike) else own for name, own in samples.items()}
            self._samples = {name: [os.path.abspath(path) for path in own] for name, own in listed.items()}
            self._known = _native.KnownVoices([(name, path) for name, own in self._samples.items() for path in own])
        else:
            self._samples, self._known = os.path.abspath(samples), _native.KnownVoices(samples)
        if not self.names:
            raise InputError("none of the samples can be used; give 10 s or more of each person alone")

    @property
    def names(self) -> list[str]:
        """Those who have a sample that could be used."""
        return self._known.names()

    def __reduce__(self) -> tuple[type[Voices], tuple[Samples]]:
        return Voices, (self._samples,)

    def __repr__(self) -> str:
        return f"<Voices of {', '.join(self.names)}>"


def known(voices: Voices | Samples | None) -> _native.KnownVoices | None:
    return None if voices is None else (voices if isinstance(voices, Voices) else Voices(voices))._known


@dataclass(frozen=True)
class Comparison:
    """One person or two?"""

    log_ratio: float
    """The log likelihood ratio of one person to two, in nats."""
    probability: float
    """The probability of one person, if one and two were equally likely beforehand."""


def compare(a: Audio, b: Audio, sample_rate: int | None = None, *, channel: Literal["mix"] | int = "mix") -> Comparison:
    """Says whether two recordings, each of one person, are of the same one. It is not for authentication.

    Args:
        a: Audio in any form that `diarize` takes, with 1.5 s of speech or more.
        b: The same.
        sample_rate: In hertz, for arrays.
        channel: The mean of the channels, or the one with this number, counted from 1.
    """
    number = channel_number(channel, ("mix",))
    return Comparison(*_native.compare(reduced(a, sample_rate), reduced(b, sample_rate), number))
