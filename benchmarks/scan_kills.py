"""Kill `scan` at random moments, and compare its output with that of an unbroken run."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

import typer
from scan_corpus import SCAN, write_articles


def main(kills: int = 20, count: int = 2000, sentences: int = 10) -> None:
    lots = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        corpus = write_articles(Path(scratch, "in.jsonl"), count, sentences)
        whole, broken = Path(scratch, "whole.csv"), Path(scratch, "broken.csv")
        started = time.monotonic()
        subprocess.run([*SCAN, corpus, "-o", whole], check=True)
        longest = 3 * (time.monotonic() - started) / kills
        killed = with_work = 0
        while not broken.exists():
            wait = lots.uniform(0, longest) if killed < kills else None
            try:
                subprocess.run([*SCAN, corpus, "-o", broken], check=True, timeout=wait)
            except subprocess.TimeoutExpired:
                killed += 1
                with_work += Path(f"{broken}.partial/checkpoint.json").exists()
        same = broken.read_bytes() == whole.read_bytes()
    print(f"{killed} kills, {with_work} with a checkpoint; the same bytes: {same}")
    raise typer.Exit(not same)


if __name__ == "__main__":
    typer.run(main)
