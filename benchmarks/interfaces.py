"""Speed of each Python interface, start-up time and peak memory. Run it without torch."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import spacy
import typer
from common import pipeline, rate, read_claims

from spacy_causal.corpora.unlabelled import read_texts


def main(articles: Path, few: int = 40) -> None:
    """The first line is for all the articles, and the others are for the last `few`."""
    texts = list(read_texts([articles]))
    nlp = pipeline()
    speed = rate(lambda: read_claims(nlp.pipe(texts)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"nlp.pipe, {len(texts)} articles: {speed:.0f} sentences/s, peak memory {peak:.0f} MB")
    texts = texts[-few:]
    docs = list(nlp.pipe(texts))
    sentences = [span.text for doc in docs for span in doc.sents]
    single = pipeline(threads=1)
    routes = {
        "nlp.pipe": lambda: read_claims(nlp.pipe(texts)),
        "nlp.pipe, threads=1": lambda: read_claims(single.pipe(texts)),
        "nlp.pipe, n_process=2": lambda: read_claims(single.pipe(texts, n_process=2, batch_size=5)),
        "nlp(article)": lambda: read_claims(map(nlp, texts)),
        "nlp(sentence)": lambda: read_claims(map(nlp, sentences)),
        "reading doc._.causal": lambda: read_claims(docs),
    }
    if spacy.util.is_package("en_core_web_sm"):
        parsed = pipeline("en_core_web_sm")
        routes["behind en_core_web_sm"] = lambda: read_claims(parsed.pipe(texts))
    for name, route in routes.items():
        print(f"{name}: {rate(route):.0f} sentences/s", flush=True)
    for arguments in (["--help"], ["scan", "-"]):
        seconds = sorted(start_up(arguments) for _ in range(3))[1]
        print(f"spacy-causal {' '.join(arguments)}: {seconds:.2f} s")


def start_up(arguments: list[str]) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy_causal", *arguments]
    subprocess.run(command, input=b"Rain caused floods.", capture_output=True, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
