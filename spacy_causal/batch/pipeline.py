"""The pipeline that `--model` names, kept at a steady size over any number of texts."""

import gc
import re
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from spacy_causal.batch.settings import Settings
from spacy_causal.batch.shapes import Sentence
from spacy_causal.component import CausalFusion
from spacy_causal.corpora.rows import RECORD_LIMIT
from spacy_causal.members.compiled import CompiledMember
from spacy_causal.members.fused import FusedMember
from spacy_causal.members.pipeline import CONFIG, fusions_in
from spacy_causal.members.protocol import Member
from spacy_causal.members.sources import model_folder, model_setting
from spacy_causal.members.textcat import load_pipeline

MOST_NEW_STRINGS = 30_000
"""A vocabulary keeps every word that it meets, so it is replaced when it has grown by this."""
_UNBROKEN = re.compile(r"(?<!\S)\S{300}")


class Pipeline:
    def __init__(self, settings: Settings, threads: int | None):
        self._model = settings.model
        chosen: dict[str, Any] = {"unit": settings.unit, "threshold": settings.threshold}
        self._config = {name: value for name, value in chosen.items() if value is not None}
        relations = settings.rows == "claims"
        self._config |= {"device": settings.device, "threads": threads, "relations": relations}
        self._load()

    def judge(self, texts: list[str]) -> list[list[Sentence]]:
        """Each text's sentences, without the blank ones."""
        if len(self._nlp.vocab.strings) > self._most_strings:
            self._forget_words()
        tokenizer: Any = self._nlp.tokenizer
        plain = isinstance(tokenizer, Tokenizer) and tokenizer.token_match is None
        if plain and any(map(_UNBROKEN.search, texts)):
            # Splitting a run such as "!!!!" takes time that grows with the square of its length.
            tokenizer.token_match = _UNBROKEN.match
        docs = list(self._nlp.pipe(texts, disable=self._not_needed))
        found = []
        for text, judged in zip(texts, self.component.predict(docs), strict=True):
            sentences = (
                Sentence(text[span.start_char : span.end_char], span.start_char, judgement)
                for span, judgement in judged
            )
            found.append([sentence for sentence in sentences if sentence.text.strip()])
        return found

    def _load(self) -> None:
        nlp, name = open_model(self._model, self._config)
        self.component: CausalFusion = nlp.get_pipe(name)  # type: ignore[assignment]
        self.threshold = self.component.threshold  # This opens the members.
        self._not_needed = nlp.pipe_names[nlp.pipe_names.index(name) :]
        self._use(nlp)

    def _use(self, nlp: Language) -> None:
        nlp.max_length = RECORD_LIMIT
        self._nlp = nlp
        self._most_strings = len(nlp.vocab.strings) + MOST_NEW_STRINGS

    def _forget_words(self) -> None:
        # Not `memory_zone`: it turns off the tokenizer's cache, and misses a member's vocabulary.
        saved = (model_folder(self._model) / CONFIG).exists()
        if saved or not _is_compiled(self.component.fusion):
            self._load()
        else:
            self.component.nlp = spacy.blank("en")
            self._use(self.component.nlp)
        gc.collect()


def _is_compiled(member: Member) -> bool:
    if isinstance(member, FusedMember):
        return all(map(_is_compiled, member.members.values()))
    return isinstance(member, CompiledMember)


def open_model(model: str, config: dict[str, Any]) -> tuple[Language, str]:
    """A saved pipeline that has `causal_fusion` runs as it is. Any other model is a member."""
    folder = model_folder(model)
    if (folder / CONFIG).is_file() and (fusions := fusions_in(folder)):
        return load_pipeline(folder, {"components": {fusions[-1]: config}}), fusions[-1]
    nlp = spacy.blank("en")
    nlp.add_pipe("causal_fusion", config={"members": model_setting(model), **config})
    return nlp, "causal_fusion"
