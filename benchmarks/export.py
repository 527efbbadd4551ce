"""Speed and agreement of an exported fusion against the same members on spacy-transformers."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import spacy
import torch
import typer

from spacy_causal.corpora.published import read_cnc
from spacy_causal.fusion import fuse
from spacy_causal.metrics import classification, floors
from spacy_causal.training.export import export

Route = Callable[[list[str]], np.ndarray]


def main(
    pipeline: Path = Path("training/fusion"),
    corpus: Path = Path("assets/downloads/cnc/V1/dev_subtask1.csv"),
    sentences: int | None = None,
    threads: int = 1,
) -> None:
    """Score the first `sentences` of a Causal News Corpus file by each route, after a warm-up."""
    passages = read_cnc(corpus)[:sentences]
    texts, gold = [p.text for p in passages], [p.label for p in passages]
    torch.set_num_threads(threads)
    on_torch = spacy.load(pipeline, config={"components.causal_fusion.unit": "doc"})
    fusion = on_torch.get_pipe("causal_fusion").fusion

    def stock(batch: list[str]) -> np.ndarray:
        columns = [
            np.array([doc.cats[m.textcat.labels[m.column]] for doc in m.nlp.pipe(batch)])
            for m in fusion.members.values()
        ]
        return fuse(columns, [fusion.weights[name] for name in fusion.members])

    def through(nlp: spacy.Language) -> Route:
        return lambda batch: np.array([doc._.causal.probability for doc in nlp.pipe(batch)])

    with tempfile.TemporaryDirectory() as folder:
        export(pipeline, Path(folder))
        compiled = spacy.blank("en")
        config = {"members": {"int8": {"path": folder}}, "unit": "doc", "threads": threads}
        compiled.add_pipe("causal_fusion", config=config)
        routes = {
            "stock spacy-transformers": stock,
            "causal_fusion on torch": through(on_torch),
            "exported": through(compiled),
        }
        measured = {name: measure(route, texts) for name, route in routes.items()}

    print(f"{len(texts)} sentences, {threads} thread(s), F1 floor {floors(gold)['f1']:.4f}")
    reference, reference_seconds, _ = measured["stock spacy-transformers"]
    for name, (probabilities, seconds, cpu_seconds) in measured.items():
        verdicts = probabilities >= fusion.threshold
        scores = classification(gold, verdicts)
        print(
            f"{name}: {len(texts) / seconds:.1f} sentences/s ({cpu_seconds:.1f} CPU seconds), "
            f"{reference_seconds / seconds:.1f} times stock, "
            f"{np.mean(verdicts == (reference >= fusion.threshold)):.2%} the same verdicts, "
            f"mean probability gap {np.abs(probabilities - reference).mean():.4f}, "
            f"F1 {scores['f1']:.4f}, MCC {scores['mcc']:.4f}"
        )


def measure(route: Route, texts: list[str]) -> tuple[np.ndarray, float, float]:
    """The probabilities, and the wall-clock and CPU seconds that they took."""
    route(texts[:4])
    wall, cpu = time.perf_counter(), time.process_time()
    probabilities = route(texts)
    return probabilities, time.perf_counter() - wall, time.process_time() - cpu


if __name__ == "__main__":
    typer.run(main)
