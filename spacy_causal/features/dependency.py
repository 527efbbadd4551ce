"""Dependency rules: a word's tag with the labels of its dependents, as in `VBD <- nsubj dobj`."""

from collections.abc import Sequence

from spacy.tokens import Token

from spacy_causal.features.summary import Finding, finding


def dependency_findings(words: Sequence[Token], origin: int) -> list[Finding]:
    rules = {word.i: f"{word.tag_} <-" for word in words}
    for word in words:
        if (head := word.head.i) != word.i and head in rules:
            rules[head] += f" {word.dep_}"
    return [finding(origin, word, word, rules[word.i]) for word in words]
