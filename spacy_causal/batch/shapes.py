"""The three shapes of row. Offsets count characters in the document's text."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spacy_causal.batch.settings import CLAIM
from spacy_causal.records import Judgement

Values = tuple[Any, ...]
"""A row without its id and kept columns."""


class Sentence(NamedTuple):
    text: str
    """As it was scored, with any whitespace at its edges."""
    start: int
    judgement: Judgement

    @property
    def values(self) -> Values:
        start = self.start + len(self.text) - len(self.text.lstrip())
        text = self.text.strip()
        return text, start, start + len(text), self.judgement.probability


def claim_rows(sentences: Sequence[Sentence]) -> Iterator[Values]:
    for sentence in sentences:
        if sentence.judgement.causal and not sentence.judgement.links:
            yield *sentence.values, *[None] * len(CLAIM)
        for link in sentence.judgement.links:
            values = sentence.values
            for offsets in link:
                if offsets:
                    start, end = offsets
                    values += sentence.text[start:end], sentence.start + start, sentence.start + end
                else:
                    values += None, None, None
            yield values


def sentence_rows(sentences: Sequence[Sentence]) -> Iterator[Values]:
    for sentence in sentences:
        yield *sentence.values, sentence.judgement.causal


def document_rows(sentences: Sequence[Sentence]) -> Iterator[Values]:
    causal = sum(sentence.judgement.causal for sentence in sentences)
    best = max((sentence.judgement.probability for sentence in sentences), default=0.0)
    yield len(sentences), causal, best, causal > 0


ROWS = {"claims": claim_rows, "sentences": sentence_rows, "documents": document_rows}
