"""A finished scan's JSON Lines as Parquet, which cannot be appended to while the scan runs."""

import json
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from spacy_causal.batch.formats import as_text
from spacy_causal.batch.settings import Settings

GROUP_BYTES = 2 << 20
GROUPS_IN_PART = 128
# A column takes the first type that holds all its kinds of value, and is otherwise text.
_TYPES = [
    (set(), pa.string()),
    ({"bool"}, pa.bool_()),
    ({"int", "long"}, pa.int64()),
    ({"int", "float"}, pa.float64()),
    ({"date"}, pa.date32()),
    ({"datetime"}, pa.timestamp("us")),
    ({"instant"}, pa.timestamp("us", "UTC")),
]
_RESULT_KINDS = {"probability": "float", "causal": "bool"} | dict.fromkeys(
    ("id", "sentence", "cause", "effect", "signal"), "str"
)


def schema_of(settings: Settings, kinds: Mapping[str, set[str]]) -> pa.Schema:
    fields = []
    for name in settings.columns:
        default = "str" if name in settings.kept else _RESULT_KINDS.get(name, "int")
        found = kinds.get(name, {default}) - {"null"}
        fields.append((name, next((type for held, type in _TYPES if found <= held), pa.string())))
    return pa.schema(fields)


def write_file(rows: Path, path: Path, schema: pa.Schema) -> None:
    _write(_groups(rows, schema), path, schema)


def write_parts(rows: Path, folder: Path, schema: pa.Schema) -> None:
    folder.mkdir()
    groups = _groups(rows, schema)
    for number, first in enumerate(groups):
        part = chain([first], islice(groups, GROUPS_IN_PART - 1))
        _write(part, folder / f"part-{number:05}.parquet", schema)


def _write(groups: Iterator[pa.Table], path: Path, schema: pa.Schema) -> None:
    with path.open("wb") as file, ParquetWriter(file, schema, compression="zstd") as writer:
        for group in groups:
            writer.write_table(group)


def _groups(path: Path, schema: pa.Schema) -> Iterator[pa.Table]:
    """At least one, so that a scan with no rows still gives its columns."""
    with path.open("rb") as file:
        batches = iter(lambda: file.readlines(GROUP_BYTES), [])
        for lines in chain([next(batches, [])], batches):
            rows = list(map(json.loads, lines))
            columns = [_column([row[field.name] for row in rows], field.type) for field in schema]
            yield pa.table(columns, schema=schema)


def _column(values: list[Any], type: pa.DataType) -> pa.Array:
    if type == pa.string():
        return pa.array([None if value is None else as_text(value) for value in values], type)
    if pa.types.is_timestamp(type):
        values = [value and datetime.fromisoformat(value) for value in values]
    elif pa.types.is_date(type):
        values = [value and date.fromisoformat(value) for value in values]
    return pa.array(values, type)
