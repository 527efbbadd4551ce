"""What a scan tells its user on standard error."""

import logging
import sys
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from datetime import timedelta
from typing import Any

from tqdm import tqdm

from spacy_causal.batch.scanner import Result

log = logging.getLogger("spacy_causal")


def checked(records: Iterable[Any]) -> Iterable[Any]:
    """The first pass, under a count once it has taken a while."""
    return tqdm(records, "Checking the input", unit=" records", mininterval=_interval(), delay=2)


def watched(
    results: Generator[Result, None, None], done: int, total: int | None, hidden: bool = False
) -> Generator[Result, None, None]:
    """The results, under a progress bar, with each bad record logged."""
    with (
        closing(results),
        tqdm(
            total=total,
            initial=done,
            unit=" records",
            smoothing=0,
            miniters=1,
            mininterval=_interval(),
            delay=0 if total else 2,
            disable=hidden,
        ) as bar,
    ):
        for result in results:
            if result.bad:
                bar.clear()
            for record in result.bad:
                log.warning("Skipped %s", record)
            yield result
            bar.update(result.counts["records"])


def _interval() -> float:
    return 0.2 if sys.stderr.isatty() else 30


def summary(counts: Counter[str], seconds: float) -> str:
    empty = f" ({counts['empty']:,} empty)" if counts["empty"] else ""
    took = f"{seconds:.1f} s" if seconds < 60 else timedelta(seconds=round(seconds))
    return (
        f"Scanned {counted(counts['documents'], 'document')}{empty} in {took}: "
        f"{counts['causal_sentences']:,} of {counted(counts['sentences'], 'sentence')} causal, "
        f"{counted(counts['rows'], 'row')}."
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
