"""Rows as JSON Lines, as CSV and as highlighted text."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable
from typing import Any

from typer import style

from spacy_causal.batch.settings import SHAPES
from spacy_causal.corpora.formulas import guard
from spacy_causal.highlight import runs
from spacy_causal.records import Link

Rows = Iterable[dict[str, Any]]
_COLOURS = {"cause": "cyan", "effect": "yellow", "signal": "magenta"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def json_lines(rows: Rows) -> str:
    text = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    for char in "\x85\u2028\u2029":  # Some readers take these for line ends.
        text = text.replace(char, f"\\u{ord(char):04x}")
    return text


def csv_lines(rows: Rows) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_cell, row.values()) for row in rows)
    return lines.getvalue()


def terminal_lines(rows: Rows) -> str:
    return "".join(f"{_terminal_line(row)}\n" for row in rows)


WRITERS = {"jsonl": json_lines, "csv": csv_lines, "terminal": terminal_lines}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value)
    return "" if value is None else as_text(value)


def _terminal_line(row: dict[str, Any]) -> str:
    shape = next(shape for shape, names in SHAPES.items() if tuple(row)[: len(names)] == names)
    kept = (value for name, value in row.items() if name not in SHAPES[shape] and value is not None)
    label = _printable("  ".join(map(as_text, [row["id"], *kept])))
    if shape == "documents":
        body = f"{row['causal_sentences']} of {row['sentences']} sentences are causal"
    elif shape == "sentences":
        body = ("causal  " if row["causal"] else " " * 8) + _printable(row["sentence"])
        body = _styled(body, fg="cyan") if row["causal"] else body
    else:
        body = _highlighted(row)
    return f"{_styled(label, dim=True)}  {row['probability']:.2f}  {body}"


def _highlighted(row: dict[str, Any]) -> str:
    """Brackets mark the spans as well, for those who cannot tell the colours apart."""
    spans = {
        role: tuple(row[role + edge] - row["sentence_start"] for edge in ("_start", "_end"))
        for role in Link._fields
        if row[role]
    }
    cut = runs(row["sentence"], spans)
    parts = []
    for run, after in zip(cut, [*(run.roles for run in cut[1:]), ()], strict=True):
        opening = "".join(f"[{role.upper()} " for role in run.opens)
        text = opening + _printable(run.text) + "]" * len({*run.roles} - {*after})
        parts.append(_styled(text, fg=_COLOURS[run.roles[-1]]) if run.roles else text)
    return "".join(parts)


def _printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def _styled(text: str, **look: Any) -> str:
    return text if os.environ.get("NO_COLOR") else style(text, **look)
