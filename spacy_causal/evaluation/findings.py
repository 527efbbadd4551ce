"""The scores of one model, or of two side by side, as plain JSON data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spacy_causal import metrics
from spacy_causal.corpora.labelled import Labelled
from spacy_causal.errors import InputError, SettingError
from spacy_causal.evaluation.judge import Judge, Model
from spacy_causal.records import Judgement, Link, Passage

Findings = dict[str, Any]
MISTAKES = 10
_FEWEST_DISAGREEMENTS = 6
"""Fewer can all fall one way by chance (over 5% by the sign test), whatever the bootstrap says."""


def evaluate(
    model: Model, passages: Sequence[Passage] | Labelled, threshold: float | None = None
) -> Findings:
    """What `spacy-causal evaluate --json` prints for one model."""
    labelled = passages if isinstance(passages, Labelled) else Labelled(passages)
    return _assess(Judge(model, threshold), labelled)[0]


def evaluate_labelled(
    models: Sequence[Model], labelled: Labelled, threshold: float | None = None
) -> Findings:
    """The first model's findings. Given two, also the `second`'s, and their `difference`."""
    if len(models) == 1:
        return evaluate(models[0], labelled, threshold)
    if len(models) != 2:
        raise SettingError(f"There are {len(models)} models. Give one, or two to compare.")
    judges = [Judge(model, threshold) for model in models]
    (first, before), (second, after) = (_assess(judge, labelled) for judge in judges)
    difference = change(labels(labelled.passages), before, after)
    return first | {"second": second, "difference": difference}


def labels(passages: Sequence[Passage]) -> np.ndarray:
    return np.array([passage.label >= 0.5 for passage in passages])


def change(gold: np.ndarray, before: np.ndarray, after: np.ndarray) -> Findings:
    """For each score, `after` minus `before`, its interval, and whether it is more than noise."""
    enough = int((before != after).sum()) >= _FEWEST_DISAGREEMENTS
    old, new = (metrics.classification(gold, verdicts) for verdicts in (before, after))
    return {
        name: {
            "value": new[name] - old[name],
            "interval": [low, high],
            "more_than_noise": enough and (low > 0 or high < 0),
        }
        for name, (low, high) in metrics.difference(gold, after, before).items()
    }


def _assess(judge: Judge, labelled: Labelled) -> tuple[Findings, np.ndarray]:
    passages = labelled.passages
    if not passages:
        raise InputError("There is nothing to evaluate. Give at least one labelled passage.")
    spans = judge.gives_relations and any(passage.links for passage in passages)
    judgements = judge.judge(passages, relations=spans)
    gold = labels(passages)
    verdicts = np.array([judgement.causal for judgement in judgements])
    probabilities = np.array([judgement.probability for judgement in judgements])
    both = gold.any() and not gold.all()
    cells = ("true_negatives", "false_positives", "false_negatives", "true_positives")
    findings = {
        "model": judge.name,
        "n": len(passages),
        "causal": int(gold.sum()),
        "seen": int(judge.seen(passages).sum()),
        "threshold": judge.threshold,
        **metrics.classification(gold, verdicts),
        "auc": metrics.auc(gold, probabilities) if both else None,
        "intervals": {name: list(ends) for name, ends in metrics.intervals(gold, verdicts).items()},
        "floors": metrics.floors(gold),
        "confusion": dict(zip(cells, metrics.confusion(gold, verdicts).tolist(), strict=True)),
        "calibration_error": metrics.calibration_error(gold, probabilities),
        "calibration": metrics.reliability(gold, probabilities),
        "best_threshold": _best_thresholds(gold, probabilities) if both else None,
        "mistakes": _mistakes(passages, gold, verdicts, probabilities),
    }
    if spans:
        findings["spans"] = _spans(judge, passages, judgements, labelled.fincausal)
    if denied := set(labelled.denials):
        rows = np.array([passage in denied for passage in passages])
        findings["denials"] = {"n": int(rows.sum()), "rejected": float((~verdicts[rows]).mean())}
    return findings, verdicts


def _best_thresholds(gold: np.ndarray, probabilities: np.ndarray) -> Findings:
    found = {score: metrics.best_threshold(gold, probabilities, score) for score in ("f1", "mcc")}
    return {
        score: {"threshold": value, **metrics.classification(gold, probabilities >= value)}
        for score, value in found.items()
    }


def _mistakes(
    passages: Sequence[Passage], gold: np.ndarray, verdicts: np.ndarray, probabilities: np.ndarray
) -> list[Findings]:
    wrong = np.flatnonzero(gold != verdicts).tolist()
    worst = sorted(wrong, key=lambda row: -abs(probabilities[row] - gold[row]))
    return [
        {
            "id": passages[row].id,
            "text": passages[row].text,
            "label": int(gold[row]),
            "probability": float(probabilities[row]),
        }
        for row in worst[:MISTAKES]
    ]


def _spans(
    judge: Judge, passages: Sequence[Passage], judgements: Sequence[Judgement], fincausal: bool
) -> Findings:
    marked = [passage for passage in passages if passage.links]
    known, found = judge.links(marked), [judgement.links for judgement in judgements]
    if not any(link.signal for passage in marked for link in passage.links):
        # The file marks no signals, so those that the model finds are not mistakes.
        known, found = _without_signals(known), _without_signals(found)
    if fincausal:
        official = metrics.fincausal_spans(marked, known)
        at_threshold = metrics.fincausal_spans(passages, found)
    else:
        official = metrics.span_scores(marked, known)
        at_threshold = metrics.span_scores(passages, found, official=False)
    return {
        "measure": "FinCausal" if fincausal else "FairEval",
        "n": len(marked),
        "official": official,
        "at_threshold": at_threshold,
    }


def _without_signals(rows: Sequence[Sequence[Link]]) -> list[tuple[Link, ...]]:
    return [tuple(link._replace(signal=None) for link in links) for links in rows]
