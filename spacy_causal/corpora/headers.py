"""Finding the header among the first rows of a CSV file or a sheet."""

from collections import Counter
from collections.abc import Sequence

from spacy_causal.corpora.rows import Wanted, column_name, first_missing, repeated
from spacy_causal.errors import InputError

Cells = list[str]


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[Cells], wanted: Wanted) -> int | None:
    """The position of the first row that has the wanted names and only titles above it."""
    if not wanted:
        return likely_header(rows)
    for position, cells in enumerate(rows):
        if first_missing(wanted, set(map(column_name, cells))) is None:
            # Under a row that is as wide, this is data that happens to hold the name.
            above = rows[position - 1] if position else []
            is_note = bool(above) and above[0].rstrip().endswith(":")
            if filled(cells) == 1 or filled(above) < filled(cells) or is_note:
                return position if filled(above) <= filled(cells) else None
    return None


def likely_header(rows: Sequence[Cells]) -> int | None:
    """The position of the first row that is as full as most."""
    widths = list(map(filled, rows))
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
