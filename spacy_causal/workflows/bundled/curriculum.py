"""What the student reads in each epoch, and what is held out to calibrate it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_causal.corpora.splits import carve, without_leaks
from spacy_causal.manifest import Head
from spacy_causal.records import Passage
from spacy_causal.training.augment import run_ons
from spacy_causal.training.calibration import fit_head
from spacy_causal.training.joint import Source
from spacy_causal.training.network import JointNetwork
from spacy_causal.workflows.bundled import mixture, model_labels
from spacy_causal.workflows.bundled.mixture import SENTENCES, Split

HELD_OUT_PERCENT = 6
_PLAIN = 0.1
"""Below this, a label is that of a sentence with nothing to mistake for a claim."""


@dataclass(frozen=True)
class Curriculum:
    splits: dict[str, Split]
    """By their names in the model card."""
    blind: list[str]

    def sources(self) -> list[Source]:
        train = {name: split.train for name, split in self.splits.items()}
        rated, finance = train["rated"], train["fincausal"]
        shares = [
            ("news", model_labels.with_ratings(train["cnc"]), 1),
            ("news", _softened(train["denials"]), 1 / 3),
            ("news", _softened(train["written"]), 1 / 4),
            ("news", run_ons(train["written"], 400, random.Random(0)), 1 / 6),
            ("news", train["written_rated"], 1 / 3),
            ("news", [passage for passage in rated if passage.label >= _PLAIN], 1 / 3),
            ("news", [passage for passage in rated if passage.label < _PLAIN], 1 / 6),
            ("news", train["teacher_labelled"], 1 / 8),
            ("finance", [passage for passage in finance if passage.label], 3 / 2),
            ("finance", [passage for passage in finance if not passage.label], 1 / 4),
        ]
        return [Source(head, rows, int(len(rows) * share)) for head, rows, share in shares if rows]

    def heads(self, network: JointNetwork) -> dict[str, Head]:
        """Calibrated on people's labels, with exits that are fitted to other unseen text too."""
        held = {name: split.validation for name, split in self.splits.items()}
        others = ("written", "written_rated", "rated", "teacher_labelled")
        unseen = [passage.text for name in others for passage in held[name]]
        finance = Head(window=192)
        return {
            "news": fit_head(network, "news", Head(), held["cnc"], unseen),
            "finance": fit_head(network, "finance", finance, held["fincausal"], self.blind[::2]),
        }


def read(data: Path, labels: Path, texts: Sequence[Path]) -> Curriculum:
    cnc, denials = mixture.news(data)
    found = model_labels.read(data, labels, texts)
    modelled = {
        "written_rated": found.own,
        "rated": found.rated,
        "teacher_labelled": without_leaks(found.taught, found.rated),
    }
    splits = {
        "cnc": cnc,
        "denials": denials,
        "fincausal": mixture.finance(data),
        "written": mixture.written(sorted(SENTENCES.glob("*.txt"))),
    }
    splits |= {name: Split(*carve(rows, HELD_OUT_PERCENT)) for name, rows in modelled.items()}
    return Curriculum(splits, mixture.blind(data))


def _softened(passages: Sequence[Passage]) -> list[Passage]:
    """With labels as sure as the surest rating."""
    return [passage._replace(label=0.05 + 0.9 * passage.label) for passage in passages]
