"""What both components do alike: streaming Docs in chunks, and saving to bytes."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc

# Enough to fill batches of equal length, and little enough to keep memory small.
_CHUNK_TOKENS = 50_000


class ChunkedPipe(Pipe):
    name: str

    def predict(self, docs: Sequence[Doc]) -> Sequence[Any]:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Any]) -> None:
        raise NotImplementedError

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        raise NotImplementedError

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _chunks(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            self.to_disk(folder := Path(scratch, "component"))
            files = (path for path in sorted(folder.rglob("*")) if path.is_file())
            return srsly.msgpack_dumps(
                {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
            )

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in srsly.msgpack_loads(data).items():
                path = Path(scratch, name).resolve()
                path.relative_to(Path(scratch).resolve())  # Raises if a name leads outside.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            return self.from_disk(scratch)


def _chunks(docs: Iterable[Doc], most: int) -> Iterator[list[Doc]]:
    chunk: list[Doc] = []
    tokens = 0
    for doc in docs:
        chunk.append(doc)
        tokens += len(doc)
        if tokens >= _CHUNK_TOKENS or len(chunk) >= most:
            yield chunk
            chunk, tokens = [], 0
    if chunk:
        yield chunk
