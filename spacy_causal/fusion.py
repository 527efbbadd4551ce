"""The arithmetic of fusion: a weighted mean, and a threshold at which a tie is causal."""

from collections.abc import Sequence

import numpy as np

from spacy_causal.manifest import Calibration

DEFAULT_THRESHOLD = 0.5
# 0.6 * 0.7 + 0.4 * 0.2 is a tie, though in floating point it falls just short of 0.5.
DECIMALS = 12


def fuse(probabilities: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """The weighted mean over members, given one array of probabilities for each."""
    stacked = np.asarray(probabilities, dtype=np.float64)
    return np.average(stacked, axis=0, weights=weights).round(DECIMALS)


def needed(others: np.ndarray, share: float, threshold: np.ndarray) -> np.ndarray:
    """A lower bound on what the last member must say for the fusion to reach `threshold`.

    `others` is the fusion with that member at zero, and `share` is its part of the weight.
    """
    missing = threshold - others - 10.0 ** (2 - DECIMALS)
    return missing / share if share else np.where(missing <= 0, 0.0, np.inf)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits.astype(np.float64))


def calibrated(logits: np.ndarray, calibration: Calibration) -> np.ndarray:
    return sigmoid(logits * calibration.scale + calibration.shift)
