"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NoReturn, TextIO

from spacy_causal.corpora.formulas import unguard
from spacy_causal.corpora.headers import Cells, filled, find_header, header_names
from spacy_causal.corpora.lines import UNDECODED, Line, read_lines
from spacy_causal.corpora.rows import (
    ENCODING_ADVICE,
    LOOKAHEAD,
    RECORD_LIMIT,
    TOO_LONG,
    BadRecord,
    MissingColumnError,
    Row,
    Wanted,
    column_name,
    first_missing,
    has_surrogate,
)
from spacy_causal.errors import InputError

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEADER_LIMIT = 20_000
_QUOTING = 'Put quotes round the cell, and write each quote inside it as ""'


def delimited_rows(stream: TextIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_LIMIT))
    lines = read_lines(stream)
    head = []
    for line in islice(lines, LOOKAHEAD):
        head.append(line)
        if len(line.text or "") > _HEADER_LIMIT:
            break
    texts = ["" if line.text is None else line.text[:_HEADER_LIMIT] for line in head]
    if not any(text.strip() for text in texts):
        if all(line.text is not None for line in head) and next(lines, None) is None:
            return
        raise InputError(f"{file} has no header in its first {LOOKAHEAD} lines. Add one.")
    position, separator, header = locate_header(texts, wanted) or _refuse(texts, file, wanted)
    names = header_names(header, wanted, file)
    if any(map(has_surrogate, header)):
        raise InputError(f"{file} cannot be decoded. Columns found: {names}. {ENCODING_ADVICE}.")
    dialect = {
        "delimiter": separator if len(header) > 1 else _NO_SEPARATOR,
        "skipinitialspace": texts[position].count(f"{separator} ") >= max(len(names) - 1, 1),
    }
    from_scan = "probability" in names and bool({"sentence_start", "causal_sentences"} & {*names})
    names = list(map(unguard, names)) if from_scan else names
    for number, cells in _records(chain(head[position + 1 :], lines), dialect):
        if isinstance(cells, str):
            yield BadRecord(file, number, cells)
        elif not filled(cells) or [cells[0].removeprefix("\ufeff"), *cells[1:]] == header:
            continue  # Files that were joined repeat their header.
        elif any(map(has_surrogate, cells)):
            yield BadRecord(file, number, f"{UNDECODED}. Columns found: {', '.join(names)}")
        elif len(cells) != len(header) and (len(cells) < len(names) or filled(cells[len(names) :])):
            problem = f"the row has {len(cells)} cells and the header has {len(names)}"
            advice = f"If a cell holds '{separator}' or a line break, put quotes round it"
            yield BadRecord(file, number, f"{problem}. {advice}")
        else:
            values = map(unguard, cells) if from_scan else cells
            yield Row(zip(names, values, strict=False), file, number)


def locate_header(texts: list[str], wanted: Wanted) -> tuple[int, str, Cells] | None:
    """The position of the header's last line, its separator and its cells."""
    found = []
    for separator in _SEPARATORS:
        rows = _split(texts, separator)
        if (position := find_header(rows, wanted)) is not None:
            found.append((position, separator, rows[position]))
    if not wanted:
        found = [one for one in found if len(one[2]) > 1] or found
    return min(found, key=lambda one: (one[0], -len(one[2])), default=None)


def _split(texts: list[str], separator: str) -> list[Cells]:
    """Each record's cells, at the position of its last line."""
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    rows: list[Cells] = [[] for _ in texts]
    for cells in reader:
        rows[reader.line_num - 1] = cells
    return rows


def _refuse(texts: list[str], file: str, wanted: Wanted) -> NoReturn:
    likely = locate_header(texts, ())
    names = [column_name(cell) for cell in likely[2]] if likely else []
    missing = first_missing(wanted, names) or first_missing(wanted, ())
    raise MissingColumnError(file, missing or "text", filter(None, names))


def _records(lines: Iterator[Line], dialect: dict[str, Any]) -> Iterator[tuple[int, Cells | str]]:
    """Each record's first line number, with its cells or what is wrong with it."""
    returned: deque[Line] = deque()
    taken: list[Line] = []

    def take() -> Line | None:
        return returned.popleft() if returned else next(lines, None)

    def feed() -> Iterator[str]:
        size = 0
        while line := take():
            taken.append(line)
            if line.text is None or (size := size + len(line.text)) > RECORD_LIMIT + 2:
                raise OverflowError
            yield line.text

    while True:
        taken.clear()
        cells: Cells | str | None
        try:
            cells = next(csv.reader(feed(), strict=True, **dialect), None)
        except OverflowError:
            quotes, last = sum(line.quotes for line in taken), taken[-1]
            while quotes % 2 and (line := take()):
                quotes, last = quotes + line.quotes, line
            cells = f"{TOO_LONG}, or close its quote. It was skipped up to line {last.number}"
        except csv.Error:
            while len(taken) > 1:
                returned.appendleft(taken.pop())
            cells = _misquoted(taken[0].text or "", dialect)
        if cells is None:
            return
        if len(taken) > 1 and dialect["delimiter"] == "\t" and _are_rows(taken, cells):
            cells = (
                f"lines {taken[0].number} to {taken[-1].number} could be one quoted cell, or rows "
                "whose quotes are only text. Save the file as CSV or JSON Lines"
            )
        yield taken[0].number, cells


def _are_rows(lines: list[Line], cells: Cells | str) -> bool:
    """True if each line of a tab-separated record would also be a whole row by itself."""
    rows = ((line.text or "").split("\t") for line in lines)
    return isinstance(cells, list) and all(len(row) == len(cells) and row[0] for row in rows)


def _misquoted(text: str, dialect: dict[str, Any]) -> Cells | str:
    try:
        return next(csv.reader([text.rstrip()], strict=True, **dialect))
    except csv.Error:
        # Files that are not separated by commas often have no quoting: a quote is only text.
        if dialect["delimiter"] == ",":
            return f"a quote is not closed, or text follows it. {_QUOTING}"
        return next(csv.reader([text], quoting=csv.QUOTE_NONE, **dialect))
