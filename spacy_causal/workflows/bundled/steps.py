"""The recipe of the bundled model: a teacher, its labels, and a student that is then narrowed."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from spacy_causal.corpora.splits import carve, without_leaks
from spacy_causal.manifest import Head
from spacy_causal.records import Passage
from spacy_causal.training import weights
from spacy_causal.training.augment import run_ons
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.joint import Recipe, Source, train
from spacy_causal.training.network import JointNetwork, best_device, new_network
from spacy_causal.training.pruning import prune
from spacy_causal.training.teacher_labels import Teacher, TeacherLabels
from spacy_causal.workflows.bundled import mixture, model_labels, teacher_text
from spacy_causal.workflows.bundled.mixture import SENTENCES, Split

TEACHER_FILES = ("connectives", "denials", "everyday", "markets", "newswire", "reference")
HELD_OUT_PERCENT = 6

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
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
) -> None:
    """Train both heads on labelled data and the teacher's labels."""
    cnc, denials = mixture.news(data)
    written = mixture.written(sorted(SENTENCES.glob("*.txt")))
    finance = mixture.finance(data)
    taught, _ = carve(model_labels.read(data, labels, texts or []).taught, HELD_OUT_PERCENT)
    sources = [
        Source("news", cnc.train),
        Source("news", denials.train),
        Source("news", written.train, len(written.train) // 2),
        Source("news", run_ons(written.train, 400, random.Random(0)), 100),
        Source("news", taught, len(taught) // 2),
        *_finance(finance.train, others=1 / 4),
    ]
    network = new_network(encoder, ["news", "finance"]).to(best_device())
    network.freeze(0)
    recipe = Recipe(4, rate=2e-4, head_rate=1e-3, batch_size=32)
    train(network, sources, recipe, checkpoint_of(output))
    heads = _heads(network, cnc, finance, written.validation, mixture.blind(data))
    weights.save(network, output, heads, {"encoder": encoder})


def narrow(data: Path, labels: Path, student: Path, output: Path, texts: Texts = None) -> None:
    """Prune the student to under half its work, and train it on, with the rated sentences too."""
    cnc, denials = mixture.news(data)
    written = mixture.written(sorted(SENTENCES.glob("*.txt")))
    finance = mixture.finance(data)
    found = model_labels.read(data, labels, texts or [])
    taught, rated, own = (
        Split(*carve(passages, HELD_OUT_PERCENT))
        for passages in (without_leaks(found.taught, found.rated), found.rated, found.own)
    )
    sources = [
        Source("news", _softened(cnc.train)),
        Source("news", _softened(denials.train), len(denials.train) // 3),
        Source("news", _softened(written.train), len(written.train) // 3),
        Source("news", run_ons(written.train, 400, random.Random(1)), 60),
        Source("news", own.train, len(own.train) * 2 // 3),
        Source("news", rated.train, len(rated.train) // 2),
        Source("news", taught.train, len(taught.train) // 5),
        *_finance(finance.train, others=1 / 3),
    ]
    network, manifest = weights.load(student)
    sources = [source for source in sources if source.passages]
    rng = random.Random(0)
    probes = [passage.text for source in sources for passage in rng.choices(source.passages, k=80)]
    prune(network.to(best_device()), probes, heads=8, units=512)
    network.freeze(0)
    recipe = Recipe(7, rate=1.7e-4, batch_size=32, exit_weight=0.2)
    train(network, sources, recipe, checkpoint_of(output), origin=str(manifest.checksum))
    splits = {"cnc": cnc, "denials": denials, "written": written, "fincausal": finance}
    splits |= {"teacher_labelled": taught, "rated": rated, "written_rated": own}
    unseen = [passage for split in (written, taught, rated, own) for passage in split.validation]
    about = {
        "encoder": manifest.about["encoder"],
        "data_rows": {name: len(split.train) for name, split in splits.items()},
        "texts": [path.name for path in texts or []],
    }
    weights.save(network, output, _heads(network, cnc, finance, unseen, mixture.blind(data)), about)


def checkpoint_of(output: Path) -> Path:
    return output.with_name(f"{output.name}-checkpoint.safetensors")


def _finance(passages: Sequence[Passage], others: float) -> list[Source]:
    """Each epoch has the causal passages one and a half times, and this share of the others."""
    causal = [passage for passage in passages if passage.label]
    other = [passage for passage in passages if not passage.label]
    return [
        Source("finance", causal, len(causal) * 3 // 2),
        Source("finance", other, int(len(other) * others)),
    ]


def _softened(passages: Sequence[Passage]) -> list[Passage]:
    """With labels as sure as the surest rating, so that their mistakes are not learned by heart."""
    return [passage._replace(label=0.05 + 0.9 * passage.label) for passage in passages]


def _heads(
    network: JointNetwork, cnc: Split, finance: Split, unseen: Sequence[Passage], blind: list[str]
) -> dict[str, Head]:
    """Both heads calibrated, with their exits fitted to `unseen` and `blind` text too."""
    return {
        "news": fit_head(network, "news", Head(), cnc.validation, [p.text for p in unseen]),
        "finance": fit_head(network, "finance", Head(window=192), finance.validation, blind[::2]),
    }
