"""The input of a scan, as chunks of documents."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from spacy_causal.batch.settings import Settings
from spacy_causal.corpora.rows import column_name, has_surrogate, is_missing
from spacy_causal.corpora.tables import BadRecord, MissingColumnError, Row, read_file

# Enough sentences to fill the engine's batches, and a few seconds of work to lose in a kill.
CHUNK_CHARACTERS = 100_000
CHUNK_RECORDS = 1000


class Source(NamedTuple):
    path: Path
    name: str
    """In ids and messages."""


class Document(NamedTuple):
    text: str
    carried: dict[str, Any]
    """The id and the kept columns, as JSON data."""
    file: str
    line: int


Chunk = list[Document | BadRecord]


@dataclass
class Survey:
    """What a first pass over the records finds."""

    records: int = 0
    bad: int = 0
    first_bad: BadRecord | None = None
    kinds: dict[str, set[str]] = field(default_factory=dict)
    """The kinds of value in the id and in each kept column."""


def read_sources(sources: Sequence[Source], settings: Settings) -> Iterator[Row | BadRecord]:
    for path, name in sources:
        try:
            yield from read_file(
                path,
                [settings.text_field],
                encoding=settings.encoding,
                format=settings.format,
                name=name,
            )
        except MissingColumnError as error:
            advice = "Name the one that holds the text with --text-field."
            raise MissingColumnError(error.file, error.missing, error.found, advice) from None


def survey(records: Iterable[Row | BadRecord], settings: Settings) -> Survey:
    """Count the records, and refuse an option that names a column that none of them has."""
    found = Survey()
    columns: dict[str, None] = {}
    for record in records:
        found.records += 1
        if isinstance(record, BadRecord):
            found.bad += 1
            found.first_bad = found.first_bad or record
            continue
        columns |= dict.fromkeys(record)
        for name, value in _carried(record, settings).items():
            found.kinds.setdefault(name, set()).add(_kind(value))
    named = [("--id-field", settings.id_field), *(("--keep", name) for name in settings.keep)]
    for option, column in named:
        if column and columns and column_name(column) not in columns:
            raise MissingColumnError("The input", column, columns, f"Give {option} one of them.")
    return found


def chunks(records: Iterable[Row | BadRecord], settings: Settings) -> Iterator[Chunk]:
    """The cuts depend on the records alone, so that every run makes the same ones."""
    chunk: Chunk = []
    size = 0
    for record in records:
        item = record if isinstance(record, BadRecord) else _document(record, settings)
        chunk.append(item)
        if isinstance(item, Document):
            size += len(item.text) + sum(len(str(value)) for value in item.carried.values())
        if size >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_RECORDS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _document(row: Row, settings: Settings) -> Document | BadRecord:
    text = row[column_name(settings.text_field)]
    text = "" if is_missing(text) else text
    if not isinstance(text, str):
        problem = f"'{settings.text_field}' holds a value of type {type(text).__name__}, not text"
        return BadRecord(row.file, row.line, problem)
    carried = {name: _plain(value) for name, value in _carried(row, settings).items()}
    if has_surrogate(text) or has_surrogate(json.dumps(carried, ensure_ascii=False)):
        problem = "the record holds half of a surrogate pair, such as \\ud83d. Remove it"
        return BadRecord(row.file, row.line, problem)
    return Document(text, carried, row.file, row.line)


def _carried(row: Row, settings: Settings) -> dict[str, Any]:
    own = row.get(column_name(settings.id_field or "id"))
    kept = {name: row.get(column_name(column)) for name, column in settings.kept.items()}
    return {"id": row.where if is_missing(own) or own == "" else own, **kept}


def _plain(value: Any) -> Any:
    if is_missing(value):
        return None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.hex()
    return value if isinstance(value, str | int | float) else str(value)


def _kind(value: Any) -> str:
    if is_missing(value):
        return "null"
    if isinstance(value, datetime):
        return "instant" if value.tzinfo else "datetime"
    if type(value) is int and abs(value) > 2**53:
        return "long" if abs(value) < 2**63 else "str"
    return type(value).__name__
