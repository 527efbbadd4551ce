"""Judgements in `Doc.user_data`: one plain record for each scored sentence.

A record is keyed like a span extension, so spaCy moves it in `Doc.from_docs` and `Span.as_doc`.
Its links are relative to the sentence, and its key holds a checksum of the sentence, because
`as_doc` also copies the keys of the other sentences.
"""

import zlib
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span

from spacy_causal.errors import check_version
from spacy_causal.records import Judgement, Link

FORMAT = 1
_JUDGEMENT = "causal"


def write(doc: Doc, judged: Iterable[tuple[Span, Judgement]]) -> None:
    """Store the judgements in place of any that `doc` had."""
    records = (
        (span, [probability, causal, scores, [link.flat for link in links]])
        for span, (probability, causal, scores, links) in judged
    )
    write_records(doc, _JUDGEMENT, records)


def read(within: Doc | Span) -> list[tuple[Span, Judgement]]:
    """The judgements of the sentences that lie inside `within`, in text order."""
    return [
        (span, Judgement(probability, causal, dict(scores), tuple(map(Link.from_flat, links))))
        for span, (probability, causal, scores, links) in read_records(within, _JUDGEMENT)
    ]


def write_records(doc: Doc, kind: str, records: Iterable[tuple[Span, Any]]) -> None:
    """Store one value that msgpack can hold for each span, replacing all others of its kind."""
    for key in _keys(doc, kind):
        del _data(doc)[key]
    for span, value in records:
        _data(doc)[_key(span, kind)] = [FORMAT, value]


def read_records(within: Doc | Span, kind: str) -> list[tuple[Span, Any]]:
    """The values of `kind` for the spans that lie inside `within`, in text order."""
    whole = within[:]
    doc = whole.doc
    if (key := _key(whole, kind) if isinstance(within, Span) else None) in _data(doc):
        return [(whole, _value(_data(doc)[key]))]
    records = []
    low, high = whole.start_char, whole.end_char
    inside = (key for key in _keys(doc, kind) if low <= key[2] and key[3] <= high)
    for key in sorted(inside, key=lambda key: key[2]):
        span = doc.char_span(*key[2:]) if len(doc) else whole
        if span is not None and _key(span, kind) == key:
            records.append((span, _value(_data(doc)[key])))
    return records


def _data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data  # spaCy's stubs allow only text keys.


def _keys(doc: Doc, kind: str) -> list[tuple[str, str, int, int]]:
    prefix = f"{kind}:"
    return [
        key
        for key in _data(doc)
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(prefix)
    ]


def _key(span: Span, kind: str) -> tuple[str, str, int, int]:
    checksum = zlib.crc32(span.text.encode())
    return "._.", f"{kind}:{checksum:08x}", span.start_char, span.end_char


def _value(record: Any) -> Any:
    check_version("A record on this Doc", record[0], FORMAT)
    return record[1]
