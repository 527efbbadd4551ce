"""What the speed benchmarks share."""

import time
from collections.abc import Callable, Iterable

import spacy
from spacy.language import Language
from spacy.tokens import Doc


def pipeline(base: str = "blank:en", **config: object) -> Language:
    nlp = spacy.load(base)
    nlp.add_pipe("causal_fusion", config=config)
    nlp("Warm up.")
    return nlp


def read_claims(docs: Iterable[Doc]) -> int:
    """Touch every claim's spans, as a user would, and count the sentences."""
    sentences = 0
    for doc in docs:
        verdict = doc._.causal
        sentences += len(verdict.judged)
        for relation in verdict.relations:
            _ = relation.cause.text, relation.effect.text
    return sentences


def rate(run: Callable[[], int]) -> float:
    """Items a second, of a call that returns how many it did."""
    start = time.perf_counter()
    return run() / (time.perf_counter() - start)
