"""The objects that users read: `doc._.causal` and `span._.causal`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from spacy.tokens import Doc, Span

from spacy_causal import storage
from spacy_causal.highlight import notebook_html
from spacy_causal.records import Judgement, Link, Offsets

ROLES = Link._fields


@dataclass(frozen=True)
class Relation:
    """One causal claim."""

    cause: Span
    effect: Span
    signal: Span | None

    def to_dict(self) -> dict[str, Any]:
        return {role: _describe(getattr(self, role)) for role in ROLES}


class Verdict:
    """What was found in a Doc or in one sentence. True if some sentence is causal."""

    def __init__(self, judged: Sequence[tuple[Span, Judgement]]):
        self.judged = judged
        """Every scored sentence with its judgement, in text order."""
        self._best = max((judgement for _, judgement in judged), key=lambda j: j.probability)

    def __bool__(self) -> bool:
        return any(judgement.causal for _, judgement in self.judged)

    @property
    def probability(self) -> float:
        """That of the highest-scoring sentence."""
        return self._best.probability

    @property
    def scores(self) -> dict[str, float]:
        """Each member's probability for the highest-scoring sentence."""
        return self._best.scores

    @property
    def sentences(self) -> list[Span]:
        """The causal sentences."""
        return [sentence for sentence, judgement in self.judged if judgement.causal]

    @cached_property
    def relations(self) -> list[Relation]:
        """The claims, in text order."""
        return [found for pair in self.judged for found in relations_of(*pair)]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. Offsets count characters in the Doc's text."""
        return {
            "causal": bool(self),
            "probability": self.probability,
            "scores": dict(self.scores),
            "sentences": [_describe(sentence) for sentence in self.sentences],
            "relations": [relation.to_dict() for relation in self.relations],
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return (
            f"Verdict(causal={bool(self)}, probability={self.probability:.3f}, "
            f"relations={self.relations})"
        )

    def _repr_html_(self) -> str:
        return notebook_html([(sentence.text, judgement) for sentence, judgement in self.judged])


def get_verdict(within: Doc | Span) -> Verdict | None:
    """None where `within` holds no whole scored sentence."""
    judged = storage.read(within)
    return Verdict(judged) if judged else None


def relations_of(sentence: Span, judgement: Judgement) -> list[Relation]:
    def span(offsets: Offsets, role: str) -> Span:
        start, end = (sentence.start_char + offset for offset in offsets)
        # Tokens may have been merged since the sentence was scored.
        return cast(Span, sentence.doc.char_span(start, end, role.upper(), alignment_mode="expand"))

    return [
        Relation(span(cause, "cause"), span(effect, "effect"), signal and span(signal, "signal"))
        for cause, effect, signal in judgement.links
    ]


def _describe(span: Span | None) -> dict[str, Any] | None:
    if span is None:
        return None
    return {"text": span.text, "start": span.start_char, "end": span.end_char}
