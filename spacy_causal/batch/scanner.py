"""The work of one worker: a chunk of documents in, finished rows out."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy_causal.batch.documents import Chunk, Document
from spacy_causal.batch.formats import WRITERS
from spacy_causal.batch.pipeline import Pipeline
from spacy_causal.batch.settings import SHAPES, Settings
from spacy_causal.batch.shapes import ROWS, Sentence
from spacy_causal.corpora.tables import BadRecord
from spacy_causal.errors import CausalError

COUNTS = ("records", "documents", "empty", "bad", "sentences", "causal_sentences", "rows")


class Result(NamedTuple):
    data: bytes
    counts: Counter[str]
    bad: list[BadRecord]


@dataclass
class Scanner:
    """Loads its model on first use, and is sent to another process without it."""

    settings: Settings
    writer: str
    threads: int | None
    _pipeline: Pipeline | None = None

    def load(self) -> Pipeline:
        self._pipeline = self._pipeline or Pipeline(self.settings, self.threads)
        return self._pipeline

    def __reduce__(self) -> tuple[Any, ...]:
        return Scanner, (self.settings, self.writer, self.threads)

    def __call__(self, chunk: Chunk) -> Result:
        judged = iter(self._judge([item for item in chunk if isinstance(item, Document)]))
        names = SHAPES[self.settings.rows][1:]
        counts: Counter[str] = Counter()
        rows, bad = [], []
        for item in chunk:
            if isinstance(item, BadRecord):
                bad.append(item)
            elif isinstance(sentences := next(judged), BadRecord):
                bad.append(sentences)
            else:
                counts["documents"] += 1
                counts["empty"] += not sentences
                counts["sentences"] += len(sentences)
                counts["causal_sentences"] += sum(one.judgement.causal for one in sentences)
                for values in ROWS[self.settings.rows](sentences):
                    rows.append({"id": None} | dict(zip(names, values, strict=True)) | item.carried)
        counts.update(records=len(chunk), bad=len(bad), rows=len(rows))
        return Result(WRITERS[self.writer](rows).encode(), counts, bad)

    def _judge(self, documents: list[Document]) -> list[list[Sentence] | BadRecord]:
        """A text that the model fails on must not stop every attempt at the same place."""
        pipeline = self.load()
        try:
            return [*pipeline.judge([document.text for document in documents])]
        except (CausalError, MemoryError, OSError):
            raise
        except Exception as error:
            pipeline.judge(["Rain caused floods."])  # If this fails too, no text is to blame.
            if len(documents) > 1:
                return [self._judge([document])[0] for document in documents]
            problem = f"the model failed on this text ({error!r})"
            return [BadRecord(document.file, document.line, problem) for document in documents]
