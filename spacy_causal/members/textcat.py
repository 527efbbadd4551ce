"""Any spaCy textcat as a member."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import TextCategorizer, Tok2Vec
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Span

from spacy_causal.errors import CausalError, ModelError, SettingError
from spacy_causal.manifest import damaged
from spacy_causal.members.protocol import squeezed
from spacy_causal.records import Prediction
from spacy_causal.windows import windows

DEFAULT_LABEL = "CAUSAL"
_BATCH = 16


class TextcatMember:
    """Scores fresh Docs, so that it neither reads nor overwrites another component's results."""

    threshold = None
    gives_relations = False

    def __init__(self, nlp: Language, component: str, label: str | None, own: bool = False):
        self.nlp = nlp
        self._own = own
        """Whether `nlp` serves only this member, so that it may forget the words it meets."""
        self.textcat: Any = dict(nlp.components).get(component)
        if not isinstance(self.textcat, TextCategorizer):
            raise SettingError(
                f"The pipeline has no textcat named '{component}'. "
                f"Add it, or name one of these: {_textcats(nlp)}."
            )
        label = label or DEFAULT_LABEL
        if label not in self.textcat.labels:
            raise SettingError(
                f"The textcat '{component}' has no label '{label}'. "
                f'Set the member\'s "label" to the causal one of: {list(self.textcat.labels)}.'
            )
        self.column = self.textcat.labels.index(label)
        self._upstream = _upstream(nlp, component)
        parts = (part for part in (self.textcat, *self._upstream) if hasattr(part, "model"))
        nodes = (node for part in parts for node in part.model.walk())
        self.encoder: Any = next((node for node in nodes if hasattr(node, "tokenizer")), None)
        """The spacy-transformers layer that the textcat reads, if there is one."""

    @property
    def window(self) -> int:
        """Word pieces that the encoder reads at once, the two special ones included."""
        # RoBERTa keeps two of its positions for padding.
        positions = self.encoder.transformer.config.max_position_embeddings - 2
        return min(self.encoder.tokenizer.model_max_length, positions)

    @classmethod
    def from_pipeline(cls, nlp: Language, path: Path, label: str | None) -> "TextcatMember":
        """The first textcat that has the label, in the pipeline that was loaded from `path`."""
        names = _textcats(nlp)
        if not names:
            raise ModelError(
                f"The pipeline at {path} has no textcat. Name one that has, "
                "or a folder written by `spacy-causal export`."
            )
        wanted = label or DEFAULT_LABEL
        labelled = [name for name in names if wanted in dict(nlp.components)[name].labels]  # type: ignore[attr-defined]
        return cls(nlp, (labelled or names)[0], label, own=True)

    def predict(self, spans: Sequence[Span], cutoffs: np.ndarray) -> list[Prediction]:
        texts = [(row, text) for row, span in enumerate(spans) for text in self._windows(span)]
        texts.sort(key=lambda pair: len(pair[1]))
        best = np.zeros(len(spans))
        for start in range(0, len(texts), _BATCH):
            rows, batch = zip(*texts[start : start + _BATCH], strict=True)
            with self.nlp.memory_zone() if self._own else nullcontext():
                docs = [self.nlp.make_doc(text) for text in batch]
                for component in self._upstream:
                    docs = [component(doc) for doc in docs]
                scores = self.textcat.model.ops.to_numpy(self.textcat.predict(docs))
            np.maximum.at(best, list(rows), scores[:, self.column])
        return list(map(Prediction, best.tolist()))

    def to_disk(self, folder: Path) -> None:
        self.nlp.to_disk(folder)

    def _windows(self, span: Span) -> list[str]:
        text = squeezed(span)
        if self.encoder is None:
            return [text]
        pieces = self.encoder.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        if len(pieces) <= self.window - 2:
            return [text]
        # A window that starts inside a word may split into a few more pieces.
        ranges = windows(len(pieces), self.window - 6)
        return [text[pieces[start][0] : pieces[end - 1][1]] for start, end in ranges]


def load_pipeline(path: Path, overrides: dict[str, Any] | None = None) -> Language:
    try:
        return spacy.load(path, config=overrides or {})
    except CausalError:
        raise
    except Exception as error:  # Each component fails in its own way.
        raise damaged(path, error) from error


def _textcats(nlp: Language) -> list[str]:
    return [name for name, part in nlp.components if isinstance(part, TextCategorizer)]


def _upstream(nlp: Language, textcat: str) -> list[Any]:
    """The components whose output the textcat reads: its encoder, and annotators."""
    before = dict(nlp.components[: nlp.component_names.index(textcat)])
    names = set(nlp.config["training"].get("annotating_components", ()))
    for node in dict(nlp.components)[textcat].model.walk():  # type: ignore[attr-defined]
        if hasattr(node, "upstream_name"):
            encoders = [
                name
                for name, part in before.items()
                if node.upstream_name in ("*", name)
                # Not `listening_components`, which leaves out a disabled textcat.
                and hasattr(part, "find_listeners")
                and isinstance(part, Tok2Vec) == isinstance(node, Tok2VecListener)
            ]
            if not encoders:
                raise SettingError(
                    f"The textcat '{textcat}' listens to an encoder that is not before it in the "
                    'pipeline. Add that too, or give the textcat\'s own pipeline as "path".'
                )
            names.add(encoders[-1])
    return [part for name, part in before.items() if name in names]
