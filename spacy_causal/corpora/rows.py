"""What every file format yields, and the columns that a caller wants of it."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from spacy_causal.errors import InputError

RECORD_LIMIT = 5_000_000
"""Characters in one record, as it is stored."""
TOO_LONG = f"the record is over the limit of {RECORD_LIMIT:,} characters. Split it"
ENCODING_ADVICE = "Save the file as UTF-8, or name its encoding, as in --encoding cp1252"
LOOKAHEAD = 100
"""Rows in which the header, or a record with the wanted columns, must appear."""
_SURROGATE = re.compile("[\ud800-\udfff]")

Wanted = Sequence[str | tuple[str, ...]]


class Row(dict[str, Any]):
    """Values by lower-case column name."""

    def __init__(self, values: Iterable[tuple[str, Any]], file: str, line: int):
        super().__init__(values)
        self.file = file
        self.line = line
        """Where the record starts, from 1. In JSON, Parquet and DocBin, the record's number."""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


class BadRecord(NamedTuple):
    file: str
    line: int
    problem: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.problem}."


class MissingColumnError(InputError):
    def __init__(self, file: str, missing: str, found: Iterable[str], advice: str = ""):
        self.file, self.missing, self.found = file, missing, list(found)
        names = ", ".join(repr(name[:40]) for name in self.found[:30]) or "none"
        advice = advice or f"Name one of them '{missing}'."
        super().__init__(f"{file} has no column '{missing}'. Columns found: {names}. {advice}")


def column_name(written: str) -> str:
    return " ".join(written.strip().lower().splitlines())


def spellings(wanted: Wanted) -> list[tuple[str, ...]]:
    return [tuple(map(column_name, [one] if isinstance(one, str) else one)) for one in wanted]


def first_missing(wanted: Wanted, names: Collection[str]) -> str | None:
    absent = (one[0] for one in spellings(wanted) if not any(name in names for name in one))
    return next(absent, None)


def repeated(wanted: Wanted, names: list[str]) -> str | None:
    """A wanted column that stands twice."""
    return next((name for one in spellings(wanted) for name in one if names.count(name) > 1), None)


def is_missing(value: Any) -> bool:
    """Data frames write an empty cell as null or NaN."""
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def has_surrogate(text: str) -> bool:
    """True for bytes that could not be decoded, and for half of an escaped UTF-16 pair."""
    return not text.isascii() and bool(_SURROGATE.search(text))
