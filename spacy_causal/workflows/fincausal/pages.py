"""The Markdown pages of results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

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


def lead(interval: Sequence[float]) -> str:
    return "{:+.4f} to {:+.4f}".format(*interval)
