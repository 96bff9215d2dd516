"""The many forms of audio, reduced to three: a path, a file's bytes, and an array with its rate."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from ._errors import InputError, check_numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

File: TypeAlias = "str | os.PathLike[str]"
Audio: TypeAlias = "File | bytes | bytearray | memoryview | IO[bytes] | ArrayLike"
Reduced: TypeAlias = "str | bytes | tuple[NDArray[Any], int]"
Channel: TypeAlias = Literal["mix", "split"] | int
MOST_CHANNELS = 64


def reduced(audio: Any, sample_rate: float | None) -> Reduced:
    """A file states its own rate, so `sample_rate` plays no part there."""
    if isinstance(audio, str | os.PathLike):
        if os.path.isdir(audio):
            raise IsADirectoryError(errno.EISDIR, "this is a folder; name an audio file", os.fspath(audio))
        return path(audio)
    if hasattr(audio, "read"):
        if not isinstance(audio.read(0), bytes):
            raise TypeError('the file is open as text; open it with mode "rb"')
        audio = audio.read()
    if isinstance(audio, bytes | bytearray | memoryview):
        return bytes(audio)
    return rows(array(audio)), hertz(sample_rate)


def path(file: File) -> str:
    """To the library, `-` would be a standard stream."""
    return os.fsdecode(file) if os.fsdecode(file) != "-" else os.path.join(os.curdir, "-")


def hertz(sample_rate: float | None) -> int:
    if sample_rate is None:
        raise ValueError("samples need their rate; give it in hertz, such as sample_rate=16000")
    if not float(sample_rate).is_integer():
        raise ValueError(f"sample_rate is {sample_rate}; give a whole number of hertz")
    return int(sample_rate)


def array(samples: Any) -> NDArray[Any]:
    """As float32, float64 or int16. It is copied only if it has another type."""
    # A tensor may have a gradient, be on another device, or be of a type that NumPy lacks.
    if hasattr(samples, "detach"):
        samples = samples.detach().cpu()
        samples = samples.float() if "bfloat" in str(samples.dtype) else samples
    values = np.asarray(samples)
    if values.ndim == 0 or values.dtype.kind not in "fiuc":
        raise TypeError(f"this {type(samples).__name__} is no audio; give a path, bytes, a file or an array of samples")
    if values.ndim > 2:
        values = values.squeeze()
    if values.ndim > 2:
        raise InputError(f"the samples have the shape {values.shape}; give one recording, with time and channels")
    match values.dtype.kind, values.dtype.itemsize:
        case "f", size:
            return np.require(values, np.float32 if size <= 4 else np.float64, "A")
        case "i", 2:
            return np.require(values, np.int16, "A")
    raise TypeError(f"the samples are {values.dtype}, whose full scale is unknown; give int16, or floats from -1 to 1")


def rows(samples: NDArray[Any], channels: int | None = None) -> NDArray[Any]:
    """With a row for each channel. Unless their number is known, they lie along the shorter axis."""
    samples = np.atleast_2d(samples)
    count = channels or min(samples.shape) or max(samples.shape)
    if count not in samples.shape or count > MOST_CHANNELS:
        wanted = channels or f"up to {MOST_CHANNELS}"
        raise InputError(f"the samples have the shape {samples.shape}; give one axis of time, and {wanted} channels")
    return samples.T if samples.shape[1] == count else samples


def name(audio: object) -> str:
    """The id of a recording: its file's stem."""
    path = audio if isinstance(audio, str | os.PathLike) else getattr(audio, "name", None)
    if not isinstance(path, str | os.PathLike):
        return "recording"
    return Path(os.fsencode(path).decode(errors="replace")).stem


def channel_number(channel: Channel, words: tuple[str, ...] = ("mix", "split")) -> int | None:
    if isinstance(channel, str) and channel not in words:
        raise ValueError(f"channel is {channel!r}; give {', '.join(map(repr, words))} or a number, counted from 1")
    number = None if isinstance(channel, str) else channel
    check_numbers(True, channel=number)
    return number
