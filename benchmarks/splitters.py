"""Sentence boundaries against those of the Penn Treebank sample. Needs `pip install sentencex`."""

import re
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import sentencex
import spacy
import typer

from spacy_causal.sentences import sentence_starts

_BRACKETS = re.compile(r"-[LR][RC]B-")


def main(treebank: Path) -> None:
    """`treebank` holds the folders `raw` and `combined`."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    splitters: dict[str, Callable[[str], list[int]]] = {
        "spacy-causal": sentence_starts,
        "spaCy's sentencizer": lambda text: [span.start_char for span in nlp(text).sents],
        "sentencex": lambda text: [
            found["start_index"] for found in sentencex.get_sentence_boundaries("en", text)
        ],
    }
    articles = [found for path in sorted(treebank.glob("raw/wsj_*")) if (found := article(path))]
    print(f"{len(articles)} articles, {sum(len(gold) for _, gold in articles)} boundaries")
    for name, split in splitters.items():
        start = time.process_time()
        found = [split(text) for text, _ in articles]
        seconds = time.process_time() - start
        wrong = missed = 0
        for (text, gold), starts in zip(articles, found, strict=True):
            counts = [0, *accumulate(map(str.isalnum, text))]
            given = {counts[start] for start in starts} - {0, counts[-1]}
            wrong, missed = wrong + len(given - gold), missed + len(gold - given)
        print(f"{name}: {wrong} wrong, {missed} missed, {seconds:.2f} s")


def article(raw: Path) -> tuple[str, set[int]] | None:
    """The text with no line breaks, and its boundaries as counts of letters and digits."""
    text = " ".join(raw.read_text("latin-1").removeprefix(".START").split())
    trees = (raw.parents[1] / "combined" / f"{raw.name}.mrg").read_text("latin-1")
    lengths = [
        sum(
            sum(map(str.isalnum, _BRACKETS.sub("", word)))
            for tag, word in re.findall(r"\((\S+) ([^\s()]+)\)", tree)
            if tag != "-NONE-"
        )
        for tree in re.split(r"^\(", trees, flags=re.MULTILINE)
    ]
    ends = set(accumulate(lengths))
    return (text, ends - {0, max(ends)}) if max(ends) == sum(map(str.isalnum, text)) else None


if __name__ == "__main__":
    typer.run(main)
