"""Pages of results."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

log = logging.getLogger("spacy_causal")


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def publish(path: Path, *paragraphs: str) -> None:
    page = "\n\n".join(paragraphs)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page + "\n", encoding="utf-8")
    print(page)
    log.info("Wrote %s", path)
