"""Which of a user's labelled rows a model can be adapted on."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from spacy_causal.corpora.splits import fingerprint
from spacy_causal.errors import InputError
from spacy_causal.records import Passage
from spacy_causal.sentences import has_words

FEWEST_ROWS = 30
FEWEST_OF_A_CLASS = 6
LONGEST_ROW = 2000
"""In word pieces."""
MOST_PIECES = 200_000
_NAMED = 5
log = logging.getLogger("spacy_causal")


def usable(passages: Sequence[Passage], drop_conflicts: bool = False) -> list[Passage]:
    """One row for each text that has words. A copy in another fold would flatter the scores."""
    copies: dict[int, list[Passage]] = defaultdict(list)
    for number, passage in enumerate(passages, 1):
        if has_words(passage.text):
            copies[fingerprint(passage.text)].append(
                passage._replace(
                    label=float(passage.label >= 0.5), id=passage.id or f"passage {number}"
                )
            )
    conflicts = [same for same in copies.values() if len({p.label for p in same}) > 1]
    if conflicts and not drop_conflicts:
        named = "".join(f"\n  {_conflict(same)}" for same in conflicts[:_NAMED])
        raise InputError(
            f"Duplicates have conflicting labels, for {len(conflicts)} of the texts:{named}\n"
            "Give each text one label, or leave them out with --drop-conflicts."
        )
    kept = [same[0] for same in copies.values() if len({p.label for p in same}) == 1]
    if left_out := len(passages) - len(kept):
        log.info("Left out %d rows that repeat a text or have no words", left_out)
    _require_enough(kept)
    return kept


def enough(gold: np.ndarray) -> bool:
    """Whether rows with these labels are enough to score and calibrate on."""
    return len(gold) >= FEWEST_ROWS and min(gold.sum(), (~gold).sum()) >= FEWEST_OF_A_CLASS


def _require_enough(passages: Sequence[Passage]) -> None:
    causal = sum(passage.label == 1 for passage in passages)
    fewest, rarer = min((causal, "causal"), (len(passages) - causal, "non-causal"))
    if len(passages) < FEWEST_ROWS:
        raise InputError(
            f"Too few rows: adapting needs at least {FEWEST_ROWS} different texts, and there are "
            f"{len(passages)}. Label more; about 200 is a good start."
        )
    if fewest < FEWEST_OF_A_CLASS:
        problem = f"Too few {rarer} rows" if fewest else "The rows are of one class only"
        raise InputError(
            f"{problem}: adapting needs at least {FEWEST_OF_A_CLASS} of each class, and there "
            f"are {fewest} {rarer} ones. Add {rarer} rows."
        )


def affordable(passages: Sequence[Passage], pieces: Sequence[int], seed: int) -> list[int]:
    """The positions of all the rows or, in a large file, of a sample of each class."""
    for passage, count in zip(passages, pieces, strict=True):
        if count > LONGEST_ROW:
            raise InputError(
                f"The text of {passage.id} is too long to learn from: {count:,} word pieces, and "
                f"the limit is {LONGEST_ROW:,}. Give a sentence or a paragraph a row."
            )
    share = min(MOST_PIECES / sum(pieces), 1)
    rng = random.Random(seed)
    chosen = []
    for label in (0, 1):
        rows = [row for row, passage in enumerate(passages) if passage.label == label]
        chosen += rng.sample(rows, max(round(share * len(rows)), FEWEST_OF_A_CLASS))
    if len(chosen) < len(passages):
        log.warning(
            "The file is large: adapting on a sample of %d of its %d texts",
            *(len(chosen), len(passages)),
        )
    return sorted(chosen)


def _conflict(same: Sequence[Passage]) -> str:
    causal, other = (next(p for p in same if p.label == label) for label in (1, 0))
    return f"{causal.id} is causal and {other.id} is not: {causal.text[:60]!r}"
