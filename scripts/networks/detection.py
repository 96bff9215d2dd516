"""Figures for a detector, from its scores on trials of both kinds."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize


def equal_error(same: NDArray[np.float64], different: NDArray[np.float64]) -> tuple[float, float]:
    """The equal error rate, and the threshold that gives it."""
    thresholds = np.sort(np.concatenate([same, different]))
    misses = np.searchsorted(np.sort(same), thresholds) / len(same)
    false_alarms = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    best = np.abs(misses - false_alarms).argmin()
    return float(misses[best] + false_alarms[best]) / 2, float(thresholds[best])


def calibration(same: NDArray[np.float64], different: NDArray[np.float64]) -> NDArray[np.float64]:
    """The slope and intercept of logistic regression at even odds. They are 1 and 0 for calibrated log ratios."""

    def loss(line: NDArray[np.float64]) -> float:
        return float(
            np.logaddexp(0, -np.polyval(line, same)).mean() + np.logaddexp(0, np.polyval(line, different)).mean()
        )

    return np.asarray(minimize(loss, [1.0, 0.0]).x)
