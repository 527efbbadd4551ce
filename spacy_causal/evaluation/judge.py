"""A model's answers for labelled texts, each scored as one passage."""

import copy
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_causal.batch.pipeline import open_model
from spacy_causal.component import CausalFusion
from spacy_causal.corpora.splits import fingerprint
from spacy_causal.errors import InputError, SettingError
from spacy_causal.manifest import MANIFEST, Manifest
from spacy_causal.members.sources import BUNDLED_MODELS, model_folder
from spacy_causal.records import Judgement, Link, Passage

Model = Language | str | Path
"""A pipeline with `causal_fusion`, the name of a bundled model, or a model folder."""
TRAINED_ON = "trained_on"
"""In an adapted model's `about`: the `text_key` of every row that it learned from."""
_CHUNK = 1000
log = logging.getLogger("spacy_causal")


def text_key(text: str) -> str:
    return f"{fingerprint(text):016x}"


def model_option(model: str | Path) -> str:
    """As `--model` takes it: a folder that has a bundled model's name is still a folder."""
    return f"./{model}" if isinstance(model, Path) and str(model) in BUNDLED_MODELS else str(model)


class Judge:
    def __init__(self, model: Model, threshold: float | None = None):
        if not isinstance(model, Language):
            model = model_option(model)
            nlp, _ = open_model(model, {} if threshold is None else {"threshold": threshold})
        elif threshold is None:
            nlp = model
        else:
            raise SettingError("A pipeline has its own threshold. Set it in causal_fusion.")
        found = [part for _, part in nlp.pipeline if isinstance(part, CausalFusion)]
        if not found:
            raise SettingError('Nothing to evaluate: add "causal_fusion" to the pipeline.')
        self._component = copy.copy(found[-1])
        self._component.unit = "doc"
        fusion = self._component.fusion
        self.name = " + ".join(fusion.members) if isinstance(model, Language) else model
        self.threshold = fusion.threshold
        self.gives_relations = fusion.gives_relations
        self.trained_on = _trained_on(model)

    def seen(self, passages: Sequence[Passage]) -> np.ndarray:
        """Whether the model was adapted on each passage."""
        return np.array([text_key(passage.text) in self.trained_on for passage in passages])

    def judge(self, passages: Sequence[Passage], relations: bool = False) -> list[Judgement]:
        """The verdicts at the model's threshold."""
        self._component.relations = relations
        return [
            judged[0][1]
            for docs in self._docs(passages)
            for judged in self._component.predict(docs)
        ]

    def links(self, passages: Sequence[Passage]) -> list[tuple[Link, ...]]:
        """The relations at threshold 0: those given if the passage is known to be causal."""
        return [
            prediction.links
            for docs in self._docs(passages)
            for prediction in self._component.fusion.predict(
                [doc[:] for doc in docs], np.zeros(len(docs))
            )
        ]

    def _docs(self, passages: Sequence[Passage]) -> Iterator[list[Doc]]:
        nlp = self._component.nlp
        for passage in passages:
            if len(passage.text) > nlp.max_length:
                raise InputError(
                    f"The text of {passage.id or 'a passage'} has {len(passage.text):,} "
                    f"characters, and the limit is {nlp.max_length:,}. Give each sentence a row."
                )
        for start in range(0, len(passages), _CHUNK):
            if start:
                log.info("%s: scored %d of %d rows", self.name, start, len(passages))
            yield [nlp.make_doc(passage.text) for passage in passages[start : start + _CHUNK]]


def _trained_on(model: Language | str) -> set[str]:
    if isinstance(model, Language):
        return set()
    folder = model_folder(model)
    about = Manifest.read(folder).about if (folder / MANIFEST).exists() else {}
    return set(about.get(TRAINED_ON, ()))
