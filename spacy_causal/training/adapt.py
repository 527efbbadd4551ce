"""Adapting a compiled model to a user's sentence labels, and measuring whether that helped."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from spacy_causal import metrics
from spacy_causal.errors import ModelError
from spacy_causal.evaluation.findings import Findings, change, labels
from spacy_causal.evaluation.judge import TRAINED_ON, Judge, model_option, text_key
from spacy_causal.folders import staged
from spacy_causal.fusion import DEFAULT_THRESHOLD, calibrated
from spacy_causal.manifest import Calibration, Head
from spacy_causal.members.folder import read_folder, write_folder
from spacy_causal.members.pipeline import CONFIG
from spacy_causal.members.sources import BUNDLED_MODELS, model_folder
from spacy_causal.records import Passage
from spacy_causal.training import weights
from spacy_causal.training.adapt_layers import TopLayers, Tuning, split
from spacy_causal.training.adapt_rows import affordable, enough, usable
from spacy_causal.training.calibration import platt

FOLDS = 3
_TUNING = Tuning()
log = logging.getLogger("spacy_causal")


def adapt(
    model: str | Path,
    passages: Sequence[Passage],
    output: Path,
    *,
    drop_conflicts: bool = False,
    tuning: Tuning = _TUNING,
) -> Findings:
    """Write the adapted model to the new folder `output`. Returns `adapt --json`'s object."""
    passages = usable(passages, drop_conflicts)
    model = model_option(model)
    manifest, _, start, tokenizer = read_folder(_folder(model))
    network, _ = weights.load(_folder(model))
    name = model if model in BUNDLED_MODELS else next(iter(manifest.heads))
    head = manifest.heads[name]
    with staged(output) as folder:
        pieces = [split(network.tokenizer, passage.text, head.window) for passage in passages]
        rows = affordable(passages, [sum(map(len, text)) for text in pieces], tuning.seed)
        passages = [passages[row] for row in rows]
        gold = labels(passages)

        log.info("Reading %d rows with %s", len(passages), model)
        judge = Judge(model)
        before = np.array([judgement.causal for judgement in judge.judge(passages)])
        # Rows that the starting model learned from flatter it, and every fold that starts from it.
        fresh = ~judge.seen(passages)
        scored = fresh if enough(gold[fresh]) else np.ones(len(gold), bool)
        top = TopLayers(network, name, tuning, start)
        texts = top.read(network, [pieces[row] for row in rows])
        epochs = tuning.epochs(texts)

        splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=tuning.seed)
        folds = list(splitter.split(gold, gold))
        logits = np.empty(len(gold))
        for number, (train, test) in enumerate(folds, 1):
            log.info("Cross-validating: fold %d of %d", number, FOLDS)
            tuned = top.tuned([texts[row] for row in train], gold[train], epochs)
            logits[test] = tuned.logits([texts[row] for row in test])
        folds = [(train[scored[train]], test) for train, test in folds]
        after = cross_verdicts(head, logits, gold, folds)

        log.info("Training on all %d rows", len(passages))
        arrays = {key: array for key, array in start.items() if key.startswith("bert.")}
        arrays |= top.tuned(texts, gold, epochs).arrays()
        head = refit(head, logits[scored], gold[scored])
        findings = {
            "n": len(passages),
            "causal": int(gold.sum()),
            "seen": int((~fresh).sum()),
            "scored": int(scored.sum()),
            "folds": FOLDS,
            "epochs": epochs,
            "threshold": head.threshold,
            **_outcome(gold[scored], before[scored], after[scored], bool(fresh[scored].all())),
        }
        about = {
            "adapted_from": Path(model).name,
            "adaptation": findings,
            TRAINED_ON: sorted(judge.trained_on | {text_key(p.text) for p in passages}),
        }
        manifest = manifest.model_copy(update={"heads": {name: head}, "about": about})
        write_folder(folder, manifest, arrays, tokenizer)
    return {"model": model, "output": model_option(output), **findings}


def refit(head: Head, logits: np.ndarray, gold: np.ndarray) -> Head:
    """`head` without exits, and with a calibration and threshold for these held-out logits."""
    causal, other = gold.sum(), (~gold).sum()
    # Platt's softened targets: a few rows that separate cleanly do not justify certainty.
    calibration = platt(logits, np.where(gold, (causal + 1) / (causal + 2), 1 / (other + 2)))
    if calibration.scale <= 0:  # The labels showed no pattern; do not turn the model upside down.
        calibration, threshold = Calibration(), DEFAULT_THRESHOLD
    else:
        # Taking the probabilities for labels gives a steadier threshold than the labels do.
        probabilities = calibrated(logits, calibration)
        threshold = metrics.best_threshold(probabilities, probabilities, "mcc")
    return head.model_copy(update={"calibration": calibration, "threshold": threshold, "exits": []})


def cross_verdicts(
    head: Head, logits: np.ndarray, gold: np.ndarray, folds: Sequence[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Each fold's verdicts, by a calibration and a threshold fitted to the other folds."""
    verdicts = np.empty(len(gold), bool)
    for train, test in folds:
        fitted = refit(head, logits[train], gold[train])
        verdicts[test] = calibrated(logits[test], fitted.calibration) >= fitted.threshold
    return verdicts


def _outcome(gold: np.ndarray, before: np.ndarray, after: np.ndarray, fair: bool) -> Findings:
    difference = change(gold, before, after)
    rose = difference["mcc"]["value"] > 0 and difference["mcc"]["more_than_noise"]
    return {
        "before": metrics.classification(gold, before),
        "after": metrics.classification(gold, after),
        "floors": metrics.floors(gold),
        "difference": difference,
        "only_claims": bool(before.all()),
        "helped": rose if fair else None,
    }


def _folder(model: str) -> Path:
    folder = model_folder(model)
    if (folder / CONFIG).exists():
        raise ModelError(
            f"{model} is a spaCy pipeline, and only a compiled model can be adapted. "
            "Make one from it with `spacy-causal distil`, or start from a bundled model."
        )
    if not folder.is_dir():
        raise ModelError(
            f"There is no model folder at {folder}. Check the path, or start from "
            f"{' or '.join(BUNDLED_MODELS)}."
        )
    return folder
