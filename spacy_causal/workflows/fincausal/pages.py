"""The Markdown pages of results."""

import logging
from collections.abc import Iterable, Mapping, Sequence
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

log = logging.getLogger("spacy_causal")


def cells(scores: Mapping[str, float]) -> list[str]:
    return [f"{scores[name]:.4f}" for name in COLUMNS]


def lead(gold: np.ndarray, first: np.ndarray, second: np.ndarray) -> str:
    """The 95% interval of how far `first` is ahead in weighted F1."""
    return "{:+.4f} to {:+.4f}".format(*difference(gold, first, second)["weighted_f1"])


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def publish(name: str, *paragraphs: str) -> None:
    page = "\n\n".join(paragraphs)
    METRICS.mkdir(parents=True, exist_ok=True)
    (METRICS / name).write_text(page + "\n", encoding="utf-8")
    print(page)
    log.info("Wrote %s", METRICS / name)
