"""Any labelled file as Passages: a user's table, or one of the published corpora."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_causal.corpora import published
from spacy_causal.corpora.formulas import unguard
from spacy_causal.corpora.rows import column_name
from spacy_causal.corpora.tables import MissingColumnError, Row, read_rows
from spacy_causal.errors import InputError
from spacy_causal.records import Link, Passage

_LABELS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "causal"), 1.0),
    **dict.fromkeys(("0", "0.0", "false", "no", "noncausal", "notcausal"), 0.0),
}
_NAMED = 5
log = logging.getLogger("spacy_causal")


@dataclass(frozen=True)
class Labelled:
    passages: Sequence[Passage]
    denials: Sequence[Passage] = ()
    """Those of the passages that only deny a link."""
    fincausal: bool = False
    """Whether spans are scored by the measure of FinCausal task 2, and not by FairEval."""


def read_labelled(
    path: str | Path, text_field: str = "text", label_field: str = "label", **reading: Any
) -> Labelled:
    """The columns say what kind of file it is. `reading` is for `read_rows`."""
    text, label = map(column_name, (text_field, label_field))
    wanted = [
        (text, "sentence") if text == "text" else text,
        (label, "gold") if label == "label" else label,
    ]
    try:
        labelled = Labelled(_passages(read_rows(path, wanted, **reading), text, label))
    except MissingColumnError as error:
        if label != "label" or not (corpus := _published(Path(path), set(error.found))):
            option = "--text-field" if error.missing == text else "--label-field"
            advice = f"Name one of them '{error.missing}', or choose one with {option}."
            raise MissingColumnError(error.file, error.missing, error.found, advice) from None
        labelled = corpus
    if not labelled.passages:
        raise InputError(f"{path} has no labelled rows. Give each text a row, and a label.")
    return labelled


def _published(path: Path, columns: set[str]) -> Labelled | None:
    try:
        if {"text", "causal_text_w_pairs"} <= columns:
            return Labelled(published.read_cnc(path))
        if {"index", "text", "relations"} <= columns:
            return Labelled(*published.read_countercausal(path))
        if {"index", "text", "cause", "effect"} <= columns:
            return Labelled(published.read_fincausal_spans(path), fincausal=True)
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path} has the columns of a published corpus, but not its contents ({error!r}). "
            "Fetch it again or, if it is your own file, name its labels with --label-field."
        ) from error
    return None


def _passages(rows: Iterable[Row], text: str, label: str) -> list[Passage]:
    passages: list[Passage] = []
    with_spans: dict[str, int] = {}
    problems: list[str] = []
    for row in rows:
        try:
            passage = _passage(row, text, label)
        except InputError as error:
            problems.append(f"{row.where}: {error}")
            continue
        new = len(passages)
        first = with_spans.setdefault(passage.text, new) if passage.links else new
        if first == new:
            passages.append(passage)
        else:  # A further relation of the same text.
            links = sorted(
                dict.fromkeys(passages[first].links + passage.links), key=lambda link: link.position
            )
            passages[first] = passages[first]._replace(links=tuple(links))
    if problems:
        more = [f"and {len(problems) - _NAMED:,} more rows."] if problems[_NAMED:] else []
        raise InputError("\n".join(problems[:_NAMED] + more))
    if empty := [passage.id for passage in passages if not passage.text.strip()]:
        if len(empty) == len(passages):
            raise InputError(f"The column '{text}' is empty. Fill it, or use --text-field.")
        log.warning("Rows with no text, which no model calls causal: %d (%s)", len(empty), empty[0])
    return passages


def _passage(row: Row, text_field: str, label_field: str) -> Passage:
    text, written = _cell(row, text_field), _cell(row, label_field).strip()
    spelling = "".join(written.lower().replace("_", " ").split())
    label = _LABELS.get(spelling.replace("non-", "non").replace("not-", "not"))
    if label is None:
        problem = f"the label {written[:40]!r} is unknown" if written else "the label is empty"
        raise InputError(f"{problem}. Use 0/1, true/false, yes/no or causal/non-causal.")
    # The spans beside a probability are those of a scan, and would be scored against themselves.
    links = _links(row, text) if label and "probability" not in row else ()
    return Passage(text, label, links, f"{Path(row.file).name}:{row.line}")


def _links(row: Row, text: str) -> tuple[Link, ...]:
    parts = {role: _cell(row, role).strip() for role in Link._fields}
    if not (parts["cause"] and parts["effect"]):
        return ()
    found = {role: published.locate(text, part) for role, part in parts.items() if part}
    spans = {role: span for role, span in found.items() if span}
    if lost := next((role for role in found if role not in spans), None):
        raise InputError(
            f"the {lost} {parts[lost][:40]!r} is not in the text. Copy it exactly, or leave it out."
        )
    return (Link(**spans),)


def _cell(row: Row, name: str) -> str:
    value = row.get(name)
    if isinstance(value, list | dict | bytes):
        raise InputError(f"'{name}' holds a {type(value).__name__}. Give it one text or number.")
    return "" if value is None else unguard(str(value))
