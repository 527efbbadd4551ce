"""Finding the header among the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence

from spacy_causal.corpora.rows import Wanted, column_name, first_missing, repeated, spellings
from spacy_causal.errors import InputError

Cells = list[str]
_WORD_OR_TWO = re.compile(r"[\w/-]+(?: [\w/-]+)?")


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[Cells], wanted: Wanted) -> int | None:
    """The position of the first row that has the wanted names and only titles above it."""
    if not wanted:
        return likely_header(rows)
    for position, cells in enumerate(rows):
        if first_missing(wanted, set(map(column_name, cells))) is None:
            under_titles = max(map(filled, rows[:position]), default=0) <= max(filled(cells) / 2, 1)
            # Under a wider row, this may be data that happens to hold the name.
            if under_titles or _heads_prose(cells, rows[position + 1 :], spellings(wanted)[0]):
                return position
    return None


def _heads_prose(cells: Cells, below: Sequence[Cells], spelt: tuple[str, ...]) -> bool:
    """True if the cells could be names, and the one so spelt stands over texts, not categories."""
    names = list(map(column_name, cells))
    column = next(index for index, name in enumerate(names) if name in spelt)
    values = [value for row in below if column < len(row) and (value := row[column].strip())]
    prose = sum(not _WORD_OR_TWO.fullmatch(value) for value in values)
    return 2 * prose > len(values) and not any(map(str.isdigit, names))


def likely_header(rows: Sequence[Cells]) -> int | None:
    """The position of the first row that is as full as most."""
    # A data frame's index has no name, which leaves the header's first cell empty.
    widths = [filled(cells) + (filled(cells) > 1 and not cells[0].strip()) for cells in rows]
    counts = Counter(filter(None, widths))
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    return next((position for position, width in enumerate(widths) if width >= usual), None)


def header_names(cells: Cells, wanted: Wanted, file: str) -> list[str]:
    """A different name for each column, up to the last that has one."""
    names = list(map(column_name, cells))
    if twice := repeated(wanted, names):
        raise InputError(f"{file} has more than one column '{twice}'. Rename the others.")
    while not names[-1]:
        names.pop()
    return [
        name if name and name not in names[:index] else f"{name or 'column'}_{index + 1}"
        for index, name in enumerate(names)
    ]
