"""The unlabelled sentences that the bundled model's teacher reads."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from spacy_causal.corpora.splits import fingerprint
from spacy_causal.corpora.unlabelled import distinct_sentences, read_texts
from spacy_causal.records import Passage
from spacy_causal.workflows.bundled import mixture

_JOINT = re.compile(
    r" (?=(?:,|after|against|and|as|because|before|but|demanding|during|following|for|over|to"
    r"|when|which|while|who) )"
)
_RECOMBINED = 6000
MOST_FROM_A_FILE = 7500


def corpora(data: Path, texts: Sequence[Path], sample: bool = True) -> list[list[str]]:
    """Each corpus's sentences, or a `sample` of them, without any test or validation sentence."""
    cnc, denials = mixture.news(data)
    finance = mixture.finance(data)
    held_out = [*mixture.tests(data), *cnc.validation, *denials.validation, *finance.validation]
    banned = {fingerprint(text) for text in distinct_sentences(p.text for p in held_out)}
    limited = [
        (recombine(cnc.train + denials.train, random.Random(0)), 5000),
        ([passage.text for passage in finance.train] + mixture.blind(data), 8000),
        *((list(read_texts([path])), MOST_FROM_A_FILE) for path in texts),
    ]
    return [
        [text for text in distinct_sentences(documents) if fingerprint(text) not in banned][
            : most if sample else None
        ]
        for documents, most in limited
    ]


def recombine(passages: Sequence[Passage], rng: random.Random) -> list[str]:
    """Sentences cut short before a clause, or given the end of another that has the same joint.

    They show the student which part of a sentence the teacher's verdict rests on.
    """
    cuts = [
        (passage.text[: joint.start()], passage.text[joint.start() :])
        for passage in passages
        for joint in _JOINT.finditer(passage.text)
    ]
    cuts = [(head, tail) for head, tail in cuts if 25 < len(head) < 160]
    tails: dict[str, list[str]] = {}
    for _, tail in cuts:
        tails.setdefault(tail.split()[0], []).append(tail if len(tail) < 110 else " .")
    return [
        head.rstrip(" ,") + rng.choice(tails[tail.split()[0]])
        for head, tail in rng.choices(cuts, k=_RECOMBINED)
    ]
