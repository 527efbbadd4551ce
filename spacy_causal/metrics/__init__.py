"""Every measure that the project reports."""

from spacy_causal.metrics.spans import fincausal_spans, span_scores
from spacy_causal.metrics.verdicts import (
    auc,
    best_threshold,
    calibration_error,
    classification,
    confusion,
    difference,
    floors,
    intervals,
    reliability,
)

__all__ = [
    "auc",
    "best_threshold",
    "calibration_error",
    "classification",
    "confusion",
    "difference",
    "fincausal_spans",
    "floors",
    "intervals",
    "reliability",
    "span_scores",
]
