"""Penn Treebank files as benepar reads them, and the bracket score."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benepar.ptb_unescape import guess_space_after, ptb_unescape
from nltk import Tree

from spacy_causal.errors import InputError
from spacy_causal.features.parser import Word

_PUNCTUATION = {",", ":", ".", "``", "''"}


def read_trees(folder: Path) -> Iterator[Tree]:
    """The trees of the .mrg files under `folder`, without traces and function tags."""
    files = sorted(folder.rglob("*.mrg"))
    if not files:
        raise InputError(
            f"There are no Treebank files (*.mrg) under {folder}. For NLTK's sample, run "
            "`python -m nltk.downloader -d assets/downloads treebank`, or set vars.treebank."
        )
    for file in files:
        try:
            trees = Tree.fromstring(f"(FILE {file.read_text(encoding='utf-8-sig')})")
        except ValueError as error:
            raise InputError(f"{file} is damaged ({error}). Copy it again.") from error
        for tree in trees:
            if children := _bare(tree if tree.label() in ("", "TOP", "ROOT") else [tree]):
                yield Tree("TOP", children)


def words_of(tree: Tree) -> list[Word]:
    leaves, tags = zip(*tree.pos(), strict=True)
    return list(map(Word, ptb_unescape(leaves), guess_space_after(leaves), tags))


def bracket_f1(gold: Sequence[Tree], predicted: Sequence[Sequence[Tree]]) -> float:
    """Labelled bracket F1. As in EVALB, punctuation is ignored and PRT counts as ADVP."""
    matched = total = 0
    for tree, parts in zip(gold, predicted, strict=True):
        wanted, found = _brackets([tree]), _brackets(parts)
        matched += 2 * (wanted & found).total()
        total += wanted.total() + found.total()
    return matched / total


def _bare(nodes: Iterable[Tree]) -> list[Tree]:
    kept = []
    for node in nodes:
        if isinstance(node[0], str):
            if node.label() != "-NONE-":
                kept.append(node)
        elif children := _bare(node):
            kept.append(Tree(re.split("[-=|]", node.label())[0], children))
    return kept


def _brackets(parts: Sequence[Tree]) -> Counter[tuple[str, int, int]]:
    brackets: Counter[tuple[str, int, int]] = Counter()

    def walk(node: Tree, start: int) -> int:
        if not isinstance(node[0], Tree):
            return start + (node.label() not in _PUNCTUATION)
        end = start
        for child in node:
            end = walk(child, end)
        if end > start and node.label() != "TOP":
            brackets["ADVP" if node.label() == "PRT" else node.label(), start, end] += 1
        return end

    walk(Tree("TOP", list(parts)), 0)
    return brackets
