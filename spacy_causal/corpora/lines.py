"""Text files, read a bounded piece at a time."""

from collections.abc import Iterator
from typing import NamedTuple, TextIO

from spacy_causal.corpora.rows import (
    ENCODING_ADVICE,
    RECORD_LIMIT,
    TOO_LONG,
    BadRecord,
    Row,
    has_surrogate,
)

UNDECODED = f"the record has bytes that are not valid in the encoding. {ENCODING_ADVICE}"


class Line(NamedTuple):
    number: int
    text: str | None
    """With its line end. None if it is over the limit."""
    quotes: int


def read_lines(stream: TextIO) -> Iterator[Line]:
    number = 0
    while text := stream.readline(RECORD_LIMIT + 2):
        number += 1
        quotes, whole = text.count('"'), len(text.rstrip("\r\n")) <= RECORD_LIMIT
        while not whole and text and text[-1] not in "\r\n":
            text = stream.readline(1 << 20)
            quotes += text.count('"')
        yield Line(number, text if whole else None, quotes)


def whole_text(stream: TextIO, file: str) -> Iterator[Row | BadRecord]:
    text = stream.read(RECORD_LIMIT + 1)
    if len(text) > RECORD_LIMIT:
        yield BadRecord(file, 1, f"{TOO_LONG}, or pass --format lines if each line is a document")
    else:
        yield _text_row(text, file, 1)


def text_lines(stream: TextIO, file: str) -> Iterator[Row | BadRecord]:
    for number, text, _ in read_lines(stream):
        if text is None:
            yield BadRecord(file, number, TOO_LONG)
        elif text.strip():
            yield _text_row(text.rstrip("\r\n"), file, number)


def _text_row(text: str, file: str, line: int) -> Row | BadRecord:
    if has_surrogate(text):
        return BadRecord(file, line, UNDECODED)
    return Row([("text", text)], file, line)
