"""Shuffled batches of similar length, so that little of a batch is padding."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def similar_lengths(
    items: Sequence[T], length: Callable[[T], int], size: int, rng: random.Random
) -> list[list[T]]:
    # The jitter gives an item different neighbours in each epoch.
    ordered = sorted(items, key=lambda item: length(item) * rng.uniform(0.95, 1.05))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


def make_batcher(size: int, seed: int) -> Callable[[Iterable[Any]], list[list[Any]]]:
    """The `spacy-causal.batch_by_length.v1` batcher of `spacy train`."""
    rng = random.Random(seed)
    return lambda examples: similar_lengths(list(examples), len, size, rng)
