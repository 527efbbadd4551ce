"""Measures of cause, effect and signal spans. Tokens are split on spaces."""

import re
from collections.abc import Sequence
from itertools import permutations
from math import factorial

import numpy as np

from spacy_causal.records import Link, Offsets, Passage

Labelled = tuple[int, int, int]
"""A role, and the first and last token."""
_MOST_ASSIGNMENTS = factorial(6)


def span_scores(
    gold: Sequence[Passage], predicted: Sequence[Sequence[Link]], official: bool = True
) -> dict[str, float]:
    """precision, recall and f1 by FairEval, the metric of the Causal News Corpus 2023 task.

    Officially, a passage with n relations has only its first n predictions scored. Otherwise
    every prediction counts, those on passages that are not causal too.
    """
    total = np.zeros(4)
    for passage, links in zip(gold, predicted, strict=True):
        if passage.label and not passage.links:
            continue
        tokens = _tokens(passage.text)
        size = len(passage.links) if official else max(len(passage.links), len(links))
        wanted, given = (_padded(found, tokens, size) for found in (passage.links, links))
        pairs = [[_count(one, other) for other in given] for one in wanted]
        orders = (
            permutations(range(size)) if factorial(size) <= _MOST_ASSIGNMENTS else [range(size)]
        )
        counts = (sum((pairs[i][j] for i, j in enumerate(order)), np.zeros(4)) for order in orders)
        total += max(counts, key=lambda count: _fair(count)["f1"])
    return _fair(total)


def fincausal_spans(
    gold: Sequence[Passage], predicted: Sequence[Sequence[Link]]
) -> dict[str, float]:
    """FinCausal task 2: weighted f1 over tokens labelled cause, effect or neither, and exact_match.

    Gold relations are paired with predictions, those that agree most going first.
    """
    table = np.zeros((3, 3))
    exact = []
    for passage, links in zip(gold, predicted, strict=True):
        tokens = _tokens(passage.text)
        wanted = [_tags(link, tokens) for link in passage.links]
        given = [_tags(link, tokens) for link in links]
        given += [np.zeros(len(tokens), int)] * (len(wanted) - len(given))
        while wanted:
            agreement = np.array([[(one == other).sum() for other in given] for one in wanted])
            row, column = np.unravel_index(agreement.argmax(), agreement.shape)
            one, other = wanted.pop(row), given.pop(column)
            np.add.at(table, (one, other), 1)
            exact.append((one == other).all())
    support = table.sum(axis=1)
    f1 = 2 * table.diagonal() / np.maximum(support + table.sum(axis=0), 1)
    return {"f1": float(np.average(f1, weights=support)), "exact_match": float(np.mean(exact))}


def _tokens(text: str) -> list[Offsets]:
    return [match.span() for match in re.finditer(r"\S+", text)]


def _labelled(link: Link, tokens: list[Offsets]) -> list[Labelled]:
    spans = []
    for role, span in enumerate(link):
        inside = [i for i, (a, b) in enumerate(tokens) if span and a < span[1] and b > span[0]]
        if inside:
            spans.append((role, inside[0], inside[-1]))
    return spans


def _padded(links: Sequence[Link], tokens: list[Offsets], size: int) -> list[list[Labelled]]:
    return [_labelled(links[i], tokens) if i < len(links) else [] for i in range(size)]


def _tags(link: Link, tokens: list[Offsets]) -> np.ndarray:
    tags = np.zeros(len(tokens), int)
    for role, first, last in _labelled(link._replace(signal=None), tokens):
        tags[first : last + 1] = role + 1
    return tags


def _count(gold: list[Labelled], predicted: list[Labelled]) -> np.ndarray:
    """Hits, near misses, false positives and false negatives of one pair of relations."""
    # In order of precedence: the same bounds, then overlap; with the same role, then another.
    matches = sorted(
        (2 * (one[1:] != other[1:]) + (one[0] != other[0]), one, other)
        for one in gold
        for other in predicted
        if one[1] <= other[2] and other[1] <= one[2] and (one[0] == 2) == (other[0] == 2)
    )
    missed, extra = set(gold), set(predicted)
    hits = near = 0
    for rank, one, other in matches:
        if one in missed and other in extra:
            missed.remove(one)
            extra.remove(other)
            hits += rank == 0
            near += rank > 0
    return np.array([hits, near, len(extra), len(missed)], float)


def _fair(counts: np.ndarray) -> dict[str, float]:
    hits, near, extra, missed = counts.tolist()
    if not hits:
        return {"precision": 0.0, "recall": 0.0, "f1": 0.0}
    precision, recall = hits / (hits + extra + near / 2), hits / (hits + missed + near / 2)
    f1 = 2 * precision * recall / (precision + recall)
    return {"precision": precision, "recall": recall, "f1": f1}
