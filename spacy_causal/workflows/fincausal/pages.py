"""The Markdown pages of results."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from spacy_causal.metrics import difference

METRICS = Path("metrics/fincausal")
COLUMNS = {
    "weighted_f1": "Weighted F1",
    "f1": "Causal F1",
    "mcc": "MCC",
    "precision": "Causal precision",
    "recall": "Causal recall",
}


def cells(scores: Mapping[str, float]) -> list[str]:
    return [f"{scores[name]:.4f}" for name in COLUMNS]


def lead(gold: np.ndarray, first: np.ndarray, second: np.ndarray) -> str:
    """The 95% interval of how far `first` is ahead in weighted F1."""
    return "{:+.4f} to {:+.4f}".format(*difference(gold, first, second)["weighted_f1"])
