"""How long a large report takes to write, to open in Chromium and to search."""

import json
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

import typer
from playwright.sync_api import sync_playwright

from spacy_causal.corpora.markup import parse_tagged
from spacy_causal.report import write_report

SENTENCES = Path(__file__).parents[1] / "assets/sentences/newswire.txt"
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
AFTER_PAINT = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def claim_rows(count: int) -> Iterator[dict[str, Any]]:
    """Every sentence is different, which is the costly case."""
    lots = random.Random(0)
    lines = SENTENCES.read_text("utf-8").splitlines()
    passages = cycle(parse_tagged(line.split(" ||| ")) for line in lines if "<c>" in line)
    for number, passage in zip(range(count), passages, strict=False):
        row = {
            "id": f"article-{number // 4}",
            "sentence": f"{passage.text} ({number})",
            "sentence_start": 0,
            "probability": lots.uniform(0.5, 1),
            "date": str(date(2024, 1, 1) + timedelta(lots.randrange(1000))),
            "outlet": f"Outlet {lots.randrange(40)}",
        }
        for role, span in passage.links[0]._asdict().items():
            row[role] = span and passage.text[slice(*span)]
            row[f"{role}_start"], row[f"{role}_end"] = span or (None, None)
        yield row


def main(claims: int = 100_000, repeats: int = 3) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        results, output = Path(scratch, "claims.jsonl"), Path(scratch, "page.html")
        results.write_text("".join(f"{json.dumps(row)}\n" for row in claim_rows(claims)))
        start = time.perf_counter()
        write_report(results, output)
        seconds = time.perf_counter() - start
        print(
            f"{claims:,} claims: written in {seconds:.1f} s, {output.stat().st_size / 1e6:.1f} MB"
        )

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for _ in range(repeats):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(output.as_uri())
            page.wait_for_selector(".card")
            page.evaluate(AFTER_PAINT)
            opened = time.perf_counter()
            page.fill("#search", "police")
            page.evaluate(AFTER_PAINT)
            searched = time.perf_counter()
            print(
                f"opened in {opened - start:.2f} s; first search in {searched - opened:.2f} s "
                f"({page.inner_text('#count')})"
            )
            page.close()


if __name__ == "__main__":
    typer.run(main)
