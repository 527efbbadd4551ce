"""What the lexical and dependency features add to the processor time of en_core_web_sm."""

import time
from itertools import islice
from pathlib import Path

import spacy
import typer

from spacy_causal.corpora.unlabelled import read_texts
from spacy_causal.features.lexicons import FOLDER


def main(corpus: Path, lexicons: str = FOLDER, texts: int = 2000) -> None:
    nlp = spacy.load("en_core_web_sm")
    component = nlp.add_pipe("causal_features", config={"lexicons": lexicons, "benepar": None})
    nlp("Warm up.")
    sample = list(islice(read_texts([corpus]), texts))
    start = time.process_time()
    docs = list(nlp.pipe(sample, disable=["causal_features"]))
    parsed = time.process_time()
    docs = list(component.pipe(docs))
    found = time.process_time()
    rules = sum(len(doc._.causal_features["dependency"]) for doc in docs)
    read = time.process_time()
    base = parsed - start
    print(f"{len(docs):,} texts, {sum(map(len, docs)):,} tokens, {rules:,} dependency rules")
    print(f"en_core_web_sm: {base:.2f} s")
    print(f"causal_features: +{(found - parsed) / base:.1%}")
    print(f"with every Doc's features read: +{(read - parsed) / base:.1%}")


if __name__ == "__main__":
    typer.run(main)
