"""Plain text as sentences to distil on."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from spacy_causal.corpora.rows import column_name, is_missing
from spacy_causal.corpora.splits import fingerprint
from spacy_causal.corpora.tables import read_rows
from spacy_causal.errors import InputError
from spacy_causal.sentences import sentence_starts

LONGEST = 450
"""Characters. Longer sentences are mostly tables and lists, and cost the most."""


def read_texts(
    paths: Iterable[Path],
    field: str = "text",
    *,
    encoding: str = "utf-8",
    format: str | None = None,
) -> Iterator[str]:
    field = column_name(field)
    for path in paths:
        for row in read_rows(path, [field], encoding=encoding, format=format):
            text = "" if is_missing(row[field]) else row[field]
            if not isinstance(text, str):
                raise InputError(f"{row.where}: '{field}' is not text. Check --text-field.")
            yield text


def distinct_sentences(documents: Iterable[str]) -> list[str]:
    """Sentences of two words or more, in the order of their hashes: any start is a fair sample."""
    found: dict[int, str] = {}
    for text in documents:
        for start, end in pairwise([0, *sentence_starts(text), len(text)]):
            sentence = " ".join(text[start:end].split())
            if " " in sentence and len(sentence) <= LONGEST:
                found.setdefault(fingerprint(sentence), sentence)
    return [found[key] for key in sorted(found)]
