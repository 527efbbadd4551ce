"""Articles for the scan benchmarks, and the command that they measure."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from spacy_causal.corpora.published import read_tagged

SENTENCES = Path(__file__).parents[1] / "assets/sentences/newswire.txt"
SCAN = [sys.executable, "-m", "spacy_causal", "scan"]


def articles(count: int, sentences: int) -> Iterator[str]:
    """Each has a name that no other has, so that the vocabulary grows as it does in real news."""
    pool = [passage.text for passage in read_tagged(SENTENCES)]
    lots = random.Random(0)
    for _ in range(count):
        name = "".join(lots.choices("abdeiklmnorstu", k=8)).title()
        yield f"{name}: {' '.join(lots.choices(pool, k=sentences))}"


def write_articles(path: Path, count: int, sentences: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(articles(count, sentences)):
            print(json.dumps({"id": f"{number:07}", "text": text}), file=file)
    return path
