"""A scan to standard output."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import chain, islice

from spacy_causal.batch.documents import Source, chunks, read_sources, survey
from spacy_causal.batch.local import LocalEngine
from spacy_causal.batch.progress import counted, summary, watched
from spacy_causal.batch.settings import Settings

_SURVEYED = 1000
log = logging.getLogger("spacy_causal")


def scan_to_stdout(
    sources: Sequence[Source], settings: Settings, workers: int | None
) -> Counter[str]:
    started = time.monotonic()
    records = read_sources(sources, settings)
    if settings.keep or settings.id_field:
        first = list(islice(records, _SURVEYED))
        survey(first, settings)
        records = chain(iter(first), records)
    to_terminal = sys.stdout.isatty()
    writer = "terminal" if to_terminal else "jsonl"
    engine = LocalEngine(chunks(records, settings), settings, writer, workers)
    engine.scanner.load()
    counts: Counter[str] = Counter()
    hidden = to_terminal or not sys.stderr.isatty()
    with closing(watched(engine.results(), 0, None, hidden)) as results:
        for result in results:
            sys.stdout.buffer.write(result.data)
            sys.stdout.buffer.flush()
            counts.update(result.counts)
    log.info(summary(counts, time.monotonic() - started))
    if counts["bad"]:
        log.warning("Skipped %s.", counted(counts["bad"], "bad record"))
    return counts
