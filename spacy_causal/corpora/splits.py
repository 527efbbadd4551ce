"""Keeping test text out of training, and carving validation from what is left."""

import hashlib
import re
from collections.abc import Iterable

from spacy_causal.records import Passage


def fingerprint(text: str) -> int:
    """A 64-bit hash that ignores case, spaces and punctuation."""
    letters = re.sub(r"[\W_]+", "", text.casefold())
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=8).digest())


def without_leaks(train: Iterable[Passage], test: Iterable[Passage]) -> list[Passage]:
    held_out = {fingerprint(passage.text) for passage in test}
    return [passage for passage in train if fingerprint(passage.text) not in held_out]


def carve(passages: Iterable[Passage], percent: int) -> tuple[list[Passage], list[Passage]]:
    """Split into training and validation by hash, so that duplicates stay on one side."""
    train: list[Passage] = []
    validation: list[Passage] = []
    for passage in passages:
        (validation if fingerprint(passage.text) % 100 < percent else train).append(passage)
    return train, validation
