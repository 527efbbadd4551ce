"""The table that the page's script reads: one list for each column, repeated values stored once."""

import hashlib
import json
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

from spacy_causal.corpora.formulas import guard
from spacy_causal.corpora.splits import fingerprint
from spacy_causal.highlight import runs
from spacy_causal.records import Link
from spacy_causal.report import charts
from spacy_causal.report.dates import Dates
from spacy_causal.report.results import Entry, Results

_ANSWERS = {"claim": ("Right", "Wrong"), "sentence": ("Causal", "Not causal")}
"""The names of the labels 1 and 0. Of a sentence judged not causal, "right" would mean 0."""
_ARTICLE = re.compile(r"^(?:the|an?) ")
_Value = TypeVar("_Value", bound=Hashable)


def payload(results: Results, dates: Dates | None) -> dict[str, Any]:
    entries = results.entries
    texts, text_codes = _encode(entry.text for entry in entries)
    # Rounded down, so that no row passes a filter that its exact probability would fail.
    thousandths = [int(round(entry.probability * 1000, 4)) for entry in entries]
    roles = [role for role in Link._fields if any(entry.spans.get(role) for entry in entries)]
    columns = {name: _encode(values) for name, values in results.columns.items() if any(values)}
    return {
        "noun": results.noun,
        "answers": _ANSWERS[results.noun],
        "texts": texts,
        "text": text_codes,
        # Copies of a sentence share one mark, so that the download cannot contradict itself.
        "sameText": _first_alike(map(fingerprint, texts)),
        "cells": {code: cell for code, text in enumerate(texts) if (cell := guard(text)) != text},
        # Marks are stored under this, by their sentence's position in "texts".
        "digest": hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20],
        "card": _first_alike((entry.place, entry.text) for entry in entries),
        "probability": [value / 1000 for value in thousandths],
        "phrases": {role: _first_alike(_phrase(e, role) for e in entries) for role in roles},
        "columns": [
            {"name": name, "values": values, "codes": codes}
            for name, (values, codes) in columns.items()
        ],
        "histogram": charts.histogram(thousandths),
        "timeline": dates and charts.timeline(dates),
        **_highlights(entries),
    }


def _highlights(entries: Sequence[Entry]) -> dict[str, Any]:
    """For each entry, its runs as a flat list: length, style, length, style..."""
    styles: dict[Hashable, int] = {}
    flat = [
        [
            number
            for text, roles, opens in runs(entry.text, entry.spans)
            for number in (len(text), styles.setdefault((roles, opens), len(styles)))
        ]
        for entry in entries
    ]
    return {"runs": flat, "styles": list(styles)}


def _phrase(entry: Entry, role: str) -> str | None:
    """The form in which phrases are counted: "The Strike," is "strike"."""
    if not (span := entry.spans.get(role)):
        return None
    words = " ".join(entry.text[slice(*span)].casefold().replace("’", "'").split())
    return _ARTICLE.sub("", words.strip(" .,;:!?\"'“”‘"))


def _encode(values: Iterable[_Value]) -> tuple[list[_Value], list[int]]:
    """The distinct values, and the position among them of each value."""
    positions: dict[_Value, int] = {}
    codes = [positions.setdefault(value, len(positions)) for value in values]
    return list(positions), codes


def _first_alike(keys: Iterable[Hashable]) -> list[int | None]:
    """For each key but None, the position at which it first occurs."""
    first: dict[Hashable, int] = {}
    return [None if key is None else first.setdefault(key, at) for at, key in enumerate(keys)]
