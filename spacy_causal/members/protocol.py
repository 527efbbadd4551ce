"""All that the component knows about a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from spacy.tokens import Span

from spacy_causal.records import Prediction


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    threads: int | None = None
    """None means the cores that this process may use."""


class Member(Protocol):
    @property
    def threshold(self) -> float | None:
        """The model's own, if it has one."""

    @property
    def gives_relations(self) -> bool: ...

    def predict(self, spans: Sequence[Span], cutoffs: np.ndarray) -> list[Prediction]:
        """Score spans that are not blank, each as it would be scored alone.

        A member that gives relations gives them wherever its probability reaches the span's
        cutoff, as offsets from the start of the span.
        """

    def to_disk(self, folder: Path) -> None:
        """Write a folder that opens as this member."""


def squeezed(span: Span) -> str:
    """The text as models read it: line breaks and runs of spaces count as one space."""
    return " ".join(span.text.split())
