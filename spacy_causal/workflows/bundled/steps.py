"""The recipe of the bundled model: a teacher, its labels, and a student."""

import random
from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.corpora.splits import carve
from spacy_causal.errors import InputError
from spacy_causal.manifest import Head
from spacy_causal.training import weights
from spacy_causal.training.augment import run_ons
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.joint import Recipe, Source, train
from spacy_causal.training.network import best_device, new_network
from spacy_causal.training.teacher_labels import TeacherLabels
from spacy_causal.workflows.bundled import mixture, teacher_text

SENTENCES = Path("assets/sentences")
TEACHER_FILES = ("connectives", "denials", "everyday", "markets", "newswire", "reference")

Texts = Annotated[list[Path] | None, typer.Argument(help="Files of plain text")]


def teacher(data: Path, output: Path, encoder: str = "roberta-base") -> None:
    """Train the joint teacher."""
    cnc, denials = mixture.news(data)
    written = mixture.written([SENTENCES / f"{name}.txt" for name in TEACHER_FILES], lines=270)
    network = new_network(encoder, ["news"], exits=False).to(best_device())
    network.freeze(network.bert.config.num_hidden_layers // 3)
    sources = [
        Source("news", cnc.train),
        Source("news", denials.train, 500),
        Source("news", written.train, 800),
    ]
    train(network, sources, Recipe(4, rate=5e-5, window=128), checkpoint_of(output))
    head = fit_head(network, "news", Head(), cnc.validation + denials.validation)
    weights.save(network, output, {"news": head}, {"encoder": encoder})


def label(data: Path, teacher: str, labels: Path, texts: Texts = None) -> None:
    """Add the teacher's labels of each corpus to the file `labels`."""
    corpora = teacher_text.corpora(data, texts or [])
    TeacherLabels(labels).add([text for corpus in corpora for text in corpus], teacher)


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
    corpora = teacher_text.corpora(data, texts or [], sample=False)
    found = known.passages(dict.fromkeys(text for corpus in corpora for text in corpus))
    if len(found) <= len(known) * 3 // 4:
        raise InputError(
            f"{labels} has {len(known):,} labels, and the texts hold {len(found):,} of their "
            "sentences. Name the labelled files in vars.texts, or delete the labels and run "
            "the `teacher` workflow on your own."
        )
    taught = mixture.Split(*carve(found, 6))
    causal = [passage for passage in finance.train if passage.label]
    other = [passage for passage in finance.train if not passage.label]
    sources = [
        Source("news", cnc.train),
        Source("news", denials.train),
        Source("news", written.train, len(written.train) // 2),
        Source("news", run_ons(written.train, 400, random.Random(0)), 100),
        Source("news", taught.train, len(taught.train) // 2),
        Source("finance", causal, len(causal) * 3 // 2),
        Source("finance", other, len(other) // 4),
    ]
    network = new_network(encoder, ["news", "finance"]).to(best_device())
    network.freeze(0)
    train(
        network, sources, Recipe(4, rate=2e-4, head_rate=1e-3, batch_size=32), checkpoint_of(output)
    )
    unseen = [passage.text for passage in taught.validation + written.validation]
    blind = mixture.blind(data)[::2]
    heads = {
        "news": fit_head(network, "news", Head(), cnc.validation + denials.validation, unseen),
        "finance": fit_head(network, "finance", Head(window=192), finance.validation, blind),
    }
    sizes = {
        "cnc": cnc,
        "denials": denials,
        "written": written,
        "teacher_labelled": taught,
        "fincausal": finance,
    }
    counts = {name: len(split.train) for name, split in sizes.items()}
    weights.save(
        network,
        output,
        heads,
        {"encoder": encoder, "data": counts, "texts": [path.name for path in texts or []]},
    )


def checkpoint_of(output: Path) -> Path:
    return output.with_name(f"{output.name}-checkpoint.safetensors")
