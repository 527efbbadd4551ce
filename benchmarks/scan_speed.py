"""The speed of `scan` against `nlp.pipe` on the same texts, for each input and output format."""

import csv
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import spacy
import typer
from scan_corpus import articles
from spacy.tokens import DocBin

from spacy_causal.batch.scan import scan

ROUTES = [
    ("in.jsonl", "jsonl"),
    ("in.csv", "csv"),
    ("in.parquet", "parquet"),
    ("in.json", "jsonl"),
    ("in.xlsx", "csv"),
    ("in.spacy", "jsonl"),
    ("texts", "jsonl"),
]


def write_inputs(folder: Path, texts: list[str]) -> None:
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    table = [["id", "text"], *(list(record.values()) for record in records)]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    (folder / "in.json").write_text(json.dumps(records))
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    pq.write_table(pa.Table.from_pylist(records), folder / "in.parquet")
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(folder / "in.xlsx")
    DocBin(docs=spacy.blank("en").pipe(texts)).to_disk(folder / "in.spacy")
    (folder / "texts").mkdir()
    for number, text in enumerate(texts):
        (folder / f"texts/{number:07}.txt").write_text(text, encoding="utf-8")


def pipe(texts: list[str], threads: int | None) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("causal_fusion", config={"threads": threads})
    for doc in nlp.pipe(texts):
        _ = doc._.causal.relations


def main(count: int = 400, sentences: int = 20, workers: int | None = None) -> None:
    """Each time includes loading the model."""
    texts = list(articles(count, sentences))
    pipe(texts[:1], workers)
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), texts)
        jobs = {"nlp.pipe": partial(pipe, texts, workers)} | {
            f"{name} to {suffix}": partial(
                scan, [folder / name], folder / f"out.{suffix}", workers=workers, overwrite=True
            )
            for name, suffix in ROUTES
        }
        times = {}
        for name, job in jobs.items():
            started = time.monotonic()
            job()
            times[name] = time.monotonic() - started
    for name, seconds in times.items():
        share = times["nlp.pipe"] / seconds
        print(f"{name}: {count / seconds:.1f} articles a second, {share:.0%} of nlp.pipe")


if __name__ == "__main__":
    typer.run(main)
