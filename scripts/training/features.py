"""The log-mel filterbank and the network's input, as `src/frontend` makes them, in NumPy."""

import numpy as np
import scipy.fft
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE, FRAME, HOP, FFT, BANDS = 16000, 400, 160, 512, 64
LOW_HZ, HIGH_HZ = 60.0, 7600.0
STRIDE = 4  # frames in half a step of the network
LEVEL_STEPS, FLOOR_STEPS = 25, 64


def mel(hertz: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1127 * np.log1p(hertz / 700)


EDGES = np.linspace(mel(np.array(LOW_HZ)), mel(np.array(HIGH_HZ)), BANDS + 2)
CENTRES_HZ = 700 * np.expm1(EDGES[1:-1] / 1127)
_BINS = mel(np.arange(FFT // 2 + 1) * RATE / FFT)
_BANK = np.maximum(0, 1 - np.abs(_BINS[:, None] - EDGES[1:-1]) / (EDGES[1] - EDGES[0])).astype("f4")
_WINDOW = (np.hanning(FRAME) ** 0.85 * 32768).astype("f4")


def log_mel(samples: Floats) -> Floats:
    """[frames, BANDS] from 16 kHz samples in [-1, 1], by Kaldi's conventions."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::HOP]
    emphasised = np.concatenate([samples[:1], samples[1:] - np.float32(0.97) * samples[:-1]])
    shaped = np.lib.stride_tricks.sliding_window_view(emphasised, FRAME)[::HOP]
    # The window is 0 at a frame's first sample, so emphasis can run across frames.
    shaped = (shaped - np.float32(0.03) * frames.mean(1, keepdims=True)) * _WINDOW
    spectrum = scipy.fft.rfft(shaped, FFT)
    power = spectrum.real**2 + spectrum.imag**2
    result: Floats = np.log(np.maximum(power @ _BANK, np.finfo("f4").eps))
    return result


def log_energy(bands: Floats) -> Floats:
    """The log of each frame's total power."""
    result: Floats = np.log(np.exp(bands).sum(1))
    return result


def network_input(power: Floats) -> Floats:
    """[frames, BANDS, 2] for powers that fill whole steps: each band against the recent level, and against its own
    recent floor. Both look only back, and neither changes with the gain."""
    steps = len(power) // STRIDE
    totals = np.cumsum(power.reshape(steps, -1).sum(1), dtype="f8")
    recent = totals - np.r_[np.zeros(LEVEL_STEPS), totals][:steps]
    level = np.log(recent / (STRIDE * np.minimum(np.arange(steps) + 1, LEVEL_STEPS)) + 1e-30).astype("f4")
    bands = np.log(power).reshape(steps, STRIDE, BANDS)
    floor = bands.mean(1)
    floor[1:] = (floor[1:] + floor[:-1]) / 2
    for reach in 2 ** np.arange(FLOOR_STEPS.bit_length() - 1):
        floor[reach:] = np.minimum(floor[reach:], floor[:-reach])
    both = np.empty((*bands.shape, 2), "f4")
    both[..., 0] = (np.maximum(bands - level[:, None, None], -15) + 6) / 3
    both[..., 1] = np.clip(bands - floor[:, None], -2, 8) / 2.5 - 1
    return both.reshape(-1, BANDS, 2)
