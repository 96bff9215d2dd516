"""Who is speaking, while they speak."""

from __future__ import annotations

import functools
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from . import _audio, _native
from ._audio import Channel
from ._errors import InputError
from ._request import common
from ._voices import Samples, Voices, known

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class LiveTurn:
    """A piece of a turn, in seconds from the start of the stream. It is never taken back."""

    start: float
    end: float
    speaker: str
    at: float
    """How much had been heard when it was decided."""
    channel: int = 1


class Listener:
    """Says who is speaking in a stream. The turns do not depend on the size of the pieces that are pushed.

    Args:
        sample_rate: In hertz.
        delay: The most seconds that may follow a moment of speech before its speaker is given, from 1 to 30.
        channels: How many the stream has. Without it, they lie along the shorter axis of the first piece.
        channel: Mixes them, gives each its own speakers, or takes the one with this number, counted from 1.

    The other keywords are those of `diarize`.
    """

    def __init__(
        self,
        sample_rate: int,
        delay: float = 2.0,
        *,
        channels: int | None = None,
        channel: Channel = "mix",
        voices: Voices | Samples | None = None,
        name: Mapping[str, str] | None = None,
        speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        cluster_penalty: float | None = None,
        overlap: Literal[False, "fast"] = False,
    ) -> None:
        if overlap not in (None, False, "fast"):
            raise ValueError(f"overlap is {overlap!r}, which needs the whole recording; give 'fast'")
        if channel == "split" and channels is None:
            raise ValueError("channel='split' needs their number; give it, such as channels=2")
        keywords = common(speakers, min_speakers, max_speakers, cluster_penalty, overlap, channel, known(voices), name)
        self._make = functools.partial(_native.Listener, _audio.hertz(sample_rate), delay, common=keywords)
        self._channels, self._lock = channels, threading.Lock()
        self._native = self._make(channels or keywords["channel"] or 1)

    def push(self, samples: ArrayLike | bytes | bytearray) -> list[LiveTurn]:
        """Takes any number of samples, and returns the turns that are newly decided.

        Samples are as for `diarize`. Bytes are 16-bit little-endian samples, with any channels interleaved.
        """
        if isinstance(samples, bytes | bytearray):
            if len(samples) % (2 * (self._channels or 1)):
                raise InputError(f"{len(samples)} bytes end within a sample; push two bytes for each channel")
            samples = np.frombuffer(samples, "<i2").reshape(-1, self._channels or 1)
        values = _audio.array(samples)
        if values.size == 0:
            return []
        rows = _audio.rows(values, self._channels)
        interleaved = rows.T.astype(np.float32).ravel() / np.float32(32768 if rows.dtype == np.int16 else 1)
        with self._lock:
            if self._channels is None:
                self._native, self._channels = self._make(len(rows)), len(rows)
            return [LiveTurn(*turn) for turn in self._native.push(interleaved)]

    def finish(self) -> list[LiveTurn]:
        """Ends the stream, and returns what was still to be decided."""
        with self._lock:
            self._channels = self._channels or 1
            return [LiveTurn(*turn) for turn in self._native.finish()]
