"""Excel workbooks, Parquet and DocBin. Each library is imported when its format is read."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, BinaryIO

from spacy_causal.corpora.headers import filled, find_header, header_names, likely_header
from spacy_causal.corpora.objects import keyed_row
from spacy_causal.corpora.rows import (
    LOOKAHEAD,
    BadRecord,
    MissingColumnError,
    Row,
    Wanted,
    first_missing,
)


def workbook_rows(stream: BinaryIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    """The rows of every sheet that has the wanted columns."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # About styles that it would not save.
        book = load_workbook(stream, read_only=True, data_only=True)
    tables = 0
    others: list[str] = []
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size.
        rows = (list(map(_shown, cells)) for cells in sheet.iter_rows())
        head = list(islice(rows, LOOKAHEAD))
        position = find_header(head, wanted)
        if position is None:
            if (likely := likely_header(head)) is not None:
                others += header_names(head[likely], (), file)
            continue
        name = f"{file}[{sheet.title}]" if tables else file
        tables += 1
        names = header_names(head[position], wanted, name)
        for number, cells in enumerate(chain(head[position + 1 :], rows), position + 2):
            if filled(cells):
                yield Row(zip(names, cells + [""] * len(names), strict=False), name, number)
    if others and not tables:
        missing = first_missing(wanted, others) or first_missing(wanted, ())
        raise MissingColumnError(file, missing or "text", others)


def parquet_rows(stream: BinaryIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    batches = table.iter_batches(batch_size=128, use_threads=False)
    records = chain.from_iterable(batch.to_pylist() for batch in batches)
    for number, record in enumerate(records, 1):
        yield keyed_row(record, file, number, wanted)


def docbin_rows(stream: BinaryIO, file: str, wanted: Wanted) -> Iterator[Row | BadRecord]:
    """Each Doc's text, the named values of its `user_data`, and its CAUSAL category as `label`."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    docs = DocBin(store_user_data=True).from_bytes(stream.read()).get_docs(Vocab())
    for number, doc in enumerate(docs, 1):
        record = {key: value for key, value in doc.user_data.items() if isinstance(key, str)}
        if "CAUSAL" in doc.cats:
            record["label"] = doc.cats["CAUSAL"]
        yield keyed_row(record | {"text": doc.text}, file, number, wanted)


def _shown(cell: Any) -> str:
    """The cell as it would be saved in a CSV file."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)
