"""A scan to a file, which carries on where it was stopped."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from spacy_causal.batch.cluster import RayEngine
from spacy_causal.batch.documents import Chunk, Source, Survey, chunks, read_sources, survey
from spacy_causal.batch.formats import csv_lines
from spacy_causal.batch.local import LocalEngine
from spacy_causal.batch.output import Output
from spacy_causal.batch.progress import checked, counted, summary, watched
from spacy_causal.batch.provenance import identity
from spacy_causal.batch.scanner import COUNTS
from spacy_causal.batch.settings import Settings
from spacy_causal.batch.workspace import Workspace, now
from spacy_causal.corpora.files import STDIN
from spacy_causal.errors import InputError

MANIFEST_FORMAT = 1
log = logging.getLogger("spacy_causal")


@dataclass
class FileScan:
    sources: Sequence[Source]
    settings: Settings
    output: Output
    engine: str
    workers: int | None
    address: str | None
    overwrite: bool

    def run(self) -> Counter[str]:
        output, work = self.output, Workspace(self.output)
        output.protect(source.path for source in self.sources if source.path != STDIN)
        with work.held():
            if not work.has_work:
                output.check_free(self.overwrite)
            self.sources = work.rereadable(self.sources)
            stamps = self._stamps()
            described = identity(self.sources, self.settings)
            names = {name: name for name in self.settings.columns}
            header = csv_lines([names]) if output.format == "csv" else ""
            work.open(described, header.encode(), self.overwrite)
            if not work.is_published:
                output.check_free(self.overwrite)
                try:
                    self._complete(work, described, stamps)
                except BaseException:
                    if work.has_work:
                        log.warning("Stopped. The same command carries on from here.")
                    raise
            work.close()
        counts = work.checkpoint.counts
        log.info("%s Wrote %s.", summary(counts, work.checkpoint.seconds), output.path)
        if counts["bad"]:
            log.warning("Skipped %s: see %s.", counted(counts["bad"], "bad record"), output.skipped)
        return counts

    def _complete(self, work: Workspace, described: dict[str, Any], stamps: list[Any]) -> None:
        found = survey(checked(read_sources(self.sources, self.settings)), self.settings)
        if found.bad:
            unread = counted(found.bad, "record")
            log.warning("%s cannot be read. The first is %s", unread, found.first_bad)
        if done := work.checkpoint.counts["records"]:
            log.info("Carrying on after %s.", counted(done, "record"))
        engine = self._engine(done)
        pipeline = engine.scanner.load()
        if done < found.records:
            with closing(watched(engine.results(), done, found.records)) as results:
                for result in results:
                    work.commit(result)
        if stamps != self._stamps() and identity(self.sources, self.settings) != described:
            work.close()
            raise InputError(
                "An input changed while it was being scanned, so the rows could mix two versions. "
                "Scan again once the files are complete."
            )
        work.stage(self._converter(found))
        self.output.check_free(self.overwrite)
        used = {"unit": pipeline.component.unit, "threshold": pipeline.threshold}
        work.publish(
            {"format": MANIFEST_FORMAT, "output": self.output.path.name}
            | described
            | {
                "settings": described["settings"] | used,
                "counts": {name: work.checkpoint.counts[name] for name in COUNTS},
                "engine": {"name": self.engine, "workers": engine.workers},
                "started": work.checkpoint.started,
                "finished": now(),
                "seconds": round(work.checkpoint.seconds, 1),
            }
        )

    def _engine(self, done: int) -> LocalEngine | RayEngine:
        read = partial(_remaining, self.sources, self.settings, done)
        writer = "csv" if self.output.format == "csv" else "jsonl"
        if self.engine == "ray":
            return RayEngine(read, self.settings, writer, self.workers, self.address)
        return LocalEngine(read(), self.settings, writer, self.workers)

    def _converter(self, found: Survey) -> Callable[[Path, Path], None] | None:
        if self.output.format != "parquet":
            return None
        from spacy_causal.batch import parquet

        write = parquet.write_parts if self.output.is_folder else parquet.write_file
        return partial(write, schema=parquet.schema_of(self.settings, found.kinds))

    def _stamps(self) -> list[tuple[int, int]]:
        stats = (source.path.stat() for source in self.sources)
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats]


def _remaining(sources: Sequence[Source], settings: Settings, done: int) -> Iterator[Chunk]:
    return chunks(islice(read_sources(sources, settings), done, None), settings)
