"""Rebuilding the bundled model: `python -m spacy_causal.workflows.bundled STEP`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.corpora.splits import carve
from spacy_causal.manifest import Head
from spacy_causal.training import weights
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.distil import new_student, open_teacher
from spacy_causal.training.joint import Recipe, Source, train
from spacy_causal.training.network import best_device, from_pretrained
from spacy_causal.training.teacher_labels import TeacherLabels
from spacy_causal.workflows import mixture, teacher_text

SENTENCES = Path("assets/sentences")
TEACHER_FILES = ("connectives", "denials", "everyday", "markets", "newswire", "reference")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Texts = Annotated[list[Path] | None, typer.Argument(help="Files of plain text")]


@app.command()
def teacher(data: Path, output: Path, encoder: str = "roberta-base") -> None:
    """Train the joint teacher."""
    cnc, denials = mixture.news(data)
    written = mixture.written([SENTENCES / f"{name}.txt" for name in TEACHER_FILES], lines=270)
    network = from_pretrained(encoder, {"news": ()}).to(best_device())
    network.freeze(network.bert.config.num_hidden_layers // 3)
    sources = [
        Source("news", cnc.train),
        Source("news", denials.train, 500),
        Source("news", written.train, 800),
    ]
    train(network, sources, Recipe(4, rate=5e-5, window=128), _checkpoint(output))
    head = fit_head(network, "news", Head(), cnc.validation + denials.validation)
    weights.save(network, output, {"news": head}, {"encoder": encoder})


@app.command()
def label(data: Path, teacher: Path, labels: Path, texts: Texts = None) -> None:
    """Add the teacher's labels of each corpus to the file `labels`."""
    known, nlp = TeacherLabels(labels), open_teacher(teacher)
    for sentences in teacher_text.corpora(data, texts or []):
        known.add(sentences, nlp)


@app.command()
def student(
    data: Path,
    labels: Path,
    output: Path,
    texts: Texts = None,
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
) -> None:
    """Train both heads on labelled data and the teacher's labels, then calibrate them."""
    cnc, denials = mixture.news(data)
    written = mixture.written(sorted(SENTENCES.glob("*.txt")))
    finance = mixture.finance(data)
    known = TeacherLabels(labels)
    unlabelled = [text for corpus in teacher_text.corpora(data, texts or []) for text in corpus]
    taught = mixture.Split(*carve(known.passages(unlabelled), 6))
    causal = [passage for passage in finance.train if passage.label]
    other = [passage for passage in finance.train if not passage.label]
    sources = [
        Source("news", cnc.train),
        Source("news", denials.train),
        Source("news", written.train, len(written.train) // 2),
        Source("news", taught.train, len(taught.train) // 2),
        Source("finance", causal, len(causal) * 3 // 2),
        Source("finance", other, len(other) // 4),
    ]
    network = new_student(encoder, ["news", "finance"]).to(best_device())
    network.freeze(0)
    train(
        network, sources, Recipe(4, rate=2e-4, head_rate=1e-3, batch_size=32), _checkpoint(output)
    )
    unseen = [passage.text for passage in taught.validation + written.validation]
    heads = {
        "news": fit_head(network, "news", Head(), cnc.validation + denials.validation, unseen),
        "finance": fit_head(network, "finance", Head(window=256), finance.validation),
    }
    sizes = {
        "cnc": cnc,
        "denials": denials,
        "written": written,
        "teacher_labelled": taught,
        "fincausal": finance,
    }
    trained_on = {name: len(split.train) for name, split in sizes.items()}
    weights.save(network, output, heads, {"encoder": encoder, "trained_on": trained_on})


def _checkpoint(output: Path) -> Path:
    return output.with_name(f"{output.name}-checkpoint.safetensors")


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("spacy_causal").setLevel(logging.INFO)
    app()
