"""Rewrites of a passage that keep its links in place."""

import random
import re
from collections.abc import Sequence

from spacy_causal.records import Link, Offsets, Passage

_NATURAL_SPACING = [
    (re.compile(r"`` ?| ?''"), '"'),
    (re.compile(r" (?=[,.;:!?%)”’]|n't\b|'(?:s|re|ve|d|ll|m)\b)|(?<=[(“‘]) |(?<=s) (?=' )"), ""),
    (re.compile(r"(?<=\d) - (?=\w)"), "-"),
]
_WHITESPACE = re.compile(r"\s{2,}|[^\S ]")
_EDGES = re.compile(r"^\s+|\s+$")
_FULL_STOP = re.compile(r" ?\.$")


def substitute(passage: Passage, pattern: re.Pattern[str], replacement: str) -> Passage:
    matches = [match.span() for match in pattern.finditer(passage.text)]

    def move(offset: int) -> int:
        return offset + sum(
            len(replacement) - (min(end, offset) - start)
            for start, end in matches
            if start < offset
        )

    def moved(span: Offsets) -> Offsets:
        return move(span[0]), move(span[1])

    links = tuple(
        Link(moved(cause), moved(effect), signal and moved(signal))
        for cause, effect, signal in passage.links
    )
    return passage._replace(text=pattern.sub(replacement, passage.text), links=links)


def squeeze(passage: Passage) -> Passage:
    """Single spaces, as the members see text."""
    return substitute(substitute(passage, _EDGES, ""), _WHITESPACE, " ")


def vary(passage: Passage, rng: random.Random) -> Passage:
    """Often undo the Causal News Corpus's spaces before punctuation; at times drop the stop."""
    if passage.text.endswith(" .") and rng.random() < 0.5:
        for pattern, replacement in _NATURAL_SPACING:
            passage = substitute(passage, pattern, replacement)
    if rng.random() < 0.08:
        passage = substitute(passage, _FULL_STOP, "")
    return passage


def run_ons(passages: Sequence[Passage], count: int, rng: random.Random) -> list[Passage]:
    """Sentences behind up to 80 words that make no claim, as in one window of a very long one."""
    plain = [passage.text.rstrip(".").split() for passage in passages if not passage.label]
    made = []
    for passage in rng.sample(passages, min(count, len(passages))):
        clauses = rng.choices(rng.sample(plain, min(rng.choice([1, 3, 30]), len(plain))), k=30)
        words = [word for clause in clauses for word in (*clause, rng.choice(["and", ","]))]
        filler = " ".join(words[: rng.randint(40, 80)]) + " "
        links = tuple(
            Link.from_flat([offset + len(filler) for offset in link.flat]) for link in passage.links
        )
        made.append(Passage(filler + passage.text, passage.label, links))
    return made
