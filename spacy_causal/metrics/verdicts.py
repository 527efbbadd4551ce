"""Measures of sentence verdicts and their probabilities."""

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000
CALIBRATION_BINS = 10


def confusion(gold: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """True negatives, false positives, false negatives and true positives."""
    return np.bincount(_cells(gold, predicted), minlength=4)


def classification(gold: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """precision, recall and f1 of the causal class; weighted_f1, accuracy and mcc."""
    return {name: float(value) for name, value in _scores(confusion(gold, predicted)).items()}


def floors(gold: ArrayLike) -> dict[str, float]:
    """For each score, the better of calling everything causal and calling nothing causal."""
    always, never = (classification(gold, np.full(np.shape(gold), x)) for x in (True, False))
    return {name: max(always[name], never[name]) for name in always}


def intervals(gold: ArrayLike, predicted: ArrayLike) -> dict[str, tuple[float, float]]:
    """The 95% bootstrap interval of each score."""
    resampled = _scores(_resample(confusion(gold, predicted)))
    return {name: _middle(values) for name, values in resampled.items()}


def difference(
    gold: ArrayLike, first: ArrayLike, second: ArrayLike
) -> dict[str, tuple[float, float]]:
    """The 95% paired bootstrap interval of each score of `first` minus that of `second`."""
    counts = np.bincount(4 * _cells(gold, first) + _cells(gold, second), minlength=16)
    joint = _resample(counts).reshape(-1, 4, 4)
    one, other = _scores(joint.sum(axis=2)), _scores(joint.sum(axis=1))
    return {name: _middle(one[name] - other[name]) for name in one}


def auc(gold: ArrayLike, probabilities: ArrayLike) -> float:
    """The chance that a causal row outscores another row. A tie counts for half."""
    _, causal, other = _tally(gold, probabilities)
    return float(causal @ (other.cumsum() - other / 2) / (causal.sum() * other.sum()))


def best_threshold(gold: ArrayLike, probabilities: ArrayLike, score: str = "f1") -> float:
    """The threshold that maximises `score`: midway between two neighbouring probabilities.

    `gold` may hold probabilities too, which gives the threshold with the best expected counts.
    """
    values, causal, other = _tally(gold, probabilities)
    missed, rejected = causal.cumsum() - causal, other.cumsum() - other
    counts = np.stack([rejected, other.sum() - rejected, missed, causal.sum() - missed], axis=-1)
    best = int(_scores(counts)[score].argmax())
    below = values[max(best - 1, 0)]
    midway = (below + values[best]) / 2
    return float(midway if midway > below else values[best])


def reliability(gold: ArrayLike, probabilities: ArrayLike) -> list[dict[str, float]]:
    """For each tenth of the range that has rows: low, high, n, probability and causal share."""
    labels, values = np.asarray(gold, bool), np.asarray(probabilities, float)
    bins = np.minimum((values * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        {
            "low": index / CALIBRATION_BINS,
            "high": (index + 1) / CALIBRATION_BINS,
            "n": int((bins == index).sum()),
            "probability": float(values[bins == index].mean()),
            "causal": float(labels[bins == index].mean()),
        }
        for index in np.unique(bins).tolist()
    ]


def calibration_error(gold: ArrayLike, probabilities: ArrayLike) -> float:
    """The expected calibration error of the causal probability, over ten equal ranges."""
    bins = reliability(gold, probabilities)
    gaps = [abs(row["probability"] - row["causal"]) for row in bins]
    return float(np.average(gaps, weights=[row["n"] for row in bins]))


def _tally(gold: ArrayLike, probabilities: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct probabilities in rising order, and how many causal and other rows have each."""
    values, group = np.unique(np.asarray(probabilities, float), return_inverse=True)
    causal = np.bincount(group, np.asarray(gold, float))
    return values, causal, np.bincount(group) - causal


def _cells(gold: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    return 2 * np.asarray(gold, bool).astype(int) + np.asarray(predicted, bool)


def _scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    tn, fp, fn, tp = np.moveaxis(counts.astype(float), -1, 0)
    f1, other_f1 = _ratio(2 * tp, 2 * tp + fp + fn), _ratio(2 * tn, 2 * tn + fp + fn)
    total = tn + fp + fn + tp
    return {
        "precision": _ratio(tp, tp + fp),
        "recall": _ratio(tp, tp + fn),
        "f1": f1,
        "weighted_f1": _ratio(f1 * (tp + fn) + other_f1 * (tn + fp), total),
        "accuracy": _ratio(tp + tn, total),
        "mcc": _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, 1, bottom)


def _resample(counts: np.ndarray) -> np.ndarray:
    # Drawing rows with replacement is drawing their cells from a multinomial.
    return np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)


def _middle(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
