"""The recipe of the bundled model: a teacher, its labels, and a student that is then narrowed."""

import copy
import random
from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.manifest import Head
from spacy_causal.training import weights
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.joint import Recipe, Source, train
from spacy_causal.training.network import best_device, new_network
from spacy_causal.training.pruning import prune
from spacy_causal.training.teacher_labels import Teacher, TeacherLabels
from spacy_causal.workflows.bundled import curriculum, mixture, teacher_text
from spacy_causal.workflows.bundled.mixture import SENTENCES

TEACHER_FILES = ("connectives", "denials", "everyday", "markets", "newswire", "reference")
ATTENTION_HEADS = 6
UNITS = (320, 384, 448, 512, 640, 640, 640, 512)
"""In each layer that is kept. The higher ones can be wider, since few sentences reach them."""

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
    sentences = [text for corpus in teacher_text.corpora(data, texts or []) for text in corpus]
    # A rating has no spans, and only causal sentences need them.
    sentences += [passage.text for passage in mixture.rated(data) if passage.label > 0.5]
    TeacherLabels(labels).add(sentences, Teacher(teacher))


def student(
    data: Path,
    labels: Path,
    output: Path,
    texts: Texts = None,
    encoder: str = "sentence-transformers/all-MiniLM-L12-v2",
) -> None:
    """Train both heads on the lower layers of `encoder`, at their full width."""
    lessons = curriculum.read(data, labels, texts or [])
    network = new_network(encoder, ["news", "finance"], depth=len(UNITS)).to(best_device())
    network.freeze(0)
    recipe = Recipe(3, rate=1.5e-4, head_rate=1e-3, batch_size=32)
    origin = str((len(UNITS), recipe.exit_weight))
    train(network, lessons.sources(), recipe, checkpoint_of(output), origin)
    weights.save(network, output, lessons.heads(network), {"encoder": encoder})


def narrow(data: Path, labels: Path, student: Path, output: Path, texts: Texts = None) -> None:
    """Prune the student, and train it on while it imitates what it was."""
    lessons = curriculum.read(data, labels, texts or [])
    sources = lessons.sources()
    guide, manifest = weights.load(student)
    network = copy.deepcopy(guide.to(best_device()))
    rng = random.Random(0)
    probes = [passage.text for source in sources for passage in rng.choices(source.passages, k=80)]
    prune(network, probes, ATTENTION_HEADS, UNITS[: guide.bert.config.num_hidden_layers])
    network.freeze(0)
    recipe = Recipe(6, rate=2e-4, batch_size=32, exit_weight=0.15, seed=1)
    origin = str((manifest.checksum, ATTENTION_HEADS, UNITS, recipe.exit_weight))
    train(network, sources, recipe, checkpoint_of(output), origin, guide)
    about = {
        "encoder": manifest.about["encoder"],
        "data_rows": {name: len(split.train) for name, split in lessons.splits.items()},
        "texts": [path.name for path in texts or []],
    }
    weights.save(network, output, lessons.heads(network), about)


def checkpoint_of(output: Path) -> Path:
    return output.with_name(f"{output.name}-checkpoint.safetensors")
