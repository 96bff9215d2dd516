"""Figures for a detector, from its scores on trials of both kinds."""

import numpy as np
from numpy.typing import NDArray


def equal_error(same: NDArray[np.float64], different: NDArray[np.float64]) -> tuple[float, float]:
    """The equal error rate, and the threshold that gives it."""
    thresholds = np.sort(np.concatenate([same, different]))
    misses = np.searchsorted(np.sort(same), thresholds) / len(same)
    false_alarms = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    best = np.abs(misses - false_alarms).argmin()
    return float(misses[best] + false_alarms[best]) / 2, float(thresholds[best])
