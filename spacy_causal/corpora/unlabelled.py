"""Plain text as sentences to distil on."""

from collections.abc import Iterable
from itertools import pairwise

from spacy_causal.corpora.splits import fingerprint
from spacy_causal.sentences import sentence_starts

LONGEST = 450
"""Characters. Longer sentences are mostly tables and lists, and cost the most."""


def distinct_sentences(documents: Iterable[str]) -> list[str]:
    """Sentences of two words or more, in the order of their hashes: any start is a fair sample."""
    found: dict[int, str] = {}
    for text in documents:
        for start, end in pairwise([0, *sentence_starts(text), len(text)]):
            sentence = " ".join(text[start:end].split())
            if " " in sentence and len(sentence) <= LONGEST:
                found.setdefault(fingerprint(sentence), sentence)
    return [found[key] for key in sorted(found)]
