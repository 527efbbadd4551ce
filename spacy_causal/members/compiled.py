"""A model that runs on the int8 engine, without torch."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Span
from tokenizers import Tokenizer

from spacy_causal.errors import SettingError
from spacy_causal.manifest import WEIGHTS, damaged
from spacy_causal.members.alignment import Words
from spacy_causal.members.engine import Engine, Reading, Request
from spacy_causal.members.folder import read_folder, write_folder
from spacy_causal.members.protocol import Hardware, squeezed
from spacy_causal.pointers import repeats
from spacy_causal.records import Link, Offsets, Prediction
from spacy_causal.windows import framed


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
        passages = [_Passage(span, self._tokenizer) for span in spans]
        requests = (
            request
            for passage, cutoff in zip(passages, cutoffs.tolist(), strict=True)
            for request in passage.requests(self._head.window, cutoff)
        )
        for request, reading in self._engine.read(requests):
            passage, bounds = request.origin
            passage.note(bounds, reading)
        return [passage.prediction(self.threshold) for passage in passages]

    def to_disk(self, folder: Path) -> None:
        # The head in use goes first, which makes it the folder's default.
        heads = {self._name: self._head} | self._manifest.heads
        manifest = self._manifest.model_copy(update={"heads": heads})
        write_folder(folder, manifest, self._arrays, self._tokenizer)


class _Passage:
    """A span on its way through the engine, in one window or several."""

    def __init__(self, span: Span, tokenizer: Tokenizer):
        self._span = span
        self._tokenizer = tokenizer
        self._read: list[tuple[float, Offsets, list[Link]]] = []

    def requests(self, window: int, cutoff: float) -> Iterator[Request]:
        self._text = squeezed(self._span)
        self._encoding = self._tokenizer.encode(self._text)
        for bounds, pieces in framed(self._encoding.ids, window).items():
            yield Request(pieces, cutoff, (self, bounds))

    def note(self, bounds: Offsets, reading: Reading) -> None:
        links = []
        if reading.pointers is not None and " " in self._text:
            words, offsets = self._alignment
            links = words.links(reading, offsets[slice(*bounds)])
        self._read.append((reading.probability, bounds, links))

    @cached_property
    def _alignment(self) -> tuple[Words, list[Offsets]]:
        return Words(self._span), self._encoding.offsets[1:-1]

    def prediction(self, threshold: float) -> Prediction:
        """The best window's probability, and its links with those of any other causal window."""
        read = sorted(self._read, key=lambda window: (-window[0], window[1]))
        best = read[0][0]
        links: list[Link] = []
        for probability, _, found in read:
            for link in found if probability >= min(best, threshold) else ():
                if not any(repeats(link, other) for other in links):
                    links.append(link)
        return Prediction(best, tuple(sorted(links, key=lambda link: link.position)))
