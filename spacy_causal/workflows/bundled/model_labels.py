"""Model-labelled sentences: the teacher's labels, fused with a language model's ratings."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_causal.errors import InputError
from spacy_causal.fusion import fuse
from spacy_causal.records import Passage
from spacy_causal.training.teacher_labels import TeacherLabels
from spacy_causal.workflows.bundled import mixture, teacher_text

RATINGS = Path("assets/ratings.npz")
_BETTER_WEIGHT = 0.6
log = logging.getLogger("spacy_causal")


class ModelLabels(NamedTuple):
    taught: list[Passage]
    """Published sentences, as the teacher labels them."""
    rated: list[Passage]
    """Published sentences that have a rating."""
    own: list[Passage]
    """The project's rated sentences."""


def read(data: Path, labels: Path, texts: Sequence[Path]) -> ModelLabels:
    teacher = TeacherLabels(labels)
    corpora = teacher_text.corpora(data, texts, sample=False)
    sentences = dict.fromkeys(text for corpus in corpora for text in corpus)
    taught, own = teacher.passages(sentences), mixture.rated(data)
    found = len(taught) + len(teacher.passages(passage.text for passage in own))
    if found <= len(teacher) * 3 // 4:
        raise InputError(
            f"{labels} has {len(teacher):,} labels, and the texts hold {found:,} of their "
            "sentences. Name the labelled files in vars.texts, or delete the labels and run "
            "the `teacher` workflow on your own."
        )
    ratings = TeacherLabels(RATINGS)
    rated = ratings.passages(sentences)
    log.info("The texts hold %d of the %d rated sentences", len(rated), len(ratings))
    return ModelLabels(taught, with_teacher(rated, teacher), with_teacher(own, teacher))


def with_ratings(labelled: Sequence[Passage]) -> list[Passage]:
    """People's labels, each moved towards its rating, so that slips are not learned by heart."""
    ratings = {p.text: p.label for p in TeacherLabels(RATINGS).passages(p.text for p in labelled)}
    return [p._replace(label=_fused(p.label, ratings.get(p.text, p.label))) for p in labelled]


def with_teacher(rated: Sequence[Passage], teacher: TeacherLabels) -> list[Passage]:
    """Where the teacher has labelled a passage too, it has its links and the fused probability."""
    known = {taught.text: taught for taught in teacher.passages(p.text for p in rated)}
    return [
        taught._replace(label=_fused(p.label, taught.label)) if (taught := known.get(p.text)) else p
        for p in rated
    ]


def _fused(better: float, other: float) -> float:
    return float(fuse([np.array(better), np.array(other)], [_BETTER_WEIGHT, 1 - _BETTER_WEIGHT]))
