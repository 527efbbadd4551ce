"""`doc._.causal_features`: a summary of what was found in the sentences.

Each finding is stored with its place, so that any Span can have features of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from typing import Any

from spacy.tokens import Doc, Span, Token

from spacy_causal import storage

RECORD = "causal_features"
Finding = tuple[int, int, Any]
"""Start and end, in characters from the start of the sentence, and what is there."""
Findings = dict[str, list[Finding]]
Features = dict[str, dict[str, float]]
_ALWAYS_GIVEN = (
    "polarity:positive",
    "polarity:negative",
    "polarity:neutral",
    "money",
    "percent",
    "cardinal",
    "modal",
    "connective",
)


def finding(origin: int, first: Token, last: Token, value: Any) -> Finding:
    return first.idx - origin, last.idx + len(last) - origin, value


def get_features(within: Doc | Span) -> Features | None:
    """None where the component has not run."""
    span = within[:]
    records = storage.read_records(_whole_sentences(within), RECORD)
    if not records:
        return None
    found: dict[str, list[Any]] = defaultdict(list)
    for sentence, findings in records:
        low, high = span.start_char - sentence.start_char, span.end_char - sentence.start_char
        for kind, placed in findings.items():
            found[kind] += [value for start, end, value in placed if low <= start and end <= high]
    lengths = found["verb_phrases"]
    return {
        "lexical": {
            **dict.fromkeys(_ALWAYS_GIVEN, 0),
            **Counter(chain(*found["counted"], *found["levin"])),
            **dict.fromkeys(found["present"], 1),
            "levin_pairs": _pairs_sharing_a_class(found["levin"]),
            "verb_phrase_length": sum(lengths) / len(lengths) if lengths else 0.0,
        },
        "dependency": dict.fromkeys(found["dependency"], 1),
        "constituency": dict.fromkeys(found["constituency"], 1),
    }


def _whole_sentences(within: Doc | Span) -> Doc | Span:
    if isinstance(within, Doc) or not len(within) or not within.doc.has_annotation("SENT_START"):
        return within
    return within.doc[within[0].sent.start : within[-1].sent.end]


def _pairs_sharing_a_class(verbs: Iterable[Sequence[str]]) -> int:
    alike = Counter(map(frozenset, verbs))
    return sum(count * (count - 1) // 2 for count in alike.values()) + sum(
        alike[one] * alike[other]
        for one, other in combinations(alike, 2)
        if not one.isdisjoint(other)
    )
