"""Production rules, as in `S -> NP VP .` and `VBD -> 'rose'`."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.tokens import Span

from spacy_causal.features.summary import Finding, finding


def constituency_findings(trees: Sequence[Any], sentence: Span) -> Iterator[Finding]:
    """The rules under the roots of NLTK `trees`, whose leaves are positions in `sentence`."""
    for node in (node for tree in trees for child in tree for node in child.subtrees()):
        leaves = node.leaves()
        first, last = sentence[leaves[0]], sentence[leaves[-1]]
        if isinstance(node[0], int):
            made_of = f"'{first.lower_}'"
        else:
            made_of = " ".join(part.label() for part in node)
        yield finding(sentence.start_char, first, last, f"{node.label()} -> {made_of}")
