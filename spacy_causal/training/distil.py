"""Training a small model on what a teacher says of plain text."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spacy_causal.corpora.splits import carve
from spacy_causal.corpora.unlabelled import distinct_sentences
from spacy_causal.errors import InputError
from spacy_causal.fusion import calibrated
from spacy_causal.manifest import BUNDLED, MANIFEST, Head
from spacy_causal.members.sources import BUNDLED_MODELS
from spacy_causal.training import weights
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.joint import Recipe, Source, logits, train
from spacy_causal.training.network import JointNetwork, best_device, new_network
from spacy_causal.training.teacher_labels import Teacher, TeacherLabels

FEWEST_SENTENCES = 100
VALIDATION_PERCENT = 10
log = logging.getLogger("spacy_causal")


def distil(
    documents: Iterable[str],
    teacher: str,
    output: Path,
    student: str = "news",
    epochs: int = 3,
    labels: Path | None = None,
) -> None:
    """Write to `output` a compiled model that imitates `teacher` on these documents."""
    sentences = distinct_sentences(documents)
    if len(sentences) < FEWEST_SENTENCES:
        raise InputError(
            f"The text has {len(sentences)} different sentences, and distilling needs at least "
            f"{FEWEST_SENTENCES}. Tens of thousands work best."
        )
    opened = Teacher(teacher)
    network, name = _start(student)
    known = TeacherLabels(labels)
    known.add(sentences, opened)
    passages, validation = carve(known.passages(sentences), VALIDATION_PERCENT)
    network.freeze(0)
    recipe = Recipe(epochs, rate=1.5e-4, batch_size=32)
    train(network.to(best_device()), [Source(name, passages)], recipe)
    head = Head(relations=opened.fusion.gives_relations, threshold=opened.fusion.own_threshold)
    head = fit_head(network, name, head, validation)
    found = logits(network, name, [passage.text for passage in validation], head.window)[:, -1]
    verdicts = calibrated(found, head.calibration) >= head.threshold
    agreement = float(np.mean(verdicts == [p.label >= head.threshold for p in validation]))
    log.info(
        "The student agrees with the teacher on %.1f%% of %d held-out sentences.",
        *(100 * agreement, len(validation)),
    )
    about = {"made_by": "distil", "sentences": len(passages), "agreement": agreement}
    weights.save(network, output, {name: head}, about)


def _start(student: str) -> tuple[JointNetwork, str]:
    if student in BUNDLED_MODELS:
        return weights.load(BUNDLED)[0], student
    if Path(student, MANIFEST).exists():
        network, manifest = weights.load(Path(student))
        return network, next(iter(manifest.heads))
    return new_network(student, ["distilled"]), "distilled"
