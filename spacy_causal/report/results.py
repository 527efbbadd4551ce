"""The rows of a scan's output, checked, and sampled if there are too many for a page."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from spacy_causal.batch.settings import CLAIM, SENTENCE
from spacy_causal.corpora.tables import MissingColumnError, Row, read_rows
from spacy_causal.errors import InputError
from spacy_causal.records import Link, Offsets

MOST_ROWS = 100_000
LONGEST_FIELD = 200
"""Characters shown of a kept value, which may be a whole article."""
_ROLES = Link._fields
_NOT_FIELDS = set(SENTENCE)
_NOT_CLAIM_FIELDS = {*SENTENCE, *CLAIM}


class Entry(NamedTuple):
    """A claim, or a sentence where the scan gave sentences."""

    text: str
    place: tuple[str, str]
    """The document, and where the sentence starts in it."""
    probability: float
    spans: dict[str, Offsets | None]
    """Offsets into `text` by role. Empty for a sentence."""
    fields: dict[str, str]
    """The id and the kept columns."""


@dataclass
class Results:
    entries: list[Entry]
    total: int
    documents: int

    @cached_property
    def noun(self) -> str:
        return "claim" if all(entry.spans for entry in self.entries) else "sentence"

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Each field's value in every entry."""
        names = dict.fromkeys(name for entry in self.entries for name in entry.fields)
        return {name: [entry.fields.get(name, "") for entry in self.entries] for name in names}


def read_results(
    path: str | Path, most: int = MOST_ROWS, encoding: str = "utf-8", format: str | None = None
) -> Results:
    """Every row or, if there are more than `most`, a seeded sample of them in their order."""
    lots = random.Random(0)
    sample: list[tuple[int, Entry]] = []
    documents = set()
    total = 0
    for total, row in enumerate(_rows(path, encoding, format), 1):
        documents.add(str(row.get("id")))
        if total <= most:
            sample.append((total, _entry(row)))
        elif (slot := lots.randrange(total)) < most:
            sample[slot] = total, _entry(row)
    return Results([entry for _, entry in sorted(sample)], total, len(documents))


def _rows(path: str | Path, encoding: str, format: str | None) -> Iterator[Row]:
    try:
        rows = read_rows(path, ["sentence", "probability"], encoding=encoding, format=format)
        yield from (row for row in rows if _text(row["sentence"]).strip())
    except MissingColumnError as error:
        if "causal_sentences" in error.found:
            raise InputError(
                f"{error.file} has one row for each document, and so no sentences to show. "
                "Scan again with --rows claims or --rows sentences."
            ) from None
        advice = "A report is made from the output of: spacy-causal scan INPUT -o claims.csv"
        raise MissingColumnError(error.file, error.missing, error.found, advice) from None


def _entry(row: Row) -> Entry:
    text = _text(row["sentence"])
    probability = _number(row["probability"])
    if not 0 <= probability <= 1:
        raise InputError(
            f"{row.where}: the probability is {row['probability']!r}. "
            "It must be a number from 0 to 1, such as 0.85."
        )
    spans = {role: _span(row, text, role) for role in _ROLES} if "cause_start" in row else {}
    left_out = _NOT_CLAIM_FIELDS if spans else _NOT_FIELDS
    fields = {name: _field(value) for name, value in row.items() if name not in left_out}
    place = _text(row.get("id")), _text(row.get("sentence_start"))
    return Entry(text, place, probability, spans, fields)


def _span(row: Row, text: str, role: str) -> Offsets | None:
    phrase = _text(row.get(role)).strip()
    if not phrase:
        return None
    offset = _number(row.get(f"{role}_start")) - _number(row.get("sentence_start"))
    start = int(offset) if 0 <= offset < len(text) else 0
    # Saving a file again can change its line breaks, and so move the phrase.
    if not text.startswith(phrase, start) and (start := text.find(phrase)) < 0:
        raise InputError(
            f"{row.where}: the {role} {phrase[:60]!r} is not in its sentence. "
            "Correct the cell, or scan again."
        )
    return start, start + len(phrase)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _field(value: Any) -> str:
    text = _text(value).strip()
    return text if len(text) <= LONGEST_FIELD else f"{text[:LONGEST_FIELD]}…"
