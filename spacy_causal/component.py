"""The `causal_fusion` pipeline component."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from spacy_causal import storage
from spacy_causal.errors import SettingError
from spacy_causal.folders import staged
from spacy_causal.manifest import Manifest
from spacy_causal.members.fused import FusedMember, member_folder
from spacy_causal.members.protocol import Hardware, Member
from spacy_causal.members.sources import open_folder, parse_members
from spacy_causal.members.textcat import DEFAULT_LABEL
from spacy_causal.metrics import classification
from spacy_causal.piping import ChunkedPipe
from spacy_causal.records import Judgement
from spacy_causal.sentences import has_words, sentence_starts
from spacy_causal.verdict import relations_of

Judged = list[tuple[Span, Judgement]]
_CHUNK_SENTENCES = 4096


class CausalFusion(ChunkedPipe):
    def __init__(
        self,
        nlp: Language,
        name: str = "causal_fusion",
        *,
        members: Any = None,
        unit: str = "sentence",
        threshold: float | None = None,
        relations: bool = True,
        spans_key: str | None = None,
        device: str = "cpu",
        threads: int | None = None,
    ):
        _require("unit", unit, unit in ("sentence", "doc"), '"sentence" or "doc"')
        _require("threshold", threshold, threshold is None or 0 <= threshold <= 1, "0 to 1")
        _require("device", device, device in ("cpu", "cuda"), '"cpu" or "cuda"')
        _require("threads", threads, threads is None or threads >= 1, "1 or more")
        self.nlp = nlp
        self.name = name
        self.unit = unit
        self.relations = relations
        self.spans_key = spans_key
        self._threshold = threshold
        self._hardware = Hardware(device, threads)
        self._sources = parse_members(members)
        self._loaded: dict[str, Member] = {}
        self._fusion: FusedMember | None = None

    @property
    def fusion(self) -> FusedMember:
        """The members, opened on first use: `spacy.load` builds a component before it loads it."""
        if self._fusion is None:
            members = {
                name: self._loaded.get(name) or source.open(self.nlp, self._hardware)
                for name, source in self._sources.items()
            }
            weights = {name: source.weight for name, source in self._sources.items()}
            self._fusion = FusedMember(members, weights, self._threshold)
        return self._fusion

    @property
    def threshold(self) -> float:
        return self.fusion.threshold

    def predict(self, docs: Sequence[Doc]) -> list[Judged]:
        """Judge each Doc's passages. A Doc that has no sentence boundaries gets them."""
        passages = [self._passages(doc) for doc in docs]
        flat = [span for spans in passages for span in spans]
        judgements = chain.from_iterable(map(self._judge, minibatch(flat, _CHUNK_SENTENCES)))
        return [list(zip(spans, islice(judgements, len(spans)), strict=True)) for spans in passages]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Judged]) -> None:
        for doc, judged in zip(docs, predictions, strict=True):
            storage.write(doc, judged)
            if self.spans_key is not None:
                found = (r for pair in judged for r in relations_of(*pair))
                spans = (s for r in found for s in (r.cause, r.effect, r.signal) if s is not None)
                doc.spans[self.spans_key] = sorted(set(spans))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Compare each Doc's verdict with its reference's `cats`, for `spacy evaluate`."""
        labels = [DEFAULT_LABEL, *(s.label for s in self._sources.values() if s.label)]
        gold, predicted = [], []
        for example in examples:
            cats = example.reference.cats
            if label := next((label for label in labels if label in cats), None):
                gold.append(cats[label] >= 0.5)
                predicted.append(bool(example.predicted._.causal))
        scores = classification(gold, predicted) if gold else {}
        names = {"p": "precision", "r": "recall", "f": "f1", "accuracy": "accuracy", "mcc": "mcc"}
        return {f"causal_{short}": scores.get(name) for short, name in names.items()}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write every member that is not a component of the pipeline itself."""
        fusion = self.fusion  # Opened first, in case it is read from the folder it replaces.
        with staged(Path(path), replace=True) as new:
            for name, folder in fusion.lay_out(new).items():
                if not self._sources[name].component:
                    fusion.members[name].to_disk(folder)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "CausalFusion":
        for position, name in enumerate(Manifest.read(Path(path)).members):
            if name in self._sources and not self._sources[name].component:
                folder = member_folder(Path(path), position)
                self._loaded[name] = open_folder(folder, self._hardware, self._sources[name].label)
        self._fusion = None
        return self

    def _passages(self, doc: Doc) -> list[Span]:
        if not doc.has_annotation("SENT_START") and "sents" not in doc.user_hooks:
            starts = np.full(len(doc), -1)
            tokens = doc.to_array(IDX).astype(int).searchsorted([0, *sentence_starts(doc.text)])
            starts[tokens[tokens < len(doc)]] = 1
            doc.from_array([SENT_START], cast(Any, starts.astype(np.uint64)))
        return list(doc.sents) if self.unit == "sentence" and len(doc) else [doc[:]]

    def _judge(self, spans: Sequence[Span]) -> Iterator[Judgement]:
        fusion = self.fusion
        worded = [any(has_words(token.text) for token in span) for span in spans]
        readable = list(compress(spans, worded))
        cutoffs = np.full(len(readable), fusion.threshold if self.relations else np.inf)
        predictions, scores = fusion.predict_with_scores(readable, cutoffs)
        rows = zip(predictions, *(column.tolist() for column in scores.values()), strict=True)
        for is_read in worded:
            if is_read:
                (probability, links), *own = next(rows)
                causal = probability >= fusion.threshold
                yield Judgement(probability, causal, dict(zip(scores, own, strict=True)), links)
            else:
                yield Judgement(0.0, False, dict.fromkeys(scores, 0.0))


def _require(setting: str, value: Any, holds: bool, allowed: str) -> None:
    if not holds:
        raise SettingError(f"The setting '{setting}' is {value!r}. Use {allowed}.")
