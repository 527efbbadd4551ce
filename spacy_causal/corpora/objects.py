"""JSON Lines and JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from spacy_causal.corpora.lines import UNDECODED, read_lines
from spacy_causal.corpora.rows import (
    RECORD_LIMIT,
    TOO_LONG,
    BadRecord,
    Row,
    Wanted,
    column_name,
    has_surrogate,
    repeated,
)

_MARK = re.compile(r'\\.|["{}\[\],\n]', re.DOTALL)
Piece = tuple[int, str | None]
"""A record's first line, and its source. None if that is over the limit."""


def json_lines(stream: TextIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    for number, source, _ in read_lines(stream):
        if not _is_blank(source):
            yield _record(source, file, number, wanted)


def json_values(stream: TextIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    """Records go by their number, because a whole array is often on one line."""
    pieces = ((line, source) for line, source in _elements(stream) if not _is_blank(source))
    for number, (line, source) in enumerate(pieces, 1):
        record = _record(source, file, number, wanted)
        if isinstance(record, BadRecord):
            record = record._replace(problem=f"on line {line}, {record.problem}")
        yield record


def keyed_row(record: dict[str, Any], file: str, line: int, wanted: Wanted) -> Row | BadRecord:
    names = list(map(column_name, record))
    if twice := repeated(wanted, names):
        return BadRecord(file, line, f"more than one field is named '{twice}'. Rename the others")
    if sum(len(value) for value in record.values() if isinstance(value, str)) > RECORD_LIMIT:
        return BadRecord(file, line, TOO_LONG)
    return Row(zip(names, record.values(), strict=True), file, line)


def _is_blank(source: str | None) -> bool:
    return source is not None and source.strip() in ("", "\ufeff")


def _record(source: str | None, file: str, line: int, wanted: Wanted) -> Row | BadRecord:
    if source is None:
        return BadRecord(file, line, TOO_LONG)
    if has_surrogate(source):
        return BadRecord(file, line, UNDECODED)
    try:
        value = json.loads(source.strip().removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", error)
        return BadRecord(file, line, f"the record is not valid JSON ({reason})")
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict):
        return BadRecord(file, line, 'the record is not an object, such as {"text": "..."}')
    return keyed_row(value, file, line, wanted)


def _elements(stream: TextIO) -> Iterator[Piece]:
    """Cut an array, or a run of objects, into records without holding the file in memory."""
    line = first_line = 1
    depth = size = 0
    in_string = in_array = False
    parts: list[str] = []

    def cut(last: str) -> Piece:
        nonlocal size
        source = "".join([*parts, last]) if size + len(last) <= RECORD_LIMIT else None
        parts.clear()
        size = 0
        return first_line, source

    while block := stream.read(1 << 16):
        if (len(block) - len(block.rstrip("\\"))) % 2:
            block += stream.read(1)
        start = 0
        for match in _MARK.finditer(block):
            mark = match[0]
            line += mark[-1] == "\n"
            if mark == '"':
                in_string = not in_string
            elif in_string or len(mark) > 1:
                continue
            elif depth or mark == "{" or (mark == "[" and in_array):
                depth += (mark in "{[") - (mark in "}]")
                if not depth:
                    yield cut(block[start : match.end()])
                    start, first_line = match.end(), line
            else:
                yield cut(block[start : match.start()])
                start, first_line = match.end(), line
                in_array = mark == "[" or (in_array and mark != "]")
        size += len(block) - start
        if size <= RECORD_LIMIT:
            parts.append(block[start:])
    yield cut("")
    if in_array and not depth and not in_string:
        raise EOFError("the array is not closed")
