"""Time and peak memory of `scan` as the corpus grows, and core-hours for a million articles."""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import typer
from scan_corpus import SCAN, write_articles


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    documents: int
    sentences: int


def measure(*arguments: Path | str) -> Cost:
    """Memory is the proportional set size of all the processes together, so Linux only."""
    me = psutil.Process()
    with tempfile.TemporaryDirectory() as scratch:
        started, before, peak = time.monotonic(), me.cpu_times(), 0
        command = [*SCAN, *arguments, "-o", f"{scratch}/out.parquet"]
        with subprocess.Popen(command) as scan:
            while scan.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    tree = me.children(recursive=True)
                    peak = max(peak, sum(process.memory_full_info().pss for process in tree))
                time.sleep(0.2)
        seconds, after = time.monotonic() - started, me.cpu_times()
        counts = json.loads(Path(scratch, "out.parquet.manifest.json").read_text())["counts"]
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Cost(seconds, cpu, peak / 1e6, counts["documents"], counts["sentences"])


def main(
    small: int = 10_000,
    large: int = 100_000,
    sentences: int = 2,
    long_sentences: int = 8000,
    news: list[Path] | None = None,
    ray: bool = False,
) -> None:
    """`long_sentences` is the length of the one long document. `news` names real articles."""
    with tempfile.TemporaryDirectory() as scratch:

        def generated(count: int, length: int) -> Cost:
            path = write_articles(Path(scratch, "in.jsonl"), count, length)
            cost = measure(path)
            print(
                f"{count:,} articles, {path.stat().st_size:,} bytes: {cost.seconds:.1f} s, "
                f"{1000 * cost.cpu_seconds / cost.sentences:.2f} CPU-ms a sentence, "
                f"{cost.megabytes:.0f} MB"
            )
            return cost

        first, second = generated(small, sentences), generated(large, sentences)
        print(f"time x{second.seconds / first.seconds:.2f}")
        print(f"memory x{second.megabytes / first.megabytes:.3f}")
        long = generated(1, long_sentences)
        ratio = long.cpu_seconds / long.sentences / (second.cpu_seconds / second.sentences)
        print(f"a sentence of the long document costs x{ratio:.2f}")
    if news:
        real = measure(*news)
        print(f"real articles: {real.seconds:.1f} s, {real.megabytes:.0f} MB")
        print(
            f"{real.cpu_seconds / real.documents * 1e6 / 3600:.1f} core-hours for a million "
            f"articles of {real.sentences / real.documents:.1f} sentences"
        )
        if ray:
            cost = measure(*news, "--engine", "ray")
            print(f"the same on a local Ray: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    typer.run(main)
