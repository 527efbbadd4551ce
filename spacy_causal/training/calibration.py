"""Fitting a head's probabilities and early exits on text that it was not trained on."""

import logging
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from spacy_causal.fusion import calibrated
from spacy_causal.manifest import Calibration, Exit, Head
from spacy_causal.records import Passage
from spacy_causal.training.joint import logits
from spacy_causal.training.network import JointNetwork

LOST_BY_AN_EXIT = 0.005
"""The share of the full network's claims that one exit may lose. They are mostly doubtful ones."""
HIGHEST_EXIT = 0.4
_FEWEST_CLAIMS = 200
log = logging.getLogger("spacy_causal")


def fit_head(
    network: JointNetwork,
    name: str,
    head: Head,
    labelled: Sequence[Passage],
    unlabelled: Sequence[str] = (),
) -> Head:
    """`head` with its calibration fitted to `labelled`, and exits fitted to all the text."""
    texts = [*(passage.text for passage in labelled), *unlabelled]
    found = logits(network, name, texts, head.window)
    calibration = platt(found[: len(labelled), -1], np.array([p.label for p in labelled]))
    exits = fit_exits(
        network.exits[name], found[:, :-1], calibrated(found[:, -1], calibration), head.threshold
    )
    return head.model_copy(update={"calibration": calibration, "exits": exits})


def platt(found: np.ndarray, targets: np.ndarray) -> Calibration:
    """The scale and shift that best turn logits into `targets`, which may be probabilities."""
    regression = LogisticRegression(C=10).fit(
        np.tile(found, 2)[:, None],
        np.repeat([1, 0], len(found)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    return Calibration(scale=regression.coef_.item(), shift=regression.intercept_.item())


def fit_exits(
    layers: Sequence[int], early: np.ndarray, final: np.ndarray, threshold: float
) -> list[Exit]:
    """Exits from [text, layer] logits."""
    claims = final >= threshold
    if claims.sum() < _FEWEST_CLAIMS:
        if layers:
            log.info("No early exits: %d held-out claims cannot show what they lose.", claims.sum())
        return []
    exits = []
    for layer, column in zip(layers, early.T, strict=True):
        calibration = platt(column, final)
        limit = np.quantile(calibrated(column[claims], calibration), LOST_BY_AN_EXIT)
        below = min(float(limit), HIGHEST_EXIT, threshold)
        exits.append(Exit(layer=layer, below=below, **calibration.model_dump()))
    return exits
