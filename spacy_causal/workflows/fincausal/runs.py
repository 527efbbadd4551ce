"""Training the classifier on some feature groups, and saving the one that has them all."""

import logging
from dataclasses import asdict
from inspect import getfile
from pathlib import Path
from typing import Any

import numpy as np

from spacy_causal.errors import require_extra
from spacy_causal.folders import staged
from spacy_causal.fusion import DEFAULT_THRESHOLD
from spacy_causal.manifest import Manifest
from spacy_causal.members.linguistic import LinguisticMember, causal_probabilities
from spacy_causal.members.linguistic_inputs import FrozenEncoder
from spacy_causal.members.textcat import load_pipeline
from spacy_causal.metrics import classification
from spacy_causal.sentences import has_words
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.inputs import PIPELINE, Inputs
from spacy_causal.workflows.fincausal.paper import DIMENSIONS, EVERYTHING
from spacy_causal.workflows.fincausal.parsers import TRAINING

MEMBER = TRAINING / "model"
WIDTH, DROPOUT = 2048, 0.1

log = logging.getLogger("spacy_causal")


def trained(
    inputs: Inputs, groups: tuple[str, ...], keep: bool = False, **settings: Any
) -> dict[str, Any]:
    """The best `epoch`, and the probabilities on `validation` and `trial`.

    With `keep`, also the `weights`. The settings are those of a `Recipe`.
    """
    require_extra("linguistic", "torch", "sklearn")
    from spacy_causal.training import linguistic, loop

    recipe = linguistic.Recipe(**settings)

    def train() -> dict[str, Any]:
        log.info("Training on %s with %s", ", ".join(groups), recipe)
        weights, epoch = linguistic.fit_classifier(
            inputs.labelled(groups, "train"), inputs.labelled(groups, "validation"), recipe
        )
        run = {"epoch": epoch, "weights": weights if keep else None}
        # causal_fusion gives zero to a passage without words, and Trial has a few.
        worded = np.array(list(map(has_words, inputs.corpus.texts)))
        for part in ("validation", "trial"):
            probabilities = causal_probabilities(weights, inputs.labelled(groups, part)[0])
            run[part] = probabilities * worded[inputs.corpus.rows(part)]
        return run

    sources = [(group, inputs.keys[group]) for group in groups]
    code = [Path(getfile(part)) for part in (linguistic, loop, LinguisticMember)]
    key = cache.digest(sources, asdict(recipe), keep, code)
    return cache.cached("runs", key, train)


def final(inputs: Inputs, width: int, dropout: float) -> dict[str, Any]:
    """The paper's system."""
    return trained(inputs, EVERYTHING, keep=True, width=width, dropout=dropout)


def assemble(width: int = WIDTH, dropout: float = DROPOUT) -> None:
    """Write the classifier with all features as a member of causal_fusion."""
    inputs = Inputs()
    run = final(inputs, width, dropout)
    gold = inputs.corpus.labels[inputs.corpus.rows("trial")]
    scores = classification(gold, run["trial"] >= DEFAULT_THRESHOLD)
    member = LinguisticMember(
        Manifest(
            kind="linguistic",
            threshold=DEFAULT_THRESHOLD,
            settings={"features": {group: inputs.groups[group]["names"] for group in DIMENSIONS}},
            about=inputs.about | {"epoch": run["epoch"], "trial": {"n": len(gold), **scores}},
        ),
        run["weights"] | {group: inputs.groups[group]["matrix"] for group in DIMENSIONS},
        load_pipeline(PIPELINE),
        FrozenEncoder(inputs.about["encoder"]),
    )
    with staged(MEMBER, replace=True) as new:
        member.to_disk(new)
    log.info("Wrote %s", MEMBER)
