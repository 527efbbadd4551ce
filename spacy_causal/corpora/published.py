"""The published corpora and this project's own sentences, as Passages."""

import ast
import re
from collections import defaultdict
from pathlib import Path

from spacy_causal.corpora.markup import parse_tagged
from spacy_causal.corpora.tables import read_rows
from spacy_causal.records import Link, Offsets, Passage

_CAUSAL, _DENIED = 1, 2


def read_cnc(path: Path) -> list[Passage]:
    """A Causal News Corpus file: `*_subtask1.csv`, or `*_subtask2_grouped.csv` with spans."""
    passages = []
    for row in read_rows(path):
        if "causal_text_w_pairs" in row:
            copies = ast.literal_eval(row["causal_text_w_pairs"]) or [row["text"]]
            passages.append(parse_tagged(copies, f"{row['doc_id']}_{row['sent_id']}"))
        else:
            passages.append(Passage(row["text"], float(row["label"]), id=row["index"]))
    return passages


def read_countercausal(path: Path) -> tuple[list[Passage], list[Passage]]:
    """A Countercausal News Corpus file: all its sentences, and those that only deny a link.

    Each has the id of the Causal News Corpus sentence that it was made from.
    """
    passages, denials = [], []
    for row in read_rows(path):
        kinds = {relation["relationship"] for relation in row["relations"]}
        index = str(row["index"]).removeprefix("ccnc_").rpartition("_")[0]
        text = re.sub(r"</?e\d+>", "", row["text"])
        passages.append(Passage(text, float(_CAUSAL in kinds), id=index))
        if kinds == {_DENIED}:
            denials.append(passages[-1])
    return passages, denials


def read_denials(path: Path) -> list[Passage]:
    """The Countercausal News Corpus sentences that only deny a link."""
    return read_countercausal(path)[1]


def read_fincausal_spans(path: Path) -> list[Passage]:
    """A FinCausal task 2 file, with the rows of one passage joined."""
    links: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for row in read_rows(path):
        text = row["text"]
        cause, effect = (locate(text, row[role]) for role in ("cause", "effect"))
        if cause and effect:
            links[".".join(row["index"].split(".")[:2]), text].append(Link(cause, effect))
    return [
        Passage(text, 1.0, tuple(sorted(found, key=lambda link: link.position)), index)
        for (index, text), found in links.items()
    ]


def read_fincausal(path: Path, spans: Path | None = None) -> list[Passage]:
    """A FinCausal task 1 file, with the links of the task 2 file `spans`."""
    links = {p.text: p.links for p in read_fincausal_spans(spans)} if spans else {}
    return [
        Passage(row["text"], float(row["gold"]), links.get(row["text"], ()), row["index"])
        for row in read_rows(path)
    ]


def read_tagged(path: Path) -> list[Passage]:
    """A file of assets/sentences: a sentence a line, its tagged copies joined by ` ||| `."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [parse_tagged(line.split(" ||| ")) for line in lines]


def read_rated(path: Path) -> list[Passage]:
    """A file of assets/rated: a sentence, ` | `, and the tenth in which its probability lies."""
    lines = (line.rpartition(" | ") for line in path.read_text(encoding="utf-8").splitlines())
    return [Passage(text, (int(digit) + 0.5) / 10) for text, _, digit in lines]


def locate(text: str, part: str) -> Offsets | None:
    # The published offset columns are often a character or two out.
    part = part.strip()
    start = text.find(part)
    return (start, start + len(part)) if part and start >= 0 else None
