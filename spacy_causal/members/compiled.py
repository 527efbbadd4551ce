"""A model that runs on the int8 engine, without torch."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Span
from tokenizers import Encoding

from spacy_causal.errors import SettingError
from spacy_causal.manifest import WEIGHTS, damaged
from spacy_causal.members.alignment import Words
from spacy_causal.members.engine import Engine, Reading
from spacy_causal.members.folder import read_folder, write_folder
from spacy_causal.members.protocol import Hardware, squeezed
from spacy_causal.pointers import repeats
from spacy_causal.records import Link, Prediction
from spacy_causal.windows import windows


class CompiledMember:
    def __init__(self, folder: Path, head: str | None, hardware: Hardware):
        self._manifest, self._encoder, self._arrays, self._tokenizer = read_folder(folder)
        heads = self._manifest.heads
        self._name = head or next(iter(heads))
        if self._name not in heads:
            raise SettingError(f"{folder} has no head '{head}'. Use one of: {', '.join(heads)}.")
        self._head = heads[self._name]
        self._hardware = hardware
        try:
            self._start()
        except KeyError as error:
            raise damaged(folder / WEIGHTS, error) from error

    def _start(self) -> None:
        # Text that happens to contain "[SEP]" or "</s>" is only text.
        self._tokenizer.encode_special_tokens = True
        self._engine = Engine(self._encoder, self._arrays, self._name, self._head, self._hardware)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    @property
    def threshold(self) -> float:
        return self._head.threshold

    @property
    def gives_relations(self) -> bool:
        return self._head.relations

    def predict(self, spans: Sequence[Span], cutoffs: np.ndarray) -> list[Prediction]:
        encodings = [self._tokenizer.encode(squeezed(span)) for span in spans]
        ranges = [windows(len(encoding) - 2, self._head.window - 2) for encoding in encodings]
        inputs = []
        for encoding, found in zip(encodings, ranges, strict=True):
            first, *pieces, last = encoding.ids
            inputs += [[first, *pieces[start:end], last] for start, end in found]
        readings = iter(self._engine.read(inputs, cutoffs.repeat([len(r) for r in ranges])))
        return [
            _combine(span, encoding, found, list(islice(readings, len(found))), self.threshold)
            for span, encoding, found in zip(spans, encodings, ranges, strict=True)
        ]

    def to_disk(self, folder: Path) -> None:
        # The head in use goes first, which makes it the folder's default.
        heads = {self._name: self._head} | self._manifest.heads
        manifest = self._manifest.model_copy(update={"heads": heads})
        write_folder(folder, manifest, self._arrays, self._tokenizer)


def _combine(
    span: Span,
    encoding: Encoding,
    ranges: list[tuple[int, int]],
    readings: list[Reading],
    threshold: float,
) -> Prediction:
    """The best window's probability, and its links with those of any other causal window."""
    probability = max(reading.probability for reading in readings)
    pointed = [
        (reading, bounds)
        for reading, bounds in zip(readings, ranges, strict=True)
        if reading.pointers is not None and reading.probability >= min(probability, threshold)
    ]
    if not pointed or " " not in squeezed(span):
        return Prediction(probability)
    words, offsets = Words(span), encoding.offsets[1:-1]
    links: list[Link] = []
    for reading, (start, end) in sorted(pointed, key=lambda pair: -pair[0].probability):
        for link in words.links(reading, offsets[start:end]):
            if not any(repeats(link, other) for other in links):
                links.append(link)
    return Prediction(probability, tuple(sorted(links, key=lambda link: link.position)))
