"""The one reader of tables and texts.

    for row in read_rows(path, wanted=["text", ("label", "gold")]):
        row["text"], row["label"]      # Names are lower-case.
        row.file, row.line, row.where  # For messages; `where` is "file:line".

`path` is a file, a folder (such as one of Parquet parts), a glob, or "-" for standard input. The
format follows the suffix, with or without ".gz"; see `FORMATS`. Rows are read as they are asked
for. Cells of CSV and xlsx are strings; JSON and Parquet values keep their types. A text file is one
row with the column `text`. In a CSV file that `scan` wrote, the formula guard is undone.

`wanted` lists the columns that every row must have. It also finds a header under a title. A tuple
gives other names for one column, whose value is then also under the first name. A file that lacks
a wanted column raises `MissingColumnError`, an `InputError` that has `file`, `missing` and `found`.

`read_rows` raises `InputError` at the first record that cannot be read. `read_records` yields a
`BadRecord` in its place and goes on.
"""

import codecs
import errno
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy_causal.corpora.binary import docbin_rows, parquet_rows, workbook_rows
from spacy_causal.corpora.delimited import delimited_rows, locate_header
from spacy_causal.corpora.files import SUFFIXES, display_name, list_files, open_bytes, suffix_of
from spacy_causal.corpora.lines import text_lines, whole_text
from spacy_causal.corpora.objects import json_lines, json_values
from spacy_causal.corpora.rows import (
    LOOKAHEAD,
    BadRecord,
    MissingColumnError,
    Row,
    Wanted,
    first_missing,
    spellings,
)
from spacy_causal.errors import CausalError, InputError, SettingError

__all__ = ["BadRecord", "MissingColumnError", "Row", "read_file", "read_records", "read_rows"]

_BINARY = {"xlsx": workbook_rows, "parquet": parquet_rows, "docbin": docbin_rows}
_KEYED = {"jsonl": json_lines, "json": json_values, "csv": delimited_rows, "tsv": delimited_rows}
_PLAIN = {"text": whole_text, "lines": text_lines}
FORMATS = (*_KEYED, *_BINARY, *_PLAIN)
_ARRAY = re.compile(r'\s*\[\s*([{"]|\]?\s*$)')
_BARE_NAMES = re.compile(r'"?\w*"?([,;\t]"?\w+"?)+')
_OBJECT_LINE = re.compile(r"\s*\{.*\}\s*\n\s*\{")


def read_rows(
    path: str | Path, wanted: Wanted = (), *, encoding: str = "utf-8", format: str | None = None
) -> Iterator[Row]:
    for record in read_records(path, wanted, encoding=encoding, format=format):
        if isinstance(record, BadRecord):
            raise InputError(str(record))
        yield record


def read_records(
    path: str | Path, wanted: Wanted = (), *, encoding: str = "utf-8", format: str | None = None
) -> Iterator[Row | BadRecord]:
    for file in list_files([path], any_suffix=bool(format)):
        yield from read_file(file, wanted, encoding=encoding, format=format)


def read_file(
    path: Path,
    wanted: Wanted = (),
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    name: str | None = None,
) -> Iterator[Row | BadRecord]:
    """The records of one file, which go by `name` if it is a copy of another."""
    name = name or display_name(path)
    suffix = suffix_of(path) if path.is_file() else ""
    if format not in (None, *FORMATS) or (suffix and not format and suffix not in SUFFIXES):
        raise InputError(
            f"The format of {name} is unknown. Save it as one of {', '.join(SUFFIXES)}, "
            f"or pass --format with one of: {', '.join(FORMATS)}."
        )
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise SettingError(f"The encoding '{encoding}' is unknown. Try utf-8 or cp1252.") from None
    with open_bytes(path) as stream:
        records = _parse(stream, name, format or SUFFIXES.get(suffix), codec, wanted)
        yield from _with_columns(_until_damage(records, name), wanted)


def _parse(
    stream: Any, file: str, format: str | None, codec: str, wanted: Wanted
) -> Iterator[Row | BadRecord]:
    buffered = io.BufferedReader(stream, 1 << 16)
    if buffered.peek().startswith(b"\x1f\x8b"):
        buffered = io.BufferedReader(gzip.GzipFile(fileobj=buffered), 1 << 16)
    if format in _BINARY:
        yield from _BINARY[format](buffered, file, wanted)
        return
    codec = "utf-8-sig" if codec == "utf-8" else codec
    opening = buffered.peek().decode(codec, "replace")
    if "\0" in opening[:8]:
        raise InputError(
            f"{file} is not UTF-8 text. If it is UTF-16 (Excel's 'Unicode Text'), pass "
            "--encoding utf-16 or save it as UTF-8. If it is not text, pass --format."
        )
    # Bytes that cannot be decoded become surrogates, so that only their own record is refused.
    text = io.TextIOWrapper(buffered, codec, "surrogateescape", newline="")
    format = _text_format(opening, format, wanted)
    yield from (
        _PLAIN[format](text, file) if format in _PLAIN else _KEYED[format](text, file, wanted)
    )


def _text_format(opening: str, named: str | None, wanted: Wanted) -> str:
    """Either kind of JSON goes by both suffixes, and standard input has no suffix."""
    if named not in (None, "json", "jsonl"):
        return named
    if _ARRAY.match(opening):
        return "json"
    if named == "jsonl" or _OBJECT_LINE.match(opening):
        return "jsonl"
    if named or re.match(r'\s*\{\s*\n\s*"', opening):
        return "json"
    if re.match(r'\s*\{ *"', opening):
        return "jsonl"
    first, *others = re.split("[\r\n]+", opening.strip())
    header = locate_header([first], wanted or ["text"])
    is_header = header and all(len(cell.split()) <= 3 for cell in header[2])
    return "csv" if others and (is_header or _BARE_NAMES.fullmatch(first)) else "text"


def _until_damage(records: Iterable[Row | BadRecord], file: str) -> Iterator[Row | BadRecord]:
    line = 0
    try:
        for record in records:
            line = record.line
            yield record
    except (CausalError, ImportError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        # A disk's fault may pass. A scan that counted it as a record would resume out of step.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise OSError(error.errno, error.strerror, file) from error
        problem = f"the file is damaged or cut short ({error}), and was not read from here on"
        yield BadRecord(file, line + 1, problem)


def _with_columns(records: Iterable[Row | BadRecord], wanted: Wanted) -> Iterator[Row | BadRecord]:
    """A few records without a wanted column are bad. If the first ones all are, the file is."""
    other_names = [names for names in spellings(wanted) if len(names) > 1]
    held: list[BadRecord] = []
    refusal, proven = None, False
    for record in records:
        if isinstance(record, Row) and (missing := first_missing(wanted, record)) is not None:
            refusal = refusal or MissingColumnError(record.file, missing, record)
            record = BadRecord(record.file, record.line, f"the record has no field '{missing}'")
        if isinstance(record, Row):
            for names in other_names:
                record[names[0]] = next(record[name] for name in names if name in record)
            proven = True
            yield from held
            held.clear()
            yield record
        elif proven or not refusal:
            yield record
        elif len(held) < LOOKAHEAD:
            held.append(record)
        else:
            break
    if refusal and not proven:
        raise refusal
