"""Practice, split for early stopping, and Trial."""

import logging
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import typer

from spacy_causal.corpora.published import read_fincausal
from spacy_causal.corpora.splits import fingerprint
from spacy_causal.records import Passage
from spacy_causal.workflows.bundled.mixture import TRIAL, finance
from spacy_causal.workflows.fetch import DOWNLOADS
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.paper import TABLE_2

log = logging.getLogger("spacy_causal")


@dataclass(frozen=True)
class Corpus:
    """The passages of "train", "validation" and "trial", in one order for every stage."""

    texts: list[str]
    ids: list[str]
    labels: np.ndarray
    parts: np.ndarray

    @classmethod
    def read(cls) -> "Corpus":
        texts, ids, labels, parts = zip(*cache.read("passages", "split"), strict=True)
        return cls(list(texts), list(ids), np.array(labels), np.array(parts))

    @property
    def key(self) -> str:
        return cache.digest(self.texts, self.labels.tolist(), self.parts.tolist())

    def rows(self, part: str) -> np.ndarray:
        return np.flatnonzero(self.parts == part)


def split(
    limit: Annotated[int, typer.Option(min=0, help="Passages in each part; 0 for all.")] = 0,
) -> None:
    """Drop Trial's passages from Practice, and carve validation from the rest."""
    # The bundled model's own split, so that neither model has trained on validation.
    practice = finance(DOWNLOADS)
    parts = {
        "train": practice.train,
        "validation": practice.validation,
        "trial": read_fincausal(DOWNLOADS / TRIAL),
    }
    rows = []
    for part, passages in parts.items():
        kept = _slice(passages, limit, part == "trial") if limit else passages
        rows += [(" ".join(p.text.split()), p.id, bool(p.label), part) for p in kept]
        log.info("%s: %d passages, %d causal", part, len(kept), sum(p.label for p in kept))
    cache.write("passages", rows)


def _slice(passages: list[Passage], limit: int, with_examples: bool) -> list[Passage]:
    def order(passage: Passage) -> tuple[bool, int]:
        return not (with_examples and passage.id in TABLE_2), fingerprint(passage.text)

    return sorted(passages, key=order)[:limit]
